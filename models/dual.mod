# The soft-margin SVM, dual form: the twin of dual.py.

param m integer > 0;            # training rows
param n integer > 0;            # features
param nu > 0;                   # the cap on each lambda
param y_train {1..m} in {-1, 1};
param A_train {1..m, 1..n};

param m_test integer >= 0 default m;
param y_test {1..m_test} in {-1, 1};
param A_test {1..m_test, 1..n};

# The linear kernel. `dual --kernel rbf --model models/dual.mod` puts another in its place.
param K {i in 1..m, j in 1..m} default sum {k in 1..n} A_train[i,k] * A_train[j,k];

var lambda {1..m} >= 0, <= nu;

maximize value: sum {i in 1..m} lambda[i]
    - 0.5 * sum {i in 1..m, j in 1..m} lambda[i] * y_train[i] * lambda[j] * y_train[j] * K[i,j];

subject to balance: sum {i in 1..m} lambda[i] * y_train[i] = 0;
