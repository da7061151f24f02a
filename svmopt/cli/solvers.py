"""The `solvers` command."""

from typing import Any

import click

from svmopt.cli import options


@click.command()
@options.table_options
def solvers(**given: Any) -> None:
    """List the solvers: installed, missing or broken, and how to get them."""
    from svmopt.cli.output import print_json, print_table
    from svmopt.qp.survey import survey

    records = [entry._asdict() for entry in survey()]
    if given["as_json"]:
        print_json({"solvers": records})
    else:
        print_table(records, given)
