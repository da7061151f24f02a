"""The `script` command."""

import sys
from pathlib import Path

import click

from svmopt import bundled
from svmopt.cli import options


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=options.PATH)
@click.option("--solver", metavar="NAME", help="Use this solver, whatever `option solver` says.")
def script(files: tuple[Path, ...], solver: str | None) -> None:
    """Run AMPL files or, with none, start a prompt."""
    from svmopt.ampl.session import Session, run_script
    from svmopt.dat.source import Source

    session = Session()
    if solver:
        from svmopt.qp.solvers import backend

        if solver != "auto":
            backend(solver)
        session.solver.forced = solver
    if files:
        paths = [bundled.find(file) for file in files]
        for file, path in zip(files, paths):
            if path != file:
                session.note(f"there is no {file} here, so this is the bundled file, {path}")
        sys.exit(run_script([Source.of_file(path) for path in paths], session))
    if not sys.stdin.isatty():
        sys.exit(
            run_script(
                [
                    Source(
                        "standard input", sys.stdin.buffer.read().decode("utf-8-sig", "replace").replace("\r\n", "\n")
                    )
                ],
                session,
            )
        )
    from svmopt.ampl.prompt import interact

    sys.exit(interact(session))
