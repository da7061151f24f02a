"""The list of commands, and the one place where errors become messages and exit codes."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from svmopt.errors import InputError

_COMMANDS = (
    "primal",
    "dual",
    "sgd",
    "compare",
    "fit",
    "script",
    "sweep",
    "predict",
    "check",
    "convert",
    "generate",
    "init",
    "solvers",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        return getattr(import_module(f"svmopt.cli.{cmd_name}"), cmd_name) if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except InputError as error:
            message, code = str(error), 2
        except MemoryError:
            message, code = "there is not enough memory for this; docs/limits.md says what each size needs", 1
        except KeyboardInterrupt:
            message, code = "interrupted", 130
        except BrokenPipeError:
            raise
        except OSError as error:
            message, code = f"{error.filename or 'output'}: {error.strerror}", 1
        click.echo(f"svmopt: {message}", err=True)
        raise click.exceptions.Exit(code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="svmopt")
def svmopt() -> None:
    """Support vector machines as optimization models, with every answer certified.

    The exit status is 0 when solved, 1 when not, and 2 for bad input.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Imports and Pyomo models make many objects and next to no garbage, so collections only cost time.
    gc.set_threshold(2_000_000)
    try:
        svmopt(prog_name="svmopt")
    finally:
        gc.freeze()
