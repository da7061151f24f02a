import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from svmopt.estimator import SVC


@parametrize_with_checks([SVC(), SVC(kernel="linear"), SVC(kernel="precomputed")])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def cancer():
    X, y = load_breast_cancer(return_X_y=True)
    return scale(X), y


def digits():
    X, y = load_digits(return_X_y=True)
    return X[:600] / 16, y[:600]


@pytest.mark.parametrize("data", [cancer, digits])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"kernel": "linear", "C": 0.1},
        {"kernel": "poly", "degree": 2, "coef0": 1, "gamma": "auto"},
        {"gamma": 0.05, "C": 10, "class_weight": "balanced", "decision_function_shape": "ovo"},
        {"class_weight": {0: 5}},
    ],
    ids=str,
)
def test_it_matches_scikit_learn(data, parameters):
    X, y = data()
    ours, theirs = (kind(tol=1e-8, **parameters).fit(X[::2], y[::2]) for kind in (SVC, svm.SVC))
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)
    assert np.array_equal(ours.predict(X), theirs.predict(X))
    for name in ("classes_", "support_", "n_support_", "support_vectors_", "class_weight_", "shape_fit_"):
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name)), name
    for name in ["dual_coef_", "intercept_"] + ["coef_"] * (ours.kernel == "linear"):
        assert getattr(ours, name) == pytest.approx(getattr(theirs, name), abs=1e-3), name


def test_it_has_the_same_parameters():
    assert svm.SVC().get_params().keys() <= SVC().get_params().keys()


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_sparse_input_gives_the_dense_answer(kernel):
    X, y = digits()
    fits = [SVC(kernel=kernel, tol=1e-8).fit(rows, y) for rows in (X, sparse.csr_array(X))]
    for rows in (X, sparse.csc_matrix(X)):
        assert fits[1].decision_function(rows) == pytest.approx(fits[0].decision_function(X), abs=1e-5)


def test_sample_weights():
    (X, y), weights = cancer(), np.random.default_rng(0).uniform(0.1, 3, 569)
    ours, theirs = (kind(gamma=0.02, tol=1e-8).fit(X, y, weights) for kind in (SVC, svm.SVC))
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)


def test_frames_and_named_classes_in_a_grid_search():
    iris = load_iris()
    X, y = pd.DataFrame(iris.data, columns=iris.feature_names), iris.target_names[iris.target]
    ours, theirs = (
        GridSearchCV(make_pipeline(StandardScaler(), kind(tol=1e-8)), {"svc__C": [0.1, 1, 10]}).fit(X, y)
        for kind in (SVC, svm.SVC)
    )
    assert ours.cv_results_["mean_test_score"] == pytest.approx(theirs.cv_results_["mean_test_score"])
    assert list(SVC().fit(X, y).feature_names_in_) == iris.feature_names


def test_unscaled_data_is_solved_exactly():
    assert SVC(kernel="linear", C=100).fit(*load_breast_cancer(return_X_y=True)).gap_[0] <= 1e-8


def test_probabilities_follow_the_decision():
    X, y = cancer()
    model = SVC(probability=True).fit(X, y)
    assert np.all(np.diff(model.predict_proba(X)[np.argsort(model.decision_function(X)), 1]) >= 0)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert SVC(max_iter=3).fit(*cancer()).fit_status_ == 1


@pytest.mark.parametrize("labels", [(-1, 1), (1, 2), ("no", "yes")])
def test_probabilities_weigh_the_class_that_is_named(labels):
    X, y = cancer()
    named = SVC(probability=True, class_weight={labels[1]: 5}).fit(X, np.array(labels)[y])
    assert named.predict_proba(X) == pytest.approx(
        SVC(probability=True, class_weight={1: 5}).fit(X, y).predict_proba(X)
    )


def test_probabilities_with_a_lone_row_and_a_weightless_class():
    X, y = np.arange(9.0)[:, None], np.array([0, 0, 1, 1, 1, 2, 2, 2, 3])
    model = SVC(probability=True).fit(X, y, sample_weight=y > 0)
    assert model.classes_.tolist() == [1, 2, 3] and model.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_scikit_learns_own_parameters_and_an_infinite_c():
    model = SVC(**svm.SVC(kernel="linear", C=np.inf).get_params()).fit([[9], [11]], [0, 1])
    assert model.coef_[0, 0] == pytest.approx(1) and not hasattr(model, "predict_proba")
