"""Where the editable lab (models/, data/ and runs/) lies, in a checkout or in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
LAB = _PACKAGE.parent if (_PACKAGE.parent / "models" / "primal.mod").exists() else _PACKAGE / "lab"
FOLDERS = ("models", "data", "runs")


def find(path: Path) -> Path:
    """The path itself or, when there is no such file, the bundled one of that relative name."""
    is_bundled = len(path.parts) > 1 and path.parts[0] in FOLDERS and (LAB / path).is_file()
    return LAB / path if is_bundled and not path.exists() else path
