"""The `generate` command."""

from typing import Any

import click

from svmopt.cli import options


def _row_numbers(_: click.Context, __: click.Parameter, text: str | None) -> list[int] | None:
    return None if text is None else [click.INT(part) for part in text.split(",") if part]


@click.command()
@click.argument(
    "kind", type=click.Choice(["gensvmdat", "gensvmdat-windows", "swiss-roll", "wide-margin", "narrow-margin"])
)
@click.argument("output", type=options.PATH)
@click.option("--rows", type=int, default=200, show_default=True, help="Training and test rows together.")
@click.option(
    "--split",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.5,
    show_default=True,
    help="The fraction of rows, the last ones, to test on.",
)
@click.option("--nu", type=float, default=1.0, show_default=True)
@click.option("--raw", is_flag=True, help="Write plain rows as gensvmdat does, and not AMPL data.")
@click.option(
    "--flip",
    callback=_row_numbers,
    metavar="ROWS",
    help="Flip the labels of these rows, such as 3,17, and no random ones.",
)
@options.seed_option
@options.names_option
def generate(**given: Any) -> None:
    """Make a data set of the given KIND, and write it to OUTPUT."""
    from svmopt.cli.output import check_outputs
    from svmopt.datasets import generators
    from svmopt.datasets.dat_files import write_dat_file
    from svmopt.files import write_text
    from svmopt.svm.dataset import Dataset

    check_outputs(given)
    kind, rows, seed = given["kind"], given["rows"], given["seed"]
    sample = generators.generate(kind, rows, seed)
    comments = [f"{kind}, {rows} rows, seed {seed}"]
    if given["flip"] is not None:
        sample = sample.with_flips(given["flip"])
        comments.append(f"The flipped labels were chosen, not drawn: rows {', '.join(map(str, given['flip']))}")
    if given["raw"]:
        write_text(given["output"], sample.raw_text())
    else:
        m = rows - int(rows * given["split"])
        test = (sample.A[m:], sample.y[m:]) if m < rows else (None, None)
        data = Dataset(sample.A[:m], sample.y[:m], given["nu"], *test)
        write_dat_file(given["output"], data, given["names"], comments)
    click.echo(f"wrote {given['output']}: {rows} rows")
