"""The `sweep` command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import Any

import click

from svmopt.cli import options


def _grid(_: click.Context, __: click.Parameter, text: str | None) -> list[float] | None:
    """0.1,1,10, or LOW:HIGH:COUNT for values spaced evenly in their logarithms."""
    if text is None:
        return None
    try:
        values = [float(part) for part in text.split(":" if ":" in text else ",")]
        if not all(0 < value < inf for value in values):
            raise ValueError
        if ":" not in text:
            return values
        low, high, count = values
        if count not in range(2, 10_001):
            raise ValueError
    except ValueError:
        raise click.BadParameter("give positive numbers, as 0.1,1,10 or as LOW:HIGH:COUNT") from None
    return [float(f"{low * (high / low) ** (k / (count - 1)):.12g}") for k in range(int(count))]


@contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    from svmopt.errors import InputError, missing_extra

    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ModuleNotFoundError:
        raise missing_extra("--dask", "dask") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client, parallel_config(backend="dask"):
        yield


@click.command()
@click.option(
    "--nu", "nus", callback=_grid, metavar="GRID", help="0.1,1,10 or LOW:HIGH:COUNT.  [default: 0.001:1000:13]"
)
@click.option(
    "--sigma", "sigmas", callback=_grid, metavar="GRID", help="For rbf.  [default: around the typical distance]"
)
@click.option("--folds", type=int, default=5, show_default=True)
@click.option(
    "--jobs", type=click.IntRange(1), help="Processes to use.  [default: all the cores, if the sweep is long]"
)
@click.option("--dask", metavar="ADDRESS", help="Send the work to this Dask scheduler.")
@options.kernel_choice
@options.model_option
@options.table_options
@options.plot_option
@options.save_option
@options.data_argument
@options.reading_options
def sweep(**given: Any) -> None:
    """Choose nu and sigma by stratified cross-validation."""
    from tqdm import tqdm

    from svmopt.cli import output
    from svmopt.report.as_json import fit_object
    from svmopt.report.text import describe
    from svmopt.svm import selection

    nus = given["nus"] or selection.DEFAULT_NUS
    data = options.load_data(given | {"nu": nus[0]})
    kernel = options.chosen_kernel(given, data) or "linear"
    with _workers(given["dask"]), output.prints_aside(), tqdm(unit="fit", leave=False, delay=0.5) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        settings = {name: given[name] for name in ("sigmas", "folds", "seed", "model", "jobs")}
        result = selection.sweep(data, nus, kernel, progress=progress, **settings)
    output.save_fit(result.fit, given)
    if given["plot"]:
        from svmopt.report.plots import save_figure, sweep_figure

        save_figure(sweep_figure(result), given["plot"])
    records = result.records()
    if given["as_json"]:
        trials = [{name.replace(" ", "_"): value for name, value in record.items()} for record in records]
        best = next(trial for trial in trials if trial["note"] == "best")
        output.print_json({"trials": trials, "best": best, "fit": fit_object(result.fit)})
    else:
        output.print_table(records, given)
    if output.is_prose(given):
        click.echo(f"\nThe best setting, trained on all {data.m} training rows:\n\n{describe(result.fit)}", nl=False)
    sys.exit(0 if result.fit.status.solved else 1)
