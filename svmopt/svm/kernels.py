"""Kernels. Each gives the block of values between two sets of rows, from one matrix product."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from svmopt import limits
from svmopt.arrays import Array, row_blocks
from svmopt.errors import InputError
from svmopt.qp.gram import Gram
from svmopt.qp.hessian import is_semidefinite
from svmopt.svm.dataset import dense, is_sparse
from svmopt.svm.kernel_matrix import KernelMatrix

NAMES = ("linear", "rbf", "poly", "precomputed")
_TESTED_ROWS = 2000
_COMPILED = "svmopt.svm.compiled"
# Values too small for a normal float make everything downstream crawl.
_LEAST_EXPONENT = -300.0


@dataclass(frozen=True)
class Kernel:
    """linear: a.b;  rbf: exp(-|a - b|^2 / (2 sigma^2));  poly: (scale a.b + coef0)^degree.

    precomputed: each row already holds its kernel values against the training rows.
    custom: `function(A, B)` gives the matrix of values between the rows of A and those of B.
    """

    name: str = "linear"
    sigma: float = 1.0
    degree: int = 3
    coef0: float = 1.0
    scale: float = 1.0
    function: Callable[[Any, Any], Any] | None = None

    def __post_init__(self) -> None:
        if self.name not in NAMES and self.function is None:
            raise InputError(f"the kernel must be {', '.join(NAMES)} or a function, not {self.name!r}")
        if not self.sigma > 1e-150:
            raise InputError(f"sigma must be positive, not {self.sigma:g}")
        if self.degree < 0 or self.degree != int(self.degree) or not np.isfinite(self.coef0):
            raise InputError("the polynomial kernel needs a whole degree that isn't negative, and a finite coef0")

    def __str__(self) -> str:
        details = {"rbf": f" (sigma = {self.sigma:g})", "poly": f" (degree = {self.degree}, coef0 = {self.coef0:g})"}
        return self.name + details.get(self.name, "")

    @property
    def is_linear(self) -> bool:
        return self.name == "linear"

    def between(self, A: Any, B: Any) -> KernelMatrix:
        """K(A, B), not yet computed. With a precomputed kernel, B holds positions of training rows."""
        if self.function is not None:
            return KernelMatrix(A, B, partial(_checked_block, self.function))
        if self.name == "precomputed":
            return KernelMatrix(np.arange(A.shape[0]), B, partial(_given_block, A))
        if self.name == "rbf":
            return _gaussian(A, B, self.sigma)
        return KernelMatrix(A, B, self._of_products)

    def among(self, A: Any) -> KernelMatrix:
        """K(A, A)."""
        if self.name != "precomputed":
            return self.between(A, A)
        if A.shape[0] != A.shape[1]:
            raise InputError(
                f"a precomputed kernel needs a column for each training row, "
                f"but this one is {A.shape[0]} x {A.shape[1]}"
            )
        return self.between(A, np.arange(A.shape[0]))

    def is_definite_on(self, A: Any) -> bool:
        """Known for our own kernels. For one that the user gives, a sample of the rows is tested."""
        if self.name in ("linear", "rbf") or (self.name == "poly" and self.coef0 >= 0):
            return True
        sample = np.arange(0, A.shape[0], A.shape[0] // _TESTED_ROWS + 1)
        return is_semidefinite(self.among(A).take(sample, sample).computed())

    def _of_products(self, A: Any, B: Any) -> Array:
        products = _products(A, B)
        if self.name != "poly":
            return products
        products *= self.scale
        products += self.coef0
        power = np.ones_like(products) if self.degree == 0 else products.copy()
        with np.errstate(over="ignore"):
            for _ in range(self.degree - 1):
                power *= products
        if not np.isfinite(power).all():
            raise InputError("the polynomial kernel overflows on this data; scale the features or lower the degree")
        return power

    def gram(self, A: Any) -> Gram:
        """K(A, A) for a model file. The linear one stays factored."""
        if self.is_linear:
            return Gram(factor=dense(A))
        if A.shape[0] > limits.DENSE_KERNEL_ROWS:
            raise InputError(
                f"a kernel matrix of {A.shape[0]:,} rows is past the limit of {limits.DENSE_KERNEL_ROWS:,} "
                "for a model file; `svmopt fit` trains without one"
            )
        return Gram(matrix=self.among(A).computed())


KernelLike = Kernel | str | Callable[[Any, Any], Any]


def as_kernel(kernel: KernelLike) -> Kernel:
    if isinstance(kernel, Kernel):
        return kernel
    return Kernel(kernel) if isinstance(kernel, str) else Kernel("custom", function=kernel)


def _compiled(is_large: bool) -> Any:
    """The compiled loops, if they are loaded already or the work is large enough to pay for loading numba."""
    return import_module(_COMPILED) if is_large or _COMPILED in sys.modules else None


def _given_block(K: Any, rows: Array, columns: Array) -> Array:
    is_whole = (len(rows), len(columns)) == K.shape and all((part[1:] > part[:-1]).all() for part in (rows, columns))
    if is_whole or is_sparse(K) or not (compiled := _compiled(False)):
        return dense(K if is_whole else K[rows[:, None], columns])
    return np.asarray(compiled.submatrix(K, rows, columns))


def _checked_block(function: Any, A: Any, B: Any) -> Array:
    block = np.array(dense(function(A, B)), float)
    if block.shape != (A.shape[0], B.shape[0]) or not np.isfinite(block).all():
        raise InputError(
            "a kernel function takes two matrices of rows, and returns the finite matrix of values between them"
        )
    return block


def _products(A: Any, B: Any) -> Array:
    if not (is_sparse(A) and is_sparse(B)):
        return dense(A @ B.T)
    from svmopt.svm.compiled import sparse_product

    products, columns = np.zeros((A.shape[0], B.shape[0])), B.tocsc()
    sparse_product((A.indptr, A.indices, A.data), (columns.indptr, columns.indices, columns.data), products)
    return products


def _squared_norms(rows: Any) -> Array:
    return np.asarray(rows.multiply(rows).sum(axis=1)).ravel() if is_sparse(rows) else np.einsum("ij,ij->i", rows, rows)


def _gaussian(A: Any, B: Any, sigma: float) -> KernelMatrix:
    """In units of sigma the exponent is a.b - |a|^2/2 - |b|^2/2. Two more columns make it all one product."""
    if is_sparse(A) and is_sparse(B):
        from scipy.sparse import hstack

        a, b, join = A / sigma, B / sigma, partial(hstack, format="csr")
    else:
        centre, join = dense(B[:: B.shape[0] // 50 + 1]).mean(axis=0), partial(np.hstack)
        a = (dense(A) - centre) / sigma
        b = a if B is A else (dense(B) - centre) / sigma
    own = _squared_norms(a) / 2
    other = own if B is A else _squared_norms(b) / 2
    left = join([a, np.column_stack([np.ones(len(own)), own])])
    right = join([b, np.column_stack([-other, -np.ones(len(other))])])
    is_large = len(own) * len(other) > 1e8
    return KernelMatrix(left, right, partial(_gaussian_block, largest_term=own.max() + other.max(), is_large=is_large))


def _gaussian_block(left: Any, right: Any, largest_term: float, is_large: bool) -> Array:
    exponent = _products(left, right)
    if largest_term > 1e4:
        # Far from the centre that sum cancels badly, so the pairs that matter are done directly.
        is_far = dense(left[:, -1:]) > 1e3
        i, j = np.nonzero((exponent > -40 - 1e-14 * largest_term) & is_far)
        for pairs in row_blocks(len(i), left.shape[1]):
            exponent[i[pairs], j[pairs]] = -_squared_norms(left[i[pairs], :-2] - right[j[pairs], :-2]) / 2
    if not (compiled := _compiled(is_large)):
        return np.exp(np.maximum(exponent, _LEAST_EXPONENT, out=exponent), out=exponent)
    exponent = np.ascontiguousarray(exponent)
    compiled.exponentiate(exponent.reshape(-1), _LEAST_EXPONENT)
    return exponent
