"""Printing results and writing files, the same way for every command."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from svmopt import bundled
from svmopt.errors import InputError
from svmopt.files import check_output
from svmopt.report.text import EXTRAS, describe
from svmopt.svm.fit import Fit


def check_outputs(given: dict[str, Any]) -> None:
    inputs = [bundled.find(given[name]) for name in ("data", "test", "model") if given.get(name)]
    outputs: list[Path] = [given[name] for name in ("save", "plot", "report", "output") if given.get(name)]
    for path in outputs:
        check_output(path, inputs)
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("two outputs have the same name")
    if given.get("plot"):
        from svmopt.report.plots import check_format

        check_format(given["plot"])
    _shown(given)


def _shown(given: dict[str, Any]) -> set[str]:
    names = {name.strip() for text in given.get("show", ()) for name in text.split(",")}
    if unknown := names - {*EXTRAS, "all"}:
        raise InputError(f"--show takes {', '.join(EXTRAS)} or all, not {unknown.pop()!r}")
    return set(EXTRAS) if "all" in names else names


def is_prose(given: dict[str, Any]) -> bool:
    return not given.get("as_json") and given.get("form", "text") == "text"


def say_notes(notes: Iterable[str], given: dict[str, Any]) -> None:
    """Notes join the text, but keep out of the way of JSON and tables."""
    for note in notes:
        is_warning = note.startswith("warning")
        click.echo(note if is_warning else f"note: {note}", err=is_warning or not is_prose(given))


def prints_aside() -> Any:
    """Whatever a model file prints goes to standard error, so that it cannot spoil --json."""
    return redirect_stdout(sys.stderr)


def print_json(document: Any) -> None:
    from svmopt.report.as_json import dumps

    click.echo(dumps(document))


def print_table(records: list[dict[str, Any]], given: dict[str, Any]) -> None:
    from svmopt.report.tables import render

    click.echo(render(records, given["form"]), nl=False)


def save_fit(fit: Fit, given: dict[str, Any]) -> None:
    if given["save"] and fit.classifier:
        from svmopt.datasets.saved import save_model

        save_model(fit, given["save"])


def finish_fit(fit: Fit, given: dict[str, Any]) -> None:
    """Write the files that were asked for, print the fit, and exit with its status."""
    save_fit(fit, given)
    if given["plot"] and fit.classifier:
        from svmopt.report.boundary import boundary_figure
        from svmopt.report.plots import save_figure

        save_figure(boundary_figure(fit), given["plot"])
    if given["as_json"]:
        from svmopt.report.as_json import fit_object

        print_json(fit_object(fit, _shown(given)))
    elif is_prose(given):
        click.echo(describe(fit, _shown(given)), nl=False)
    else:
        from svmopt.report.tables import fit_records

        print_table(fit_records(fit), given)
    sys.exit(0 if fit.status.solved else 1)


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Shows a long fit's latest word on standard error, from its second second on."""
    started = perf_counter()
    bars: list[Any] = []

    def update(text: str) -> None:
        if not bars and perf_counter() - started > 1:
            from tqdm import tqdm

            bars.append(
                tqdm(
                    bar_format="{elapsed} {desc}",
                    desc=text,
                    leave=False,
                    miniters=0,
                    mininterval=0.2 if sys.stderr.isatty() else 5,
                )
            )
        for bar in bars:
            bar.set_description_str(text, refresh=False)
            bar.update()

    try:
        yield update
    finally:
        for bar in bars:
            bar.close()
