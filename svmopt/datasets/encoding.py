"""How a table's columns become features and labels. It is decided once, and kept with a saved model."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmopt.ampl.layout import natural_order
from svmopt.arrays import Array
from svmopt.dat.values import format_item, parse_item
from svmopt.datasets.cells import is_number
from svmopt.datasets.table import Reading, Table
from svmopt.errors import InputError
from svmopt.svm.sampling import standardization, standardized

_MOST_CATEGORIES = 1000
_POSITIVE_WORDS = {"yes", "y", "true", "t", "positive", "pos", "+", "spam", "malignant", "present", "presence"}


@dataclass(frozen=True)
class Encoding:
    """`layout` is every column of the training file, and `classes` the labels that became -1 and +1."""

    features: list[str]
    label: str
    classes: list[str]
    layout: list[str]
    is_named: bool
    categories: dict[str, list[str]] = field(default_factory=dict)
    fills: dict[str, float | str] = field(default_factory=dict)
    offsets: list[float] | None = None
    scales: list[float] | None = None

    def _indicated(self, name: str) -> list[str]:
        """The categories that get a 0/1 column. Of two, the second alone says it all."""
        known = self.categories[name]
        return known[1:] if len(known) == 2 else known

    @property
    def feature_names(self) -> list[str]:
        names = []
        for name in self.features:
            shown = name if self.is_named else f"feature {name}"
            names += (
                [f"{shown}={category}" for category in self._indicated(name)] if name in self.categories else [shown]
            )
        return names

    def rows(self, table: Table) -> Any:
        if table.matrix is not None and not self.categories and not set(self.features) & set(table.columns):
            A = table.matrix_columns(self.features)
        else:
            A = np.column_stack([self._encoded(table, name) for name in self.features])
        return A if self.scales is None else standardized(A, np.array(self.offsets), np.array(self.scales))

    def _encoded(self, table: Table, name: str) -> Array:
        is_missing = table.is_missing(name)
        if is_missing.any() and name not in self.fills:
            raise missing_value(table, name)
        if name not in self.categories:
            values = table.column(name)
            if values.dtype == object:
                raise _not_a_number(table, name, "")
            if np.isinf(values).any():
                raise table.error(int(np.argmax(np.isinf(values))), name, "the value is infinite")
            return np.where(is_missing, self.fills.get(name, 0.0), values)
        positions = {category: k for k, category in enumerate(self.categories[name])}
        texts = [str(self.fills[name]) if text is None else text for text in table.texts(name).tolist()]
        codes = np.array([positions.get(text, -1) for text in texts])
        if codes.min() < 0:
            row = int(np.argmin(codes))
            raise table.error(
                row, name, f"{texts[row]!r} is none of the known categories, {', '.join(self.categories[name])}"
            )
        return (codes[:, None] == [positions[category] for category in self._indicated(name)]).astype(float)

    def labels(self, table: Table) -> Array:
        if table.is_missing(self.label).any():
            raise missing_value(table, self.label, can_fill=False)
        texts, signs = table.texts(self.label).tolist(), {self.classes[0]: -1.0, self.classes[1]: 1.0}
        signs = {name.casefold(): sign for name, sign in signs.items()} | signs
        y = np.array([signs.get(text) or signs.get(text.casefold(), 0) for text in texts], float)
        if not y.all():
            row = int(np.argmin(np.abs(y)))
            raise table.error(
                row, self.label, f"the label {texts[row]!r} is neither {self.classes[0]!r} nor {self.classes[1]!r}"
            )
        return y

    def filling(self, train: Table) -> "Encoding":
        """With each column's mean, or commonest category, in the training rows to stand in for missing values."""
        fills: dict[str, float | str] = {}
        for name in set(self.features) & set(train.columns):
            present = (train.texts(name) if name in self.categories else train.column(name))[~train.is_missing(name)]
            if not len(present):
                raise InputError(f"{train.source}: column {name} has no values; leave it out with --features")
            fills[name] = (
                Counter(present.tolist()).most_common(1)[0][0] if name in self.categories else float(present.mean())
            )
        return replace(self, fills=dict(sorted(fills.items())))

    def scaling(self, A: Any) -> "Encoding":
        offsets, scales = standardization(A)
        return replace(self, offsets=offsets.tolist(), scales=scales.tolist())

    def aligned(self, table: Table) -> Table:
        """Another file's table, with its columns under the training file's names."""
        if table.omits_zeros and self.label == "label" and not self.is_named:
            return self._with_same_indices(table)
        if self.is_named and table.is_named:
            present = {name.casefold() for name in table.names}
            wanted = self.features + [self.label] * (self.label.casefold() in present)
            return table.renamed({table.find(name, by_number=False): name for name in wanted}, keep_others=False)
        unlabelled = [name for name in self.layout if name != self.label]
        # A matrix with its labels beside it has them last, wherever the training file had them.
        layouts = [self.layout, unlabelled, self.features]
        if table.matrix is not None:
            layouts = [names + [self.label] * len(table.columns) for names in (unlabelled, self.features)]
        for names in layouts:
            if len(names) == len(table.names):
                return table.renamed(dict(zip(table.names, names)))
        raise InputError(
            f"{table.source} has {len(table.names)} columns, and no names to match; the model takes "
            f"{len(unlabelled)}, or {len(self.layout)} with the label"
        )

    def _with_same_indices(self, table: Table) -> Table:
        """A LIBSVM file omits features that are all zeros, and may count from 0 or from 1."""
        own, given = self.layout[:-1], table.names[: table.matrix.shape[1]]
        if own[0] != given[0] and int(own[-1]) - int(own[0]) == int(given[-1]) - int(given[0]):
            raise InputError(
                f"{table.source} numbers its features from {given[0]} to {given[-1]}, and the training data from "
                f"{own[0]} to {own[-1]}; write both with the same first index"
            )
        if unseen := len(set(given) - set(own)):
            table.notes.append(f"left out the features of {table.source} that the training data lacks: {unseen}")
        return table


