"""The AMPL book's examples through svmopt, against the book's objectives or glpsol's.

    python benchmarks/book.py EXAMPLES2

EXAMPLES2 is the folder of that name in github.com/ampl/ampl.github.io,
under docs/source/ampl/books/ampl/examples/EXAMPLES.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import python

# Models whose data file has another name than their own.
DATA = {
    "diet": ["diet", "diet2", "diet2a"],
    "steel": ["steel", "steel2"],
    "transp": ["transp", "assign"],
    "net1node": ["net1"],
    "net3node": ["net3"],
    "nltransb": ["nltrans"],
    "nltransc": ["nltrans"],
    "nltransd": ["nltrans"],
    "steelT0": ["steelT"],
    "steelpl3": ["steelpl2"],
    "econmin": ["econ"],
    "econ2min": ["econ2"],
    "prod0": [None],
    "netmax": [None],
    "netshort": [None],
}
# Printed in the book, for the examples that glpsol cannot read.
BOOK = {
    "steelpl1": 457572.8571,
    "steelpl2": -1576814.857,
    "steelpl3": -293856347.0,
    "steelpl4": 1194250.0,
    "steelpl5": 370752.8571,
    "sched": 265.6,
    "nltransb": 1212117.0,
    "netshort": 140.0,
    "netmax": 130.0,
}


def glpsol(model, data, folder):
    text = (folder / model).read_text()
    # MathProg writes a definition with := where AMPL also allows =.
    text = re.sub(r"(?m)^(\s*(?:set|param)\s+\w+\s*(?:\{[^}]*\})?\s*)=", r"\1:=", text)
    command = ["glpsol", "--math", "/dev/stdin", *(["--data", data] if data else []), "--output", "/dev/stdout"]
    output = subprocess.run(command, input=text, cwd=folder, capture_output=True, text=True).stdout
    if "NO PRIMAL FEASIBLE" in output:
        return "infeasible"
    found = re.search(r"Objective:\s+\S+ = (\S+)", output)
    return float(found[1]) if found else None


def ours(files, folder, scratch):
    try:
        output = python("-m", "svmopt.run", "script", *files, scratch, cwd=folder).stdout
    except subprocess.CalledProcessError as error:
        return error.stderr.splitlines()[0].split(": ", 2)[-1]
    found = re.findall(r"objective (\S+)", output)
    return float(found[-1]) if found else "infeasible" if "infeasible" in output else output.strip()


def main(folder, scratch):
    scratch.write_text("solve;")
    counts = dict.fromkeys(["agree", "left out", "no data", "no reference", "DIFFER"], 0)
    for model in sorted(folder.glob("*.mod")):
        for stem in DATA.get(model.stem, [model.stem]):
            data = stem and f"{stem}.dat"
            has_data = not data or (folder / data).exists()
            found = ours([model.name, *([data] if data and has_data else [])], folder, scratch)
            expected = BOOK.get(model.stem) or (glpsol(model.name, data, folder) if has_data else None)
            if "does not support" in str(found):
                verdict = "left out"
            elif not has_data:
                verdict = "no data" if re.search("no data|no value", str(found)) else "DIFFER"
            elif expected is None:
                verdict = "no reference"
            else:
                both_numbers = isinstance(found, float) and isinstance(expected, float)
                verdict = (
                    "agree"
                    if found == expected or (both_numbers and abs(found - expected) <= 1e-6 * abs(expected))
                    else "DIFFER"
                )
            counts[verdict] += 1
            print(
                f"{verdict:13}{model.name:14}{data or '':14}{found}"
                + f"  (expected {expected})" * (verdict == "DIFFER")
            )
    print(counts)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]).resolve(), Path(temporary, "solve.run"))
