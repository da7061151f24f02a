"""`SVC`: scikit-learn's classifier of that name, trained by svmopt. Changing the import is enough."""

import warnings
from collections.abc import Callable
from functools import partial
from math import inf, sqrt
from numbers import Integral, Real
from typing import Any

import numpy as np

from svmopt.arrays import Array
from svmopt.errors import missing_extra
from svmopt.svm.classifier import expansion
from svmopt.svm.dataset import dense, is_sparse
from svmopt.svm.kernels import NAMES, Kernel, as_kernel
from svmopt.svm.pairs import PairFit, train_pairs

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.metrics.pairwise import sigmoid_kernel
    from sklearn.utils.class_weight import compute_class_weight
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data
except ModuleNotFoundError:
    raise ModuleNotFoundError(str(missing_extra("svmopt.estimator", "sklearn"))) from None

# What C=inf becomes. On separable data, every large enough C gives the same classifier.
_HARD_MARGIN = 1e10
_POSITIVE = "a positive number", lambda value: isinstance(value, Real) and 0 < float(value) < inf
_RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "C": ("a positive number", lambda value: isinstance(value, Real) and float(value) > 0),
    "tol": _POSITIVE,
    "cache_size": _POSITIVE,
    "kernel": (
        f"a callable, sigmoid, {', '.join(NAMES)}",
        lambda value: callable(value) or value in (*NAMES, "sigmoid"),
    ),
    "degree": ("a whole number from 0", lambda value: isinstance(value, Integral) and int(value) >= 0),
    "gamma": (
        "scale, auto or a number from 0",
        lambda value: 0 <= float(value) < inf if isinstance(value, Real) else value in ("scale", "auto"),
    ),
    "coef0": ("a number", lambda value: isinstance(value, Real)),
    "class_weight": ("None, balanced or a dict", lambda value: isinstance(value, dict | None) or value == "balanced"),
    "max_iter": ("a whole number from -1", lambda value: isinstance(value, Integral) and int(value) >= -1),
    "decision_function_shape": ("ovr or ovo", lambda value: value in ("ovr", "ovo")),
}


