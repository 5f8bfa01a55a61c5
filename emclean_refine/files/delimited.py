"""CSV, TSV and their kin, as people and programs save them."""

import csv
import io
import re
from itertools import islice

import pandas as pd

from emclean_refine.files import grid, header, limits
from emclean_refine.files.header import Row
from emclean_refine.model.errors import InputError

SEPARATORS = ",\t;|"
PROBED_BYTES = 1_000_000
# Excel's line that names the separator, and Magellan's lines of `#key=id` and the like.
PREAMBLE = re.compile(
    rb'(?:"?sep=(?P<separator>[^\r\n])"?[,;\t]*(?:\r\n?|\n)|#\w+=[^\r\n]*(?:\r\n?|\n))*', re.I
)

csv.field_size_limit(limits.CHARACTERS)


def parse(content: bytes, name: str, separator: str | None) -> pd.DataFrame:
    """The table in UTF-8 `content`."""
    height = max(content.count(b"\n"), content.count(b"\r"))
    limits.require(name, rows=height)
    preamble = PREAMBLE.match(content)
    assert preamble  # it may be empty
    probe = content[preamble.end() : preamble.end() + PROBED_BYTES].decode(errors="ignore")
    separator = separator or (preamble["separator"] or b"").decode() or _separator(probe)
    stream = io.BytesIO(content)
    stream.seek(preamble.end())
    rows = csv.reader(
        io.TextIOWrapper(stream, "utf-8", newline=""),
        delimiter=separator,
        skipinitialspace=_spaced(_table(probe, separator), separator),
        strict=True,
    )
    skipped = len(preamble[0].splitlines())

    def place() -> str:
        return f"line {rows.line_num + skipped}"

    try:
        return grid.tabulate(rows, name, height, place)
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a cell is over the limit of {limits.CHARACTERS:,} characters"
        elif "end of data" in str(error):
            cause = "the file ends inside a quoted cell"
        else:
            cause = "a quoted cell goes on after its closing quotation mark"
        raise InputError(f"{name}, {place()}: {cause}. Look for a stray quotation mark.") from error


def _table(probe: str, separator: str) -> list[Row]:
    """The header and the first filled rows, as this separator would cut them."""
    rows = csv.reader(io.StringIO(probe.lstrip("\r\n"), newline=""), delimiter=separator)
    top = list(islice(rows, header.PROBED_ROWS))
    return list(filter(header.filled, top[header.position(top) :])) or top or [[]]


def _separator(probe: str) -> str:
    """The separator that splits the header and cuts the most rows to the header's width."""

    def fit(separator: str) -> tuple[bool, bool, int, int]:
        rows = _table(probe, separator)
        widths = [len(row) for row in rows]
        # A table under what may be a title is refused, rather than read as one column.
        titled = widths[0] == 1 and len(set(widths[1:])) == 1 and widths[1] > 1
        titled = titled and not rows[1][1].startswith(" ")
        return widths[0] > 1, titled, widths.count(widths[0]), widths[0]

    return max(SEPARATORS, key=fit)


def _spaced(rows: list[Row], separator: str) -> bool:
    """Whether a space follows every separator, so that it is no part of the cell."""
    # Until the space is skipped, a quoted cell falls apart; only its first piece can be judged.
    firsts = [*rows[0][1:], *(cell for row in rows[1:] for cell in row[1:2] if cell)]
    return separator != " " and bool(firsts) and all(cell.startswith(" ") for cell in firsts)
