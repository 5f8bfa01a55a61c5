"""Labels and pairs: `left_id,right_id[,label[,split]]`, checked against the records named."""

import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal

import pandas as pd

from emclean_refine.files import header
from emclean_refine.files.records import find_column
from emclean_refine.model.errors import InputError, listed

PAIR = ["left_id", "right_id"]
COLUMNS = [*PAIR, "label"]
UNSURE = "unsure"
# Each column's other names, Magellan's first.
ALIASES = {
    "left_id": ["ltable_id", "l_id", "leftid"],
    "right_id": ["rtable_id", "r_id", "rightid"],
    "label": ["gold", "gold_label", "gold_labels", "is_match", "match"],
    "split": [],
}
SPELLINGS = {
    **dict.fromkeys(["1", "true", "yes", "y", "match"], True),
    **dict.fromkeys(["0", "false", "no", "n", "non-match", "no match"], False),
}
# One or two zeros after a comma are decimals; three would be thousands.
NUMBER = re.compile(r"(-?\d{1,30}(?:\.\d{1,30})?(?:[eE]\+\d{1,2})?)(?:,00?)?")


def check(
    table: pd.DataFrame,
    name: str,
    left_ids: Collection[str],
    right_ids: Collection[str] | None,
    *,
    with_test: bool = False,
) -> pd.DataFrame:
    """`left_id`, `right_id` and the flags `label` and `test`: each pair once, sorted by ids.

    Rows labelled `unsure` are left out. Rows of the `test` split are dropped unread unless
    `with_test` asks for them.
    """
    labels = _columns(table, name, COLUMNS)
    split = _find(table, "split")
    labels["test"] = _stripped(table[split]).str.casefold().eq("test") if split else False
    labels = labels[labels["label"].str.casefold().ne(UNSURE) & (with_test | ~labels["test"])]
    answers = labels["label"].map({cell: _answer(cell) for cell in set(labels["label"])})
    if answers.isna().any():
        bad = labels[answers.isna()].iloc[0]
        raise InputError(
            f'{name}: the pair {listed(bad[PAIR])} has the label "{bad["label"]}". '
            f"Write 1 for a match, 0 for a non-match, or {UNSURE}."
        )
    labels = _located(labels.assign(label=answers.astype(bool)), name, left_ids, right_ids)
    return _once(_unordered(labels, name) if right_ids is None else labels, name)


def pairs(
    table: pd.DataFrame, name: str, left_ids: Collection[str], right_ids: Collection[str] | None
) -> pd.DataFrame:
    """`left_id` and `right_id`: each pair once, where and as it was first written."""
    found = _located(_columns(table, name, PAIR), name, left_ids, right_ids)
    same = _unordered(found, name) if right_ids is None else found
    return found[~same.duplicated()].reset_index(drop=True)


def standard(
    table: pd.DataFrame, name: str, left_ids: Collection[str], right_ids: Collection[str] | None
) -> pd.DataFrame:
    """Every row as it is, but with the columns and the ids under their usual names."""
    usual = _located(_columns(table, name, COLUMNS), name, left_ids, right_ids)
    rest = table.drop(columns=[column for wanted in COLUMNS if (column := _find(table, wanted))])
    return pd.concat([usual, rest.reset_index(drop=True)], axis=1)


def none() -> pd.DataFrame:
    """No labels, in the form that `check` gives."""
    return check(pd.DataFrame(columns=COLUMNS, dtype=object), "", [], [])


def spelt(label: int | None) -> str:
    return UNSURE if label is None else str(int(label))


def added(table: pd.DataFrame, left_id: str, right_id: str, label: bool | None) -> pd.DataFrame:
    """A labels file's table with one more row, in its own columns."""
    cells = dict(
        zip((_find(table, c) for c in COLUMNS), (left_id, right_id, spelt(label)), strict=True)
    )
    row = pd.DataFrame(
        [[cells.get(c, "") for c in table.columns]], columns=table.columns, dtype=object
    )
    return pd.concat([table, row], ignore_index=True)


