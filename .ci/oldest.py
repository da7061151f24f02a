"""Print the oldest version of each dependency that pyproject.toml allows, as pip constraints."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = [project["optional-dependencies"][name] for name in ("ipopt", "sklearn", "dask")]
for requirement in [*project["dependencies"], *(one for extra in extras for one in extra)]:
    print(re.sub(r"\[.*\]", "", requirement).replace(">=", "=="))