class SVC(ClassifierMixin, BaseEstimator):
    """C-support vector classification, one against one. The parameters and attributes are scikit-learn's.

    `gap_` and `objective_` add the certified relative duality gap and the objective of each pair of classes.
    Linear fits always reach a gap of 1e-8. With other kernels `tol` is the KKT tolerance, as in LIBSVM.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.C, self.kernel, self.degree, self.gamma, self.coef0 = C, kernel, degree, gamma, coef0
        self.shrinking, self.probability, self.tol, self.cache_size = shrinking, probability, tol, cache_size
        self.class_weight, self.verbose, self.max_iter = class_weight, verbose, max_iter
        self.decision_function_shape, self.break_ties = decision_function_shape, break_ties
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SVC":
        for name, (wanted, holds) in _RULES.items():
            if not holds(value := getattr(self, name)):
                raise ValueError(f"The {name!r} parameter of SVC must be {wanted}. Got {value!r} instead.")
        # scikit-learn's validation takes a tenth of a small fit, and plain arrays need none.
        if _is_plain(X, y) and not hasattr(self, "feature_names_in_"):
            self.n_features_in_ = X.shape[1]
        else:
            X, y = validate_data(self, X, y, accept_sparse=self._sparse_format(), dtype=np.float64)
        self.classes_ = np.unique(y)
        if y.dtype.kind not in "biuU" and not (y.dtype.kind == "f" and np.all(self.classes_ % 1 == 0)):
            check_classification_targets(y)
        if self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(
                f"Precomputed matrix must be a square matrix. Input is a {X.shape[0]}x{X.shape[1]} matrix."
            )
        codes = np.searchsorted(self.classes_, y)
        given = None if sample_weight is None else _check_sample_weight(sample_weight, X, dtype=np.float64).clip(min=0)
        weights = self._weights(y, codes, given)
        self._kernel, self.shape_fit_ = self._make_kernel(X, given), X.shape

        fits = train_pairs(
            X,
            codes,
            weights,
            _HARD_MARGIN if inf == self.C else self.C,
            self._kernel,
            self.tol,
            cache_size=self.cache_size,
            progress=print if self.verbose else lambda _: None,
            max_steps=inf if self.max_iter < 0 else self.max_iter,
        )
        self._store(X, codes, fits)
        if self._gives_probabilities():
            self._calibrate(X, codes, given, np.flatnonzero(weights))
        return self

    def _gives_probabilities(self) -> bool:
        return bool(self.probability) and self.probability != "deprecated"  # That word is scikit-learn's default.

    def _calibrate(self, X: Any, codes: Array, given: Array | None, rows: Array) -> None:
        from sklearn.calibration import CalibratedClassifierCV

        plain = type(self)(**self.get_params()).set_params(
            probability=False, decision_function_shape="ovr", class_weight=dict(enumerate(self.class_weight_))
        )
        if self.kernel == "precomputed":
            rows = np.arange(len(codes))  # Its columns must stay the training rows.
        folds, everything = min(np.bincount(codes[rows]).min(), 5), np.arange(len(rows))
        calibrated = CalibratedClassifierCV(
            plain, cv=folds if folds > 1 else [(everything, everything)], ensemble=False
        )
        self._calibrated = calibrated.fit(X[rows], codes[rows], sample_weight=None if given is None else given[rows])

    def _sparse_format(self) -> str | bool:
        return False if self.kernel == "precomputed" else "csr"

    def _weights(self, y: Array, codes: Array, given: Array | None) -> Array:
        """Each row's weight times its class's. A class whose rows all weigh nothing leaves `classes_`."""
        masses = np.bincount(codes, given)
        if not masses.any():
            raise ValueError("Invalid input - all samples have zero or negative weights.")
        if np.count_nonzero(masses) < 2:
            raise ValueError("The number of classes has to be greater than one; got 1 class")
        by_class = np.ones(len(masses))
        if self.class_weight == "balanced":
            by_class = masses.sum() / (np.count_nonzero(masses) * np.where(masses > 0, masses, 1))
        elif self.class_weight is not None:
            by_class = compute_class_weight(self.class_weight, classes=self.classes_, y=y)
        weights, kept = by_class[codes] * (1 if given is None else given), masses * by_class > 0
        self.classes_, self.class_weight_ = self.classes_[kept], by_class[kept]
        if len(self.classes_) < 2:
            raise ValueError("The number of classes with a positive weight has to be greater than one; got 1 class")
        codes[:] = (np.cumsum(kept) - 1)[codes]
        return weights

    def _make_kernel(self, X: Any, weights: Array | None) -> Kernel:
        if callable(self.kernel) or self.kernel in ("linear", "precomputed"):
            return as_kernel(self.kernel)
        variance = _variance(X, weights) if self.gamma == "scale" else 1.0
        self._gamma = (1 / (X.shape[1] * variance) if variance else 1.0) if isinstance(self.gamma, str) else self.gamma
        if self.kernel == "sigmoid":
            return as_kernel(partial(sigmoid_kernel, gamma=self._gamma, coef0=self.coef0))
        sigma = sqrt(0.5 / self._gamma) if self._gamma else inf
        return Kernel(self.kernel, sigma, self.degree, self.coef0, self._gamma)

    def _store(self, X: Any, codes: Array, fits: list[PairFit]) -> None:
        """In LIBSVM's layout: support vectors grouped by class, each with a coefficient against every other class."""
        coefficients = np.zeros((len(self.classes_) - 1, len(codes)))
        for fit in fits:
            coefficients[np.where(codes[fit.rows] == fit.first, fit.second - 1, fit.first), fit.rows] = fit.coefficients
        support = np.flatnonzero(coefficients.any(axis=0))
        self.support_ = support[np.argsort(codes[support], kind="stable")].astype(np.int32)
        self.n_support_ = np.bincount(codes[support], minlength=len(self.classes_)).astype(np.int32)
        self.support_vectors_ = np.empty((0, 0)) if self.kernel == "precomputed" else X[self.support_]
        # With two classes scikit-learn turns the signs, so that a positive value means the second class.
        sign = -1.0 if len(fits) == 1 else 1.0
        self.dual_coef_ = sign * coefficients[:, self.support_]
        self.intercept_ = sign * np.array([fit.gamma for fit in fits])
        self._coef = sign * np.array([fit.w for fit in fits]) if self._kernel.is_linear else None
        if is_sparse(X):
            self.dual_coef_ = type(X)(self.dual_coef_)
        self.n_iter_ = np.array([max(fit.iterations, 1) for fit in fits], np.int32)
        self.gap_, self.objective_ = np.array([fit.gap for fit in fits]), np.array([fit.objective for fit in fits])
        self.fit_status_ = int(any(not fit.solved for fit in fits))
        if self.fit_status_:
            remedy = "Scaling the features, or a smaller C or a larger max_iter, should help."
            warnings.warn(
                f"The fit stopped at a gap of {self.gap_.max():.1e}. {remedy}", ConvergenceWarning, stacklevel=3
            )

    @property
    def coef_(self) -> Array:
        if getattr(self, "_coef", None) is None:
            raise AttributeError("coef_ is only available after a fit with a linear kernel")
        return np.asarray(self._coef)

    def _pair_decisions(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse=self._sparse_format(), dtype=np.float64, reset=False)
        if self._coef is not None:
            return np.asarray(X @ self._coef.T + self.intercept_)
        support = self.support_ if self.kernel == "precomputed" else self.support_vectors_
        coefficients = dense(self.dual_coef_).T
        if len(self.classes_) == 2:
            return expansion(self._kernel, support, coefficients, X) + self.intercept_
        ends = np.cumsum(self.n_support_)
        parts = np.stack(
            [expansion(self._kernel, support[a:b], coefficients[a:b], X) for a, b in zip(ends - self.n_support_, ends)]
        )
        first, second = np.triu_indices(len(self.classes_), 1)
        return np.asarray((parts[first, :, second - 1] + parts[second, :, first]).T + self.intercept_)

    def _votes(self, decisions: Array) -> tuple[Array, Array]:
        """Each class's wins, and its total confidence squeezed below half a vote."""
        first, second = (np.eye(len(self.classes_))[side] for side in np.triu_indices(len(self.classes_), 1))
        confidence = decisions @ (first - second)
        return (decisions > 0) @ first + (decisions <= 0) @ second, confidence / (3 * (np.abs(confidence) + 1))

    def decision_function(self, X: Any) -> Array:
        decisions = self._pair_decisions(X)
        if len(self.classes_) == 2:
            return decisions[:, 0]
        return decisions if self.decision_function_shape == "ovo" else np.add(*self._votes(decisions))

    def predict(self, X: Any) -> Array:
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        decisions = self._pair_decisions(X)
        if len(self.classes_) == 2:
            return np.asarray(self.classes_[(decisions[:, 0] >= 0).astype(int)])
        votes, confidence = self._votes(decisions)
        return np.asarray(self.classes_[np.argmax(votes + self.break_ties * confidence, axis=1)])

    @available_if(_gives_probabilities)
    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse=self._sparse_format(), reset=False)
        return np.asarray(self._calibrated.predict_proba(X))

    @available_if(_gives_probabilities)
    def predict_log_proba(self, X: Any) -> Array:
        return np.log(self.predict_proba(X))


def _is_plain(X: Any, y: Any) -> bool:
    if type(X) is not np.ndarray or type(y) is not np.ndarray or X.dtype != np.float64 or y.dtype.kind not in "if":
        return False
    return X.ndim == 2 and X.size > 0 and y.shape == X.shape[:1] and bool(np.isfinite(y.sum() + X.sum()))


def _variance(X: Any, weights: Array | None) -> float:
    """Of all the entries, with a row of weight 2 counting as two rows."""
    if weights is None and not is_sparse(X):
        return float(X.var())
    if is_sparse(X):
        mean, square = (
            np.average(np.asarray(part.mean(axis=1)).ravel(), weights=weights) for part in (X, X.multiply(X))
        )
        return float(square - mean**2)
    mean = np.average(X.mean(axis=1), weights=weights)
    return float(np.average(((X - mean) ** 2).mean(axis=1), weights=weights))
