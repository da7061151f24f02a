"""Reading users' text files, and writing outputs so that nothing is ever lost."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from svmopt import limits
from svmopt.errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike) -> bytes:
    try:
        if Path(path).stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {limits.FILE_BYTES:,} bytes")
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: PathLike) -> str:
    """The file's text, with every line ending in a plain newline."""
    readings = from_bytes(read_bytes(path), threshold=100, cp_isolation=["utf_8", "utf_16", "cp1252"])
    # Text that is valid UTF-8 is UTF-8, even where its mathematical symbols score worse than mojibake.
    text = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if text is None:
        raise InputError(f"{path} is not a text file in UTF-8, UTF-16 or Windows-1252")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


def check_output(path: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse, before any work is done, an output that can't be written or would replace an input."""
    target = Path(path)
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"cannot write {path}: " + ("it is a folder" if target.is_dir() else "no such folder"))
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input of this command; choose another name for the output")


def scratch_name(target: Path) -> Path:
    return target.with_name(f".{os.getpid()}-{target.name}")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path to write, which takes the place of `path` only once it is whole."""
    if Path(path).is_char_device() or Path(path).is_fifo():
        yield Path(path)
        return
    target = Path(path).resolve()
    scratch = scratch_name(target)
    try:
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
