"""The `compare` command."""

import shlex
import sys
from typing import Any

import click

from svmopt.cli import options


@click.command()
@click.option("--report", type=options.PATH, help="Write one self-contained HTML page about it all.")
@click.option("--tol", type=options.POSITIVE, default=1e-4, help="The gap for SGD to reach.  [default: 1e-4]")
@options.kernel_options
@options.solver_options
@options.table_options
@options.plot_option
@options.data_options
def compare(**given: Any) -> None:
    """Primal, dual and both SGD variants, side by side."""
    from svmopt.cli import output
    from svmopt.report.as_json import fit_object
    from svmopt.svm import comparison

    data = options.load_data(given)
    kernel = options.chosen_kernel(given, data) or "linear"
    with output.prints_aside():
        result = comparison.compare(data, seed=given["seed"], tol=given["tol"], kernel=kernel, **options.solving(given))
    if given["plot"]:
        from svmopt.report import boundary, plots

        has_history = any(fit.history for fit in result.fits)
        plots.save_figure(
            plots.convergence_figure(result) if has_history else boundary.boundary_figure(result.fits[-1]),
            given["plot"],
        )
    if given["report"]:
        from svmopt.files import write_text
        from svmopt.report.page import report_page

        write_text(given["report"], report_page(result, given["data"].name, shlex.join(["svmopt", *sys.argv[1:]])))
    if given["as_json"]:
        fits = [fit_object(fit) | {"distance": result.distance(fit)} for fit in result.fits]
        output.print_json({"fits": fits, "agree": result.agree})
    else:
        output.print_table(result.records(), given)
        click.echo("\n" + result.verdict(), err=not output.is_prose(given))
    sys.exit(0 if all(fit.status.solved for fit in result.fits if fit.method != "sgd-classic") else 1)
