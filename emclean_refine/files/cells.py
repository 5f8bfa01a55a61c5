"""Typed values as the text that a person would write, whatever format they came in."""

import datetime
import json
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from emclean_refine.model.tables import Texts

DIGITS = 15  # what a spreadsheet shows; further digits are the noise of binary fractions


def text(value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, list | tuple | dict | np.ndarray):
        return json.dumps(value, ensure_ascii=False, default=_plain) if len(value) else ""
    if pd.isna(value) is True:
        return ""
    match value:
        case bool() | np.bool_():
            return str(value).lower()
        case float() | np.floating():
            if value.is_integer() and abs(float(value)) <= 2**53:
                return str(int(value))
            return np.format_float_positional(value, DIGITS, fractional=False, trim="-")
        case Decimal():
            return f"{value:f}"
        case datetime.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case datetime.timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds()), 6), 60)
            sign = "-" if value.total_seconds() < 0 else ""
            fraction = f"{seconds:09.6f}".rstrip("0").rstrip(".")
            return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{fraction}"
        case bytes():
            return value.decode(errors="backslashreplace")
    return str(value)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else text(value)


def texts(column: "pd.Series[Any]") -> Texts:
    """A column's text. Where the column has one type, equal values share one string."""
    # Among objects, 1 equals True and lists have no hash; and pandas cuts text at a NUL.
    if column.dtype.kind in "OU":
        return np.fromiter(map(text, column.to_numpy(object)), object, len(column))
    codes, distinct = pd.factorize(column)
    written: Texts = np.array([*map(text, distinct.array), ""], object)
    return written[codes]


def frame(header: list[str], columns: list[Texts]) -> pd.DataFrame:
    """Columns of text as a table, without a copy and without pandas' own string type."""
    series = (pd.Series(column, dtype=object, copy=False) for column in columns)
    table = pd.DataFrame(dict(enumerate(series)), copy=False)
    table.columns = pd.Index(header, dtype=object)
    return table