def missing_value(table: Table, name: str, can_fill: bool = True) -> InputError:
    remedy = (
        "--missing drop leaves such rows out" + ", and --missing fill fills them in from the training rows" * can_fill
    )
    return table.error(int(np.argmax(table.is_missing(name))), name, f"the value is missing; {remedy}")


def choose_columns(table: Table, reading: Reading) -> tuple[list[str], str]:
    if table.matrix is not None and not table.columns:
        raise InputError(
            f"{table.source} has features but no labels; name them with --names y_train=NAME or --label COLUMN"
        )
    label = table.names[-1] if reading.label is None or table.matrix is not None else table.find(reading.label)
    features = (
        [name for name in table.names if name != label]
        if reading.features is None
        else table.find_all(reading.features)
    )
    if label in features or not features:
        raise InputError(
            f"{table.source}: column {label} is the label, so it cannot be a feature too"
            if features
            else f"{table.source} has one column only; if it is split wrongly, pass --delimiter"
        )
    return features, label


def with_categories(encoding: Encoding, tables: list[Table], forced: list[str]) -> Encoding:
    """Text columns are categorical. One that only looks so, through a typo or a unit, is an error."""
    categories = {}
    for name in encoding.features:
        if name not in forced and all(
            name not in table.columns or table.columns[name].dtype != object for table in tables
        ):
            continue
        known = sorted({text for table in tables for text in table.texts(name).tolist() if text is not None})
        if name not in forced:
            remedy = f"; mend it, leave the column out with --features, or pass --categorical {name}"
            if (
                any(map(is_number, known))
                or sum(bool(re.match(r"\W{0,2}\d|[A-Z]{3} \d", text)) for text in known) > len(known) / 2
            ):
                raise _not_a_number(next(table for table in tables if table.column(name).dtype == object), name, remedy)
            if len(known) > max(20, len(tables[0].lines) / 2):
                raise tables[0].error(0, name, f"nearly every row has a text of its own, as names do{remedy}")
        if len(known) > _MOST_CATEGORIES:
            raise tables[0].error(0, name, f"its {len(known):,} categories are past the limit of {_MOST_CATEGORIES:,}")
        categories[name] = known
    return replace(encoding, categories=categories)


def _not_a_number(table: Table, name: str, remedy: str) -> InputError:
    texts = table.texts(name).tolist()
    for marks in (".,", "."):
        for row, text in enumerate(texts):
            if text is not None and not is_number(text, marks):
                hint = " with this file's decimal mark (see --decimal)" if is_number(text) else ""
                return table.error(row, name, f"{text!r} is not a number{hint}{remedy}")
    return table.error(0, name, f"its numbers have another decimal mark than --decimal says{remedy}")


def choose_classes(table: Table, label: str, positive: str | None) -> list[str]:
    """The label that becomes -1, and the one that becomes +1."""
    if table.is_missing(label).any():
        raise missing_value(table, label, can_fill=False)
    texts = table.texts(label).tolist()
    counts = Counter(texts)
    classes = [text for text, _ in counts.most_common()]
    if len(classes) > 2:
        commonest = {text.casefold(): text for text in reversed(classes)}
        classes = [text for text in classes if commonest[text.casefold()] == text]
    if len(classes) < 2:
        cause = f"every label is {''.join(classes)!r}; --label chooses their column"
        raise InputError(f"{table.source}: the training data has only one class: {cause}")
    if len(classes) > 2:
        listed = ", ".join(classes[:5]) + ", ..." * (len(classes) > 5)
        cause = f"{classes[2]!r} is a third label, of {len(classes)} ({listed}). An SVM takes two"
        cause += ": --label chooses their column, and svmopt.estimator.SVC takes more"
        raise table.error(texts.index(classes[2]), label, cause)
    if positive is None:
        return sorted(classes, key=lambda text: (text.casefold() in _POSITIVE_WORDS, natural_order(parse_item(text))))
    wanted = (
        positive if positive in classes or isinstance(parse_item(positive), str) else format_item(parse_item(positive))
    )
    if wanted not in classes:
        raise InputError(f"--positive is {positive!r}, but the labels are {classes[0]!r} and {classes[1]!r}")
    return sorted(classes, key=lambda text: text == wanted)
