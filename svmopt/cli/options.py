"""Options that several commands share, and turning them into the objects that they describe."""

from collections.abc import Callable
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from svmopt.errors import InputError

if TYPE_CHECKING:
    from svmopt.svm.dataset import Dataset
    from svmopt.svm.kernels import Kernel

Decorator = Callable[[Any], Any]
PATH = click.Path(path_type=Path)
POSITIVE = click.FloatRange(0, min_open=True)
_PARSING = ("missing", "header", "delimiter", "decimal", "sheet", "names")
_MEANING = ("label", "features", "categorical", "positive", "test", "split", "scale", "nu", "seed")


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def pairs(_: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """NAME=VALUE, repeated or (for --names) separated by commas."""
    parts = [part for text in texts for part in (text.split(",") if parameter.name != "options" else [text])]
    if odd := [part for part in parts if "=" not in part]:
        raise click.BadParameter(f"{odd[0]!r} is not of the form NAME=VALUE")
    return {name.strip(): value.strip() for name, value in (part.split("=", 1) for part in parts)}


names_option = click.option(
    "--names",
    multiple=True,
    callback=pairs,
    metavar="ROLE=NAME,...",
    help="A .dat file's own parameter names, such as A_train=X,nu=C.",
)
parsing_options = together(
    click.option(
        "--missing",
        type=click.Choice(["error", "drop", "fill"]),
        default="error",
        help="What to do about missing values.",
    ),
    click.option("--header/--no-header", default=None, help="Whether the first row holds column names."),
    click.option("--delimiter", metavar="CHARACTER", help="What separates a table's cells, or tab, or space."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--sheet", metavar="NAME", help="Which sheet of a workbook."),
    names_option,
)
seed_option = click.option("--seed", type=click.IntRange(0), default=0, help="For everything random.  [default: 0]")
nu_option = click.option("--nu", type=float, help="The penalty.  [default: the data file's, or 1]")
meaning_options = together(
    click.option("--label", metavar="COLUMN", help="The label's column, by name or number.  [default: the last]"),
    click.option("--features", metavar="COLUMNS", help="The columns to use, such as age,height or 1-5."),
    click.option("--categorical", metavar="COLUMNS", help="Columns to encode as categories even if they look numeric."),
    click.option("--positive", metavar="LABEL", help="The label that becomes +1."),
    click.option("--test", type=PATH, help="A file of test rows."),
    click.option("--split", type=float, metavar="FRACTION", help="Test on this fraction of each class."),
    click.option("--scale", is_flag=True, help="Standardise the features, by the training rows."),
    seed_option,
)
data_argument = click.argument("data", type=PATH)
reading_options = together(meaning_options, parsing_options)
data_options = together(data_argument, nu_option, reading_options)

kernel_choice = together(
    click.option("--kernel", type=click.Choice(["linear", "rbf", "poly", "precomputed"]), help="[default: linear]"),
    click.option("--degree", type=click.IntRange(1, 100), help="poly is (a.b + coef0)^degree.  [default: 3]"),
    click.option("--coef0", type=click.FloatRange(0), help="[default: 1]"),
)
kernel_options = together(
    kernel_choice, click.option("--sigma", type=float, help="rbf is exp(-|a - b|^2 / (2 sigma^2)).  [default: 1]")
)
model_option = click.option("--model", type=PATH, help="A .py or .mod file to solve in place of the usual one.")
time_option = click.option(
    "--time-limit", type=POSITIVE, default=inf, metavar="SECONDS", help="Stop solving after this long."
)
solver_options = together(
    click.option(
        "--solver",
        default="auto",
        metavar="NAME",
        help="auto, highs, ipopt, clarabel, native, or any that Pyomo reaches.",
    ),
    click.option(
        "--option", "-o", "options", multiple=True, callback=pairs, metavar="NAME=VALUE", help="Passed to the solver."
    ),
    time_option,
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
table_options = together(
    json_option,
    click.option(
        "--format",
        "form",
        type=click.Choice(["text", "csv", "markdown", "latex"]),
        default="text",
        help="Print a table in this form.",
    ),
)
plot_option = click.option("--plot", type=PATH, help="Draw the result in this .png, .svg or .pdf file.")
save_option = click.option("--save", type=PATH, help="Save the trained model as JSON, for `predict`.")
fit_options = together(
    click.option("--show", multiple=True, metavar="s,lambda,predictions,confusion", help="Print these as well."),
    table_options,
    plot_option,
    save_option,
)


def parsing(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name in _PARSING}


def load_data(given: dict[str, Any]) -> "Dataset":
    """Check the outputs, read the data, and say what reading it decided."""
    from svmopt.cli.output import check_outputs, say_notes
    from svmopt.datasets.load import load

    check_outputs(given)
    meaning = {name: given[name] for name in _MEANING if name in given}
    data = load(given["data"], **meaning, **parsing(given), precomputed=given.get("kernel") == "precomputed")
    say_notes(data.notes, given)
    return data


def chosen_kernel(given: dict[str, Any], data: "Dataset") -> "Kernel | None":
    from svmopt.svm.kernels import Kernel

    settings = {name: given[name] for name in ("sigma", "degree", "coef0") if given.get(name) is not None}
    for name in settings:
        if given["kernel"] != (owner := "rbf" if name == "sigma" else "poly"):
            raise InputError(f"--{name} belongs to --kernel {owner}")
    if given["kernel"] == "rbf" and isinstance(data.extras.get("sigma"), float):
        settings.setdefault("sigma", data.extras["sigma"])
    return Kernel(given["kernel"], **settings) if given["kernel"] else None


def solving(given: dict[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name in ("solver", "options", "time_limit")}