def require_both_classes(labels: pd.DataFrame, name: str) -> None:
    if labels["label"].nunique() < 2:
        held = "no labels"
        if len(labels):
            held = "only matches" if labels["label"].all() else "only non-matches"
        raise InputError(
            f"{name} has {held} to learn from. Both matches (1) and non-matches (0) are needed, "
            "outside any test split."
        )


def _find(table: pd.DataFrame, wanted: str) -> str | None:
    return next(filter(None, (find_column(table, n) for n in [wanted, *ALIASES[wanted]])), None)


def _stripped(column: "pd.Series[str]") -> "pd.Series[str]":
    return pd.Series([cell.strip() for cell in column.to_numpy()], dtype=object)


def _columns(table: pd.DataFrame, name: str, wanted: list[str]) -> pd.DataFrame:
    header.require_distinct(table.columns, name)
    found = {column: own for column in wanted if (own := _find(table, column))}
    if missing := [column for column in wanted if column not in found]:
        raise InputError(
            f"{name} has no column {listed(missing)}. It needs the columns "
            f"{', '.join(wanted[:-1])} and {wanted[-1]}; it has {listed(table.columns)}."
        )
    return pd.DataFrame({column: _stripped(table[own]) for column, own in found.items()})


def _whole(text: str) -> str | None:
    """The whole number that a spreadsheet may have written so, if no digit of it was lost."""
    if not (found := NUMBER.fullmatch(text)):
        return None
    number = Decimal(found[1])
    complete = int(number.as_tuple().exponent) <= 0
    return str(int(number)) if complete and number == int(number) else None


def _answer(cell: str) -> bool | None:
    return SPELLINGS.get(_whole(cell) or cell.casefold())


def _located(
    labels: pd.DataFrame, name: str, left_ids: Collection[str], right_ids: Collection[str] | None
) -> pd.DataFrame:
    """Each id as its table writes it. `12.0` or `731` stands for the one id of that value."""
    sides = left_ids, left_ids if right_ids is None else right_ids
    for column, ids in zip(PAIR, sides, strict=True):
        if strange := {cell: _whole(cell) for cell in set(labels[column]).difference(ids)}:
            values = {own: _whole(own) for own in ids} if any(strange.values()) else {}
            counts = Counter(values.values())
            by_value = {value: own for own, value in values.items() if value and counts[value] == 1}
            if absent := sorted(cell for cell, value in strange.items() if value not in by_value):
                raise InputError(
                    f"{name}: {column} {listed(absent, 3)} is not in the table. Check that this "
                    "file belongs to these tables, in this order, and that the id column is right."
                )
            own_ids = [by_value.get(strange.get(cell) or "", cell) for cell in labels[column]]
            labels = labels.assign(**{column: pd.Series(own_ids, labels.index, object)})
    return labels


def _unordered(labels: pd.DataFrame, name: str) -> pd.DataFrame:
    """Within one table, a pair is the same pair either way round."""
    first, second = labels["left_id"], labels["right_id"]
    if (first == second).any():
        raise InputError(
            f"{name} pairs the record {listed(first[first == second], 1)} with itself."
        )
    ordered = first < second
    return labels.assign(
        left_id=first.where(ordered, second), right_id=second.where(ordered, first)
    )


def _once(labels: pd.DataFrame, name: str) -> pd.DataFrame:
    # A pair that is listed for training and for testing is only tested.
    labels = labels.sort_values([*PAIR, "test"]).drop_duplicates(COLUMNS, keep="last")
    clashes = labels[labels.duplicated(PAIR)]
    if len(clashes):
        raise InputError(
            f"{name} contradicts itself: the pair {listed(clashes.iloc[0][PAIR])} is labelled both "
            "a match and a non-match. Keep the right row."
        )
    return labels.reset_index(drop=True)
