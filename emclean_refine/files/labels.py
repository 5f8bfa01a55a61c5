"""Labels: `left_id,right_id,label[,split]`, checked against the records that they name."""

from collections.abc import Collection

import pandas as pd

from emclean_refine.files.records import find_column
from emclean_refine.model.errors import InputError, listed

PAIR = ["left_id", "right_id"]
COLUMNS = [*PAIR, "label"]
SPELLINGS = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "yes", "y", "match"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "no", "n", "non-match"], False),
}


def check(
    table: pd.DataFrame,
    name: str,
    left_ids: Collection[str],
    right_ids: Collection[str] | None,
    *,
    with_test: bool = False,
) -> pd.DataFrame:
    """`left_id`, `right_id` and the flags `label` and `test`: each pair once, sorted by ids.

    Rows of the `test` split are dropped unread unless `with_test` asks for them.
    """
    columns = {wanted: find_column(table, wanted) for wanted in [*COLUMNS, "split"]}
    if missing := [wanted for wanted in COLUMNS if columns[wanted] is None]:
        raise InputError(
            f"{name} has no column {listed(missing)}. Labels need the columns "
            f"left_id, right_id and label; it has {listed(table.columns)}."
        )
    labels = pd.DataFrame(
        {
            wanted: [cell.strip() for cell in table[column]] if column else [""] * len(table)
            for wanted, column in columns.items()
        },
        dtype=object,
    )
    labels["test"] = labels.pop("split").str.casefold().eq("test")
    if not with_test:
        labels = labels[~labels["test"]]
    answers = labels["label"].str.casefold().map(SPELLINGS)
    if answers.isna().any():
        bad = labels[answers.isna()].iloc[0]
        raise InputError(
            f'{name}: the pair {listed(bad[PAIR])} has the label "{bad["label"]}". '
            "Write 1 for a match and 0 for a non-match."
        )
    labels = labels.assign(label=answers.astype(bool))
    for column, ids in zip(
        PAIR, (left_ids, left_ids if right_ids is None else right_ids), strict=True
    ):
        if absent := sorted(set(labels[column]).difference(ids)):
            raise InputError(
                f"{name}: {column} {listed(absent, 3)} is not in the table. Check that these "
                "labels belong to these tables, in this order, and that the id column is right."
            )
    if right_ids is None:
        labels = _unordered(labels, name)
    return _once(labels, name)


def require_both_classes(labels: pd.DataFrame, name: str) -> None:
    if labels["label"].nunique() < 2:
        held = "no labels"
        if len(labels):
            held = "only matches" if labels["label"].all() else "only non-matches"
        raise InputError(
            f"{name} has {held} to learn from. Both matches (1) and non-matches (0) are needed, "
            "outside any test split."
        )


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
