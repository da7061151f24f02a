"""The `sgd` command."""

from typing import Any

import click

from svmopt.cli import options


@click.command()
@click.option("--variant", type=click.Choice(["convergent", "classic"]), default="convergent", show_default=True)
@click.option("--tol", type=options.POSITIVE, help="convergent: the relative duality gap to reach.  [default: 1e-4]")
@click.option("--max-epochs", type=click.IntRange(1), help="convergent: when to give up.  [default: 2000]")
@click.option("--time-limit", type=options.POSITIVE, metavar="SECONDS", help="convergent: likewise.")
@click.option("-C", "--C", "C", type=float, help="classic: the weight of the mean hinge.  [default: nu m]")
@click.option("--batch-size", type=int, help="classic: rows a step.  [default: 10]")
@click.option("--iterations", type=int, help="classic: steps.  [default: 1000]")
@click.option("--bias/--no-bias", default=None, help="classic: prepend a column of ones.  [default: bias]")
@options.fit_options
@options.data_options
def sgd(**given: Any) -> None:
    """Train by SGD with Barzilai-Borwein steps."""
    from svmopt.cli.output import finish_fit
    from svmopt.svm.sgd import solve_sgd, solve_sgd_classic

    variants: dict[str, tuple[Any, list[str]]] = {
        "convergent": (solve_sgd, ["tol", "max_epochs", "time_limit"]),
        "classic": (solve_sgd_classic, ["C", "batch_size", "iterations", "bias"]),
    }
    settings = {name: given[name] for _, names in variants.values() for name in names if given[name] is not None}
    solve, own = variants.pop(given["variant"])
    if foreign := [name for name in settings if name not in own]:
        raise click.UsageError(f"--{foreign[0].replace('_', '-')} belongs to --variant {next(iter(variants))}")
    if given["C"] is not None and given["nu"] is not None:
        raise click.UsageError("give --C or --nu, not both: C is nu times the number of rows")
    finish_fit(solve(options.load_data(given), seed=given["seed"], **settings), given)
