"""The `dual` command."""

from typing import Any

import click

from svmopt.cli import options


@click.command()
@options.model_option
@options.kernel_options
@click.option(
    "--sv-tol",
    type=click.FloatRange(0, 0.5),
    default=1e-6,
    help="A support vector is free when its lambda is this far, relatively, from both bounds.  [default: 1e-6]",
)
@options.solver_options
@options.fit_options
@options.data_options
def dual(**given: Any) -> None:
    """Solve the dual QP, models/dual.py, and recover w and gamma."""
    from svmopt.cli.output import finish_fit, prints_aside
    from svmopt.svm.formulations import solve_dual

    data = options.load_data(given)
    kernel = options.chosen_kernel(given, data)
    with prints_aside():
        result = solve_dual(
            data, given["model"], kernel=kernel, support_tolerance=given["sv_tol"], **options.solving(given)
        )
    finish_fit(result, given)
