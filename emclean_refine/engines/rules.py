"""Match rules from a TOML file: thresholds on measures, joined by `all` and `any`."""

import difflib
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from emclean_refine.features import measures
from emclean_refine.features.tokens import each, fold
from emclean_refine.files import reading
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.tables import Floats, Matcher, Pairs, Tables

GROUPS = ("all", "any")
REQUIRED = ("attribute", "measure", "threshold")
KEYS = (*GROUPS, *REQUIRED, "ignore_case")
DEEPEST = 20
EXAMPLE = '{ attribute = "title", measure = "jaccard", threshold = 0.8 }'


@dataclass(frozen=True)
class Condition:
    place: str  # for messages
    attribute: str
    measure: str
    threshold: float
    ignore_case: bool = False

    def scores(self, tables: Tables, pairs: Pairs) -> Floats:
        """The measure, stretched so that the threshold lies at 0.5. A blank scores 0."""
        attributes = {attribute.name: attribute for attribute in tables.attributes}
        if self.attribute not in attributes:
            raise InputError(
                f'{self.place}: there is no attribute "{self.attribute}". '
                f"Choose from {listed(attributes)}."
            )
        left, right = tables.values(attributes[self.attribute], pairs)
        if self.ignore_case:
            left, right = each(fold, left), each(fold, right)
        # Rounding lets 4 words of 5 reach 0.8.
        values = measures.similarity(self.measure, left, right).round(12)
        met = values >= round(self.threshold, 12)
        above = 1 - (1 - values) / (2 * (1 - self.threshold) or 1)
        below = values / (2 * self.threshold or 1)
        return np.nan_to_num(np.where(met, np.clip(above, 0.5, 1), np.clip(below, 0, 0.499)))


@dataclass(frozen=True)
class Group:
    kind: str
    parts: tuple["Condition | Group", ...]

    def scores(self, tables: Tables, pairs: Pairs) -> Floats:
        scores = np.array([part.scores(tables, pairs) for part in self.parts])
        return np.asarray(scores.min(axis=0) if self.kind == "all" else scores.max(axis=0))


class Rules:
    needs_labels = False

    def __init__(self, file: str = "") -> None:
        if not file:
            raise InputError("Name the file that holds the rules, as in rules:FILE.toml.")
        path = Path(file).expanduser()
        self.anchored_argument = str(path.absolute())
        self._rule = parse(reading.read_bytes(path), file)

    def prepare(self, tables: Tables, pairs: Pairs, seed: int) -> Matcher:
        scores = self._rule.scores(tables, pairs)
        return lambda train, labels, asked: scores[asked]


def parse(content: bytes, name: str) -> Condition | Group:
    try:
        document = tomllib.loads(reading.as_utf8(content, name).decode())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from error
    return _rule(document, name, 0)


def _rule(entry: Any, place: str, depth: int) -> Condition | Group:
    if not isinstance(entry, dict) or not entry:
        raise InputError(f"{place}: expected `all`, `any`, or a condition such as {EXAMPLE}.")
    if unknown := [key for key in entry if key not in KEYS]:
        choices = difflib.get_close_matches(unknown[0], KEYS, 1, 0.7) or KEYS
        raise InputError(f'{place}: "{unknown[0]}" is not a key of rules. Use {listed(choices)}.')
    kind = next((key for key in GROUPS if key in entry), None)
    if kind is None:
        return _condition(entry, place)
    if len(entry) > 1:
        raise InputError(
            f"{place}: {listed(entry)} stand side by side. Put the others in `{kind}`."
        )
    if not isinstance(entry[kind], list) or not entry[kind]:
        raise InputError(f"{place}: `{kind}` needs a list, such as {kind} = [{EXAMPLE}].")
    if depth == DEEPEST:
        raise InputError(f"{place}: rules may be nested {DEEPEST} deep at most.")
    parts = enumerate(entry[kind], 1)
    return Group(kind, tuple(_rule(part, f"{place}, {kind} {at}", depth + 1) for at, part in parts))


def _condition(entry: dict[str, Any], place: str) -> Condition:
    if missing := [key for key in REQUIRED if key not in entry]:
        raise InputError(f"{place}: {listed(missing)} is missing. A condition reads {EXAMPLE}.")
    condition = Condition(place, **entry)
    if not all(isinstance(entry[key], str) for key in ("attribute", "measure")):
        raise InputError(f"{place}: the attribute and the measure are names in quotation marks.")
    if type(condition.threshold) not in (int, float) or not 0 <= condition.threshold <= 1:
        raise InputError(f"{place}: the threshold is a number from 0 to 1, such as 0.8.")
    if not isinstance(condition.ignore_case, bool):
        raise InputError(f"{place}: ignore_case is true or false.")
    try:
        measures.find(condition.measure)
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    return condition
