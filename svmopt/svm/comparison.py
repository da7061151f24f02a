"""The three-way comparison: do the primal, the dual and SGD find the same classifier?"""

from dataclasses import dataclass
from math import nan, sqrt
from typing import Any

import numpy as np

from svmopt.svm.dataset import Dataset
from svmopt.svm.fit import Fit
from svmopt.svm.formulations import solve_dual, solve_primal
from svmopt.svm.kernels import KernelLike, as_kernel
from svmopt.svm.recovery import optimal_intercepts
from svmopt.svm.sgd import solve_sgd, solve_sgd_classic
from svmopt.svm.tabular import Tabular


@dataclass(frozen=True)
class Comparison(Tabular):
    """The first fit is the reference. Classic SGD is shown, but has no say in whether the fits agree."""

    fits: list[Fit]

    def distance(self, fit: Fit) -> float:
        """From the reference, relative to the larger: in (w, gamma) or, with a kernel, in the decision values."""
        pair = self.fits[0], fit
        if any(one.classifier is None for one in pair):
            return nan
        has_planes = all(one.w is not None for one in pair)
        first, second = (np.append(one.w, one.gamma) if has_planes else one.decision for one in pair)  # type: ignore[arg-type]
        return float(np.linalg.norm(first - second) / (max(np.linalg.norm(first), np.linalg.norm(second)) or 1))

    @property
    def agree(self) -> bool:
        judged = [fit for fit in self.fits if fit.method != "sgd-classic"]
        return all(fit.status.solved for fit in judged) and all(self._matches(fit) for fit in judged[1:])

    def _matches(self, fit: Fit) -> bool:
        """As near as the two certified gaps promise: the objective's curvature bounds the distance in w."""
        reference = self.fits[0]
        slack = (1.01 * float(np.nansum([reference.gap, fit.gap])) + 1e-6) * abs(reference.objective)
        if abs(abs(reference.objective) - abs(fit.objective)) > slack:
            return False
        if reference.w is None or fit.w is None:
            return True
        return bool(np.linalg.norm(reference.w - fit.w) <= 2 * sqrt(2 * slack))

    @property
    def intercept_interval(self) -> tuple[float, float] | None:
        """Where gamma isn't unique, the range of equally good values."""
        reference = self.fits[0]
        if reference.gamma is None:
            return None
        low, high = optimal_intercepts(reference.decision - reference.gamma, reference.data.y, 1.0)
        return (low, high) if high - low > 1e-6 else None

    def verdict(self) -> str:
        judged = [fit for fit in self.fits if fit.method != "sgd-classic"]
        names = ", ".join(fit.method for fit in judged[:-1]) + f" and {judged[-1].method}"
        if unsolved := [f"{fit.method} is {fit.status}" for fit in judged if not fit.status.solved]:
            return f"The fits do not agree: {', '.join(unsolved)}."
        if not self.agree:
            return f"The fits do not agree: {names} differ by more than their gaps allow."
        text = f"The fits agree: {names} find the same optimum, within their certified gaps."
        if interval := self.intercept_interval:
            text += f" Any gamma from {interval[0]:.6g} to {interval[1]:.6g} is equally good."
        return text + "".join(f" For classic SGD, {fit.message}." for fit in self.fits if fit not in judged)

    def records(self) -> list[dict[str, Any]]:
        return [fit.summary() | {"distance": self.distance(fit)} for fit in self.fits]


def compare(
    data: Dataset,
    solver: str = "auto",
    seed: int | None = 0,
    tol: float = 1e-4,
    kernel: KernelLike = "linear",
    **limits: Any,
) -> Comparison:
    """Primal, dual and both SGD variants. A kernel has no primal, so there the dual meets the array route."""
    if not as_kernel(kernel).is_linear:
        from svmopt.svm.training import train

        return Comparison([solve_dual(data, solver=solver, kernel=kernel, **limits), train(data, kernel, tol=1e-8)])
    exact = [solve_primal(data, solver=solver, **limits), solve_dual(data, solver=solver, **limits)]
    return Comparison([*exact, solve_sgd(data, tol, seed), solve_sgd_classic(data, seed=seed)])
