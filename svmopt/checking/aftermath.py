"""What a script computes from a right solution: w, gamma and the accuracy."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from svmopt.arrays import Array
from svmopt.checking.findings import Finding, correct, wrong
from svmopt.svm.classifier import expansion
from svmopt.svm.fit import Fit
from svmopt.svm.recovery import free_rows, optimal_intercepts

_INTERCEPT = re.compile(
    r"(gamm?a|gam|b|bias|intercept|w_?0|beta_?0)(_?(val|value|dual|d|rbf|star|opt|hat|kernel|k|avg|mean|final|\d))*",
    re.IGNORECASE,
)
_ACCURACY = re.compile(r"(test_?)?acc(uracy)?(_?test)?", re.IGNORECASE)
_WEIGHTS = re.compile(r"(w|weights?|omega)(_?(dual|d|star|opt|hat|rec|\d))*", re.IGNORECASE)


@dataclass
class Aftermath:
    """`computed` is what the script has worked out since the solve, and `printed` the numbers that it has shown."""

    reference: Fit
    lambdas: Array | None
    computed: dict[str, Array] = field(default_factory=dict)
    printed: set[float] = field(default_factory=set)
    compares_rows: bool = False
    other_tables: list[Array] = field(default_factory=list)

    def findings(self) -> Iterator[Finding]:
        intercepts = []
        for name, values in self.computed.items() if self.lambdas is not None else ():
            if _WEIGHTS.fullmatch(name) and values.shape == (self.reference.data.n,):
                yield self._weights(name, values)
            elif _INTERCEPT.fullmatch(name) and values.size == 1:
                intercepts.append(self._intercept(name, values.item()))
        # Once one of them is the intercept, the others are something else.
        yield from [finding for finding in intercepts if finding.verdict == "correct"] or intercepts
        yield from self._accuracy()
        yield from self._leak()

    def _weights(self, name: str, w: Array) -> Finding:
        expected = self.reference.w
        if expected is None:
            return wrong(
                f"{name} is a linear w computed from a kernel dual. None exists: predict with the kernel expansion."
            )
        if np.linalg.norm(w - expected) <= 1e-4 * np.linalg.norm(expected) + 1e-9:
            return correct(f"{name} is the certified w.")
        return wrong(f"{name} is not the certified w, which is sum(lambda[i] y[i] A[i]) over all the rows.")

    def _intercept(self, name: str, gamma: float) -> Finding:
        fit, data, lambdas = self.reference, self.reference.data, self.lambdas
        assert fit.classifier is not None and lambdas is not None
        scores, kernel = fit.decision - fit.classifier.gamma, fit.classifier.kernel
        low, high = optimal_intercepts(scores, data.y, data.nu)

        def is_optimal(value: float) -> bool:
            return low - 1e-4 * (1 + abs(low)) <= value <= high + 1e-4 * (1 + abs(high))

        def comes_from(wrong_scores: Array) -> bool:
            kinks = data.y - wrong_scores
            means = [kinks[free].mean()] if len(free := free_rows(lambdas, data.nu, 1e-6)) else []
            return bool(np.isclose(np.append(kinks, means), gamma, rtol=1e-6, atol=1e-9).any())

        if is_optimal(gamma) or any(gamma == round(low, places) for places in range(1, 5)):
            return correct(f"{name} is the certified intercept.")
        if is_optimal(-gamma):
            return correct(f"{name} is minus the certified intercept, which is right only where it is subtracted.")
        causes = [(is_optimal(gamma * data.n), "It is divided by n, as if gamma were inside the sum over features.")]
        if kernel.name != "precomputed":
            signed, first = lambdas * data.y, slice(data.n)
            causes += [
                (
                    comes_from(expansion(kernel, data.A[first], signed[first], data.A)),
                    "Its sum runs over the features, 1..n, and should run over the rows, 1..m.",
                ),
                (
                    comes_from(expansion(kernel, data.A, lambdas, data.A)),
                    "Its sum omits y: each term is lambda[j] y[j] K(A[j], A[i]).",
                ),
                (
                    fit.w is None and comes_from(data.A @ (signed @ data.A)),
                    "It uses a linear w, and a kernel dual has none.",
                ),
            ]
        causes.append(
            (comes_from(scores), "It is taken from a row that is not a free support vector, with 0 < lambda < nu.")
        )
        cause = next(
            (text for holds, text in causes if holds), "It should be y[i] minus the score of a free support vector."
        )
        return wrong(f"{name} is {gamma:.6g}, but the certified intercept is {fit.classifier.gamma:.6g}. {cause}")

    def _accuracy(self) -> Iterator[Finding]:
        fit = self.reference
        assert fit.train is not None
        unslacked = float(np.mean(fit.slacks <= 1e-5))
        honest = [fit.train.accuracy, *([fit.test.accuracy] if fit.test else [])]
        shown = np.array([*self.printed, *(values.item() for values in self.computed.values() if values.size == 1)])
        is_shown = np.isclose(shown[:, None], [unslacked, 100 * unslacked], rtol=1e-5, atol=0).any()
        if self.compares_rows and is_shown and not np.isclose(honest, unslacked, rtol=1e-4).any():
            yield wrong(
                f"It reports {unslacked:.4g} as an accuracy, counted from s > 0 or lambda < nu. "
                "That counts rows inside the margin as errors. "
                f"The training accuracy, from the sign of the decision value, is {fit.train.accuracy:.4g}."
            )

        elif fit.test and len(self.other_tables) == 1:
            for name, values in self.computed.items():
                # Equally good intercepts can move a few rows.
                if (
                    _ACCURACY.fullmatch(name)
                    and values.size == 1
                    and np.abs(np.outer([1, 0.01], values) - honest).min() > 0.05
                ):
                    yield wrong(
                        f"{name} is {values.item():.4g}, but the certified classifier scores {honest[0]:.4g} on the "
                        f"training rows and {honest[1]:.4g} on the test rows. "
                        "Check the sign of gamma, and which labels it is compared with."
                    )

    def _leak(self) -> Iterator[Finding]:
        A = self.reference.data.A
        known = set(map(tuple, A.tolist()))
        for table in self.other_tables:
            repeats = sum(tuple(row) in known for row in table.tolist())
            # Data with few distinct rows repeats itself in any sample.
            if repeats / min(len(table), len(A)) > 0.3 + 2 * (1 - len(known) / len(A)):
                yield wrong(
                    f"{repeats} of the {len(table)} test rows are also training rows, which flatters the accuracy."
                )
