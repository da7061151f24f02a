"""The `check` command."""

import sys
import textwrap
from pathlib import Path
from typing import Any

import click

from svmopt import bundled
from svmopt.cli import options


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--data", type=options.PATH, help="The data for model files. A script brings its own.  [default: a bundled file]"
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="For each file.",
)
@options.nu_option
@options.kernel_options
@options.table_options
@options.reading_options
def check(files: tuple[Path, ...], **given: Any) -> None:
    """Check students' models or scripts against the certified answer.

    Each is correct, different (a deliberate variation), wrong or broken. The exit status is 1 if any is
    wrong or broken.
    """
    from svmopt.checking.findings import verdict_of
    from svmopt.checking.submissions import check_all
    from svmopt.cli import output
    from svmopt.files import read_bytes

    paths = [bundled.find(file) for file in files]
    if len(paths) == 1:
        read_bytes(paths[0])
    source = given["data"] or bundled.LAB / "data" / "size100-seed66407.dat"
    data = options.load_data(given | {"data": source})
    if not given["data"] and any(path.suffix.lower() != ".run" for path in paths):
        output.say_notes([f"models are checked on the bundled {source.name}; --data chooses other data"], given)
    results = []
    for file, findings in zip(
        files,
        check_all(
            paths, data, options.chosen_kernel(given, data), source.suffix.lower() == ".dat", given["time_limit"]
        ),
    ):
        results.append(
            {
                "file": str(file),
                "verdict": verdict_of(findings),
                "findings": [finding._asdict() for finding in findings],
            }
        )
        if output.is_prose(given):
            click.echo(f"{file}: {verdict_of(findings)}")
            click.echo(
                "".join(
                    textwrap.indent(f"{finding.verdict}: {_printable(finding.text)}", "  ") + "\n"
                    for finding in findings
                )
            )
    if given["as_json"]:
        output.print_json({"files": results})
    elif len(results) > 1 or not output.is_prose(given):
        output.print_table([_row(result, output.is_prose(given)) for result in results], given)
    sys.exit(any(result["verdict"] in ("wrong", "broken") for result in results))


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def _row(result: dict[str, Any], is_brief: bool) -> dict[str, str]:
    """With the findings that decided the verdict. The last is the cause, where there is one."""
    deciding = [
        finding["text"].split("\n")[0] for finding in result["findings"] if finding["verdict"] == result["verdict"]
    ]
    reason = (
        textwrap.shorten(deciding[0 if result["verdict"] == "correct" else -1], 90, placeholder=" ...")
        if is_brief
        else " ".join(deciding)
    )
    return {"file": result["file"], "verdict": result["verdict"], "reason": reason}
