"""A table as a classification task: typed columns, and a class for each row."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

from emclean_refine.files.records import ID, find_column
from emclean_refine.metalearn import columns
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.tables import Integers

FOLDS = 5
FEWEST_ROWS = 7  # of a class: some to hold out, and one for each fold
MOST_CLASSES = 100
MOST_CATEGORIES = 40  # of one column; the rarest share the last place
SEARCHED_ROWS = (500, 5000)
SEARCHED_CELLS = 1_000_000
EXAMPLE_DATE = datetime(2000, 12, 31)
DISTINCT = 0.9  # the share of different values that marks a column of names or free text


@dataclass(frozen=True, eq=False)
class Examples:
    table: pd.DataFrame  # whole, as it was given
    target: str
    carried: list[str]  # the id and the ignored columns
    features: pd.DataFrame  # floats and text
    labels: Integers  # positions in `classes`
    classes: list[str]  # the commonest first
    rows: Integers  # positions in the table
    kinds: dict[str, str]
    notes: list[str]  # what was left out or read as blank

    @classmethod
    def of(cls, table: pd.DataFrame, target: str, ignored: Sequence[str] = ()) -> "Examples":
        """Rows without a class are left out, and so are the id and the `ignored` columns."""
        table = table.rename(columns=str)
        if not table.columns.is_unique:
            repeated = table.columns[table.columns.duplicated()]
            raise InputError(f"The table has more than one column named {listed(repeated)}.")
        target = column_named(table, str(target))
        named = columns.texts(table[target])
        rows = np.flatnonzero(named != "")
        classes = _classes(pd.Series(named[rows]), target)
        blank = len(table) - len(rows)
        notes = [f'Rows left out of the search for having no "{target}": {blank}.'] if blank else []
        apart = {find_column(table, ID), *(column_named(table, each) for each in ignored)}
        carried = [name for name in table.columns if name in apart and name != target]
        kinds = _kinds(table.iloc[rows].drop(columns=[*carried, target]), notes)
        features = _usable(columns.Reader(kinds).transform(table.iloc[rows]), notes)
        if features.columns.empty:
            raise InputError(
                f'No column is left to predict "{target}" from. Ids, free text and columns of '
                "one value cannot serve."
            )
        worded = {name: list(features[name]) for name in features.select_dtypes(exclude="number")}
        for name, values in {target: classes, **worded}.items():
            if alike := _respelt(values):
                notes.append(f'Kept apart in "{name}", though they look alike: {listed(alike, 4)}.')
        labels = pd.Index(classes).get_indexer(pd.Index(named[rows])).astype(np.int64)
        kinds = {name: kinds[name] for name in features.columns}
        return cls(table, target, carried, features, labels, classes, rows, kinds, notes)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, chosen: Integers) -> "Examples":
        features = self.features.iloc[chosen]
        return replace(self, features=features, labels=self.labels[chosen], rows=self.rows[chosen])

    @property
    def numbers(self) -> pd.DataFrame:
        return self.features.select_dtypes("number")

    @property
    def categories(self) -> pd.DataFrame:
        return self.features.select_dtypes(exclude="number")

    @cached_property
    def has_categories(self) -> bool:
        return bool(self.categories.shape[1])

    @cached_property
    def has_blanks(self) -> bool:
        """Among the numbers. A blank category is one more category."""
        return bool(self.numbers.isna().to_numpy().any())

    def searchable(self, seed: int) -> "Examples":
        """As many of the rows as a search gets through in about a minute."""
        width = self.numbers.shape[1] + self.categories.nunique().clip(upper=MOST_CATEGORIES).sum()
        return self.sample(int(np.clip(SEARCHED_CELLS // width, *SEARCHED_ROWS)), seed)

    def folds(self, seed: int) -> list[tuple[Integers, Integers]]:
        """Stratified: the rows to train on and those to test, for each fold."""
        order = np.random.default_rng(seed).permutation(len(self))
        dealt = order[np.argsort(self.labels[order], kind="stable")]
        fold = np.argsort(dealt) % FOLDS
        return [(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in range(FOLDS)]

    def sample(self, most: int, seed: int) -> "Examples":
        """About `most` of the rows, with no class cut below its minimum."""
        order = np.random.default_rng(seed).permutation(len(self))
        within = pd.Series(self.labels[order]).groupby(self.labels[order]).cumcount().to_numpy()
        return self[np.sort(order[(np.arange(len(self)) < most) | (within < FEWEST_ROWS)])]


def column_named(table: pd.DataFrame, wanted: str) -> str:
    if (column := find_column(table, wanted)) is None:
        raise InputError(f'The table has no column "{wanted}". It has {listed(table.columns)}.')
    return column


def _classes(named: pd.Series, target: str) -> list[str]:
    sizes = named.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(sizes) > MOST_CLASSES or (len(sizes) > 2 * FOLDS and len(sizes) > len(named) / 3):
        raise InputError(
            f'"{target}" has {len(sizes)} different values in {len(named)} rows, too many to be '
            "classes. Name a column of categories, or group these values first."
        )
    if (sizes >= FEWEST_ROWS).sum() < 2:
        held = ", ".join(f'{size} of "{name}"' for name, size in sizes.head().items()) or "none"
        raise InputError(
            f'"{target}" needs two classes of at least {FEWEST_ROWS} rows each. It has {held}.'
        )
    return list(sizes.index)


def _respelt(values: Iterable[str]) -> list[str]:
    """Values that differ in case, accents' encoding or a last full stop. That may be meant."""
    groups = defaultdict(list)
    for value in filter(None, dict.fromkeys(values)):
        groups[unicodedata.normalize("NFKC", value).casefold().rstrip(".")].append(value)
    return [value for group in groups.values() if len(group) > 1 for value in group]


def _usable(features: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    distinct = features.nunique(dropna=False)
    textual = features.columns.isin(features.select_dtypes(exclude="number").columns)
    constant, free = distinct < 2, textual & (distinct > DISTINCT * len(features))
    for unusable, why in ((constant, "having one value"), (free, "being ids or free text")):
        if unusable.any():
            notes.append(f"Left out for {why}: {listed(features.columns[unusable])}.")
    return features.loc[:, ~(constant | free)]


def _kinds(table: pd.DataFrame, notes: list[str]) -> dict[str, str]:
    found = {name: columns.kind_of(table[name]) for name in table.columns}
    if any(kind == columns.COMMA for kind, _ in found.values()):  # which settles 1,234 elsewhere
        found = {name: columns.kind_of(table[name], columns.COMMA) for name in table.columns}
    kinds = {name: kind for name, (kind, _) in found.items()}
    for marks in (columns.THOUSANDS, columns.COMMA):
        if names := [name for name in kinds if kinds[name] == marks]:
            notes.append(f"Read as numbers with {marks}: {listed(names)}.")
    for name, (kind, unread) in found.items():
        dates = kind.startswith(columns.DATE)
        if dates and kind != columns.DATE:
            example = EXAMPLE_DATE.strftime(kind.removeprefix(columns.DATE).strip())
            notes.append(f'Read as dates, where {example} is the last day of 2000: "{name}".')
        if unread and kind == columns.CATEGORY:
            notes.append(f'Read as categories, for values such as {listed(unread, 3)}: "{name}".')
        elif unread:
            held = columns.DATE if dates else "numbers"
            notes.append(f'Read as blank among the {held} of "{name}": {listed(unread, 3)}.')
    return kinds
