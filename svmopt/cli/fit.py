"""The `fit` command."""

from typing import Any

import click

from svmopt.cli import options


@click.command()
@options.kernel_options
@click.option("--tol", type=options.POSITIVE, default=1e-8, help="The relative duality gap to reach.  [default: 1e-8]")
@click.option(
    "--cache-size", type=options.POSITIVE, default=500, metavar="MB", help="Memory for kernel rows.  [default: 500]"
)
@options.fit_options
@options.data_options
def fit(**given: Any) -> None:
    """Train exactly with no model file, for data of any size."""
    from svmopt.cli.output import finish_fit, progress_line
    from svmopt.svm.training import train

    data = options.load_data(given)
    kernel = options.chosen_kernel(given, data) or "linear"
    with progress_line() as progress:
        result = train(data, kernel, given["tol"], cache_size=given["cache_size"], progress=progress)
    finish_fit(result, given)
