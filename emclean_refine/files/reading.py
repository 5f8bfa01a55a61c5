"""The one reader of delimited text files."""

import csv
import hashlib
import io
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer
import pandas as pd

from emclean_refine.model.errors import InputError, listed

SEPARATORS = ",\t;|"
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
LONGEST_CELL = 10_000_000
PROBED_ROWS = 200

csv.field_size_limit(LONGEST_CELL)


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is not given is worked out from its content."""

    encoding: str | None = None
    separator: str | None = None


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def digest(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()


def read(path: Path, reading: Reading) -> pd.DataFrame:
    return parse(read_bytes(path), str(path), reading)


def parse(content: bytes, name: str, reading: Reading) -> pd.DataFrame:
    """Every cell as the text that it is. Rows with nothing in them are left out."""
    text = _decode(content, name, reading.encoding)
    lines = csv.reader(
        io.StringIO(text, newline=""), delimiter=reading.separator or _separator(text), strict=True
    )
    rows: list[list[str]] = []
    try:
        for row in filter(_filled, lines):
            width = len(rows[0]) if rows else len(row)
            if len(row) != width:
                if _filled(row[width:]):
                    raise InputError(
                        f"{name}, line {lines.line_num}: {len(row)} cells under a header of "
                        f"{width}. The header must be the first row, and cells that hold the "
                        "separator must be quoted. If the separator is wrong, pass --separator."
                    )
                row = (row + [""] * width)[:width]
            rows.append(row)
    except csv.Error as error:
        raise InputError(
            f"{name}, line {lines.line_num}: {error}. Look for a stray quotation mark."
        ) from error
    if not rows:
        raise InputError(f"{name} is empty.")
    table = pd.DataFrame(rows[1:], columns=_header(rows[0], name), dtype=object)
    # Spreadsheets export trailing columns that have neither a name nor a value.
    named = [bool(cell.strip()) or table.iloc[:, at].any() for at, cell in enumerate(rows[0])]
    return table.loc[:, named]


def _decode(content: bytes, name: str, encoding: str | None) -> str:
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise InputError(f"Cannot read {name} as {encoding}: {error}.") from error
    # Messy data is our trade, so no amount of mess may disqualify an encoding.
    best = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=100).best()
    if best is None or "\0" in str(best):
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as CSV, or name its encoding with --encoding."
        )
    return str(best)


def _filled(row: list[str]) -> bool:
    return bool("".join(row).strip())


def _separator(text: str) -> str:
    """The separator that splits the header and cuts the most rows to the header's width."""

    def fit(separator: str) -> tuple[bool, int, int]:
        rows = csv.reader(io.StringIO(text[: LONGEST_CELL // 10], newline=""), delimiter=separator)
        widths = [len(row) for row in islice(filter(_filled, rows), PROBED_ROWS)] or [0]
        return widths[0] > 1, widths.count(widths[0]), widths[0]

    return max(SEPARATORS, key=fit)


def _header(cells: list[str], name: str) -> list[str]:
    header = [cell.strip() or f"Column {at}" for at, cell in enumerate(cells, 1)]
    if repeated := [column for column, count in Counter(header).items() if count > 1]:
        raise InputError(f"{name} has more than one column named {listed(repeated)}.")
    return header
