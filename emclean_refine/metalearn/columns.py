"""From cells as people write them to columns of numbers and of categories."""

import re
import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from itertools import chain, product
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format
from sklearn.base import BaseEstimator, TransformerMixin

from emclean_refine.files.records import as_text
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.tables import Floats, Texts

CATEGORY, DATE = "categories", "dates"  # dates that are not ISO's have their layout after it
POINT, THOUSANDS, COMMA = "a decimal point", "commas between thousands", "a decimal comma"
# Among numbers these mean unknown. Among categories they stay: NA is also Namibia.
UNKNOWN = {"", "?", "-", "--", ".", "na", "n/a", "#n/a", "nan", "null", "none"}
READABLE = 0.9  # the share of a column's values that makes it one of numbers or dates
FEW_CODES = 10  # different numbers among categories: more may be amounts, misread
LARGEST = 1e30  # trees work in single precision
UNITS = re.compile(r"[\s$€£¥%'\u2019]")
GROUPED = r"[+-]?(?:[1-9]\d?\d?(?:{0}\d\d\d?)*{0}\d{{3}}|\d*)(?:{1}\d*)?(?:[eE][+-]?\d+)?"
NUMBERS = {
    POINT: re.compile(r"[+-]?\d*\.?\d*(?:[eE][+-]?\d+)?"),
    THOUSANDS: re.compile(GROUPED.format(",", r"\.")),
    COMMA: re.compile(GROUPED.format(r"\.", ",")),
}
ISO_DATE = r"\d{4}-\d\d-\d\d"
GUESSED = 5  # values that suggest a layout of dates
# Not NFKC, which would make 10² into 102.
MARKS = str.maketrans("\u2212\uff0d\uff0b\uff0c\uff0e", "--+,.")


def texts(column: pd.Series) -> Texts:
    if column.isna().any() or pd.api.types.infer_dtype(column) != "string":
        column = as_text(column.to_frame()).iloc[:, 0]
    return np.array([cell.strip() for cell in column.to_numpy(object)], object)


def kind_of(column: pd.Series, first: str = POINT) -> tuple[str, list[str]]:
    """How to read a column, and the values that will not read that way. A tie goes to `first`.

    For categories that hold many numbers or dates, those are the other values.
    """
    if isinstance(column.dtype, pd.CategoricalDtype):
        return CATEGORY, []
    if pd.api.types.is_numeric_dtype(column):
        return POINT, []
    known = np.array([cell for cell in texts(column) if cell.casefold() not in UNKNOWN], object)
    unread = {}
    for kind in chain(dict.fromkeys([first, POINT, THOUSANDS, COMMA, DATE]), _layouts(known)):
        unread[kind] = known[np.isnan(_numbers(known, kind))]
        if not len(unread[kind]):
            break
    kind = min(unread, key=lambda each: len(unread[each]))
    values = list(dict.fromkeys(unread[kind]))
    if len(unread[kind]) > (1 - READABLE) * len(known):
        return CATEGORY, values if len(values) < len(set(known)) - FEW_CODES else []
    return kind, values


def _layouts(cells: Texts) -> Iterator[str]:
    """Kinds of dates that the first values suggest. Where both fit, the day comes first."""
    with warnings.catch_warnings(action="ignore"):  # that a date cannot have its day first
        guesses = [
            guess_datetime_format(cell, dayfirst=first and not cell[:4].isdigit())
            for first, cell in product([True, False], cells[:GUESSED])
        ]
    for layout in dict.fromkeys(guesses):
        if layout and "%Y" in layout and "%d" in layout:
            yield f"{DATE} {layout}"


def _numbers(cells: Texts, kind: str) -> Floats:
    if kind.startswith(DATE):
        written, layout = pd.Series(cells, dtype=object), kind.removeprefix(DATE).strip()
        if not layout:
            written = written.where(written.str.match(ISO_DATE).astype(bool))
        dates = pd.to_datetime(written, format=layout or "ISO8601", errors="coerce", utc=True)
        return np.asarray((dates - pd.Timestamp("1970", tz="UTC")) / pd.Timedelta(days=1), float)
    places, distinct = pd.factorize(cells)
    return np.array([_number(cell, kind) for cell in distinct], float)[places]


def _number(cell: str, kind: str) -> float:
    bare = UNITS.sub("", cell).translate(MARKS)
    if bare.startswith("(") and bare.endswith(")"):  # an accountant's minus
        bare = f"-{bare[1:-1]}"
    elif bare.endswith("-") and bare[-2:-1].isdigit():  # and a ledger's
        bare = f"-{bare[:-1]}"
    plain = bare.replace(".", "").replace(",", ".") if kind == COMMA else bare.replace(",", "")
    try:
        return float(plain) if NUMBERS[kind].fullmatch(bare) else np.nan
    except ValueError:
        return np.nan


class Reader(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Takes the columns that `kinds` names, as numbers or categories. It learns nothing."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        self.kinds = kinds

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def transform(self, X: Any) -> pd.DataFrame:
        table = pd.DataFrame(X).rename(columns=str)
        if missing := [name for name in self.kinds if name not in table.columns]:
            raise InputError(f"The pipeline needs the column {listed(missing)}.")
        return pd.DataFrame({name: _read(table[name], kind) for name, kind in self.kinds.items()})

    def get_feature_names_out(self, input_features: Any = None) -> Texts:
        return np.array(list(self.kinds), object)


def _read(column: pd.Series, kind: str) -> pd.Series:
    if kind == CATEGORY:
        return pd.Series([unicodedata.normalize("NFKC", c) for c in texts(column)], dtype=object)
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.to_numpy(float, na_value=np.nan)
    else:
        numbers = _numbers(texts(column), kind)
    return pd.Series(np.where(np.abs(numbers) < LARGEST, numbers, np.nan))
