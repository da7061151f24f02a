"""The `primal` command."""

from typing import Any

import click

from svmopt.cli import options


@click.command()
@options.model_option
@options.solver_options
@options.fit_options
@options.data_options
def primal(**given: Any) -> None:
    """Solve the primal QP, models/primal.py, on DATA."""
    from svmopt.cli.output import finish_fit, prints_aside
    from svmopt.svm.formulations import solve_primal

    data = options.load_data(given)
    with prints_aside():
        result = solve_primal(data, given["model"], **options.solving(given))
    finish_fit(result, given)
