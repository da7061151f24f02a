# The soft-margin SVM, primal form: the twin of primal.py.

param m integer > 0;            # training rows
param n integer > 0;            # features
param nu > 0;                   # the price of one unit of slack
param y_train {1..m} in {-1, 1};
param A_train {1..m, 1..n};

param m_test integer >= 0 default m;
param y_test {1..m_test} in {-1, 1};
param A_test {1..m_test, 1..n};

var w {1..n};
var gamma;
var s {1..m} >= 0;

minimize cost: 0.5 * sum {j in 1..n} w[j]^2 + nu * sum {i in 1..m} s[i];

subject to margin {i in 1..m}:
    y_train[i] * (sum {j in 1..n} A_train[i,j] * w[j] + gamma) + s[i] >= 1;
