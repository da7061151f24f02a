"""The `init` command."""

import shutil
from pathlib import Path

import click

from svmopt import bundled
from svmopt.cli import options


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
def init(folder: Path) -> None:
    """Copy out an editable lab: models, data and runs.

    Files that are there already are left as they are.
    """
    from svmopt.errors import InputError
    from svmopt.files import replacing

    copied = 0
    for source in sorted(path for name in bundled.FOLDERS for path in (bundled.LAB / name).iterdir() if path.is_file()):
        target = folder / source.relative_to(bundled.LAB)
        if target.exists():
            click.echo(f"kept your {target}")
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {target.parent}: {error.strerror}") from None
        with replacing(target) as scratch:
            shutil.copyfile(source, scratch)
        copied += 1
    click.echo(f"copied {copied} files into {folder}. In that folder, try: svmopt primal data/spambase.dat")
