"""The `convert` command."""

from typing import Any

import click

from svmopt.cli import options


@click.command()
@options.data_options
@click.argument("output", type=options.PATH)
@click.option(
    "--rename",
    multiple=True,
    callback=options.pairs,
    metavar="ROLE=NAME,...",
    help="The names to write, where --names is for a .dat file being read.",
)
def convert(**given: Any) -> None:
    """Write DATA as an AMPL .dat file, OUTPUT.

    --names A_train=X,y_train=y,nu=C gives the written parameters your own names.
    """
    from svmopt.datasets.dat_files import write_dat_file

    if (ending := given["output"].suffix.lower()) in (".csv", ".tsv", ".xlsx"):
        raise click.UsageError(f"convert writes AMPL data, so OUTPUT should end in .dat and not in {ending}")
    data = options.load_data(given | {"names": given["names"] if given["rename"] else {}})
    encoding = data.encoding
    comments = [f"Made from {given['data'].name}; {encoding.classes[1]} is +1 and {encoding.classes[0]} is -1."]
    comments += [
        f"Column {j}: {name}"
        for j, name in enumerate(encoding.feature_names, 1)
        if encoding.is_named or encoding.categories
    ]
    write_dat_file(given["output"], data, given["rename"] or given["names"], comments)
    tested = 0 if data.y_test is None else len(data.y_test)
    click.echo(f"wrote {given['output']}: {data.m} training rows, {tested} test rows, {data.n} features")
