"""Which of a file's first rows names the columns."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from emclean_refine.model.errors import InputError, listed

Row = list[str]

PROBED_ROWS = 200
DEEPEST = 30  # rows of titles and notes above a header
DIGIT = re.compile(r"\d")
LETTER = re.compile(r"[^\W\d_]")


def filled(row: Sequence[str]) -> bool:
    return any(map(str.strip, row))


def position(rows: Sequence[Row]) -> int:
    """The first filled row, unless a fuller one below is plainly the header."""
    places = [at for at, row in enumerate(rows) if filled(row)]
    found, fullest = (places or [0])[0], 0
    for number, at in enumerate(places[:DEEPEST]):
        count = len(_words(rows[at]))
        if 0 < fullest < count:
            above = [rows[place] for place in places[:number]]
            below = [rows[place] for place in places[number + 1 :]]
            if _heads(rows[at], above, below, apart=not filled(rows[at - 1])):
                found = at
        fullest = max(fullest, count)
    return found


def _words(row: Row) -> list[str]:
    return [cell for cell in row if cell.strip()]


def _heads(row: Row, above: list[Row], below: list[Row], *, apart: bool) -> bool:
    """Whether a row that is fuller than all above it is a header, and not the first record."""
    words = _words(row)
    if 2 * sum(len(other) == len(row) for other in below) <= len(below):
        return False
    if all(other[0].startswith("#") for other in above) and len(_words(above[0])) == 1:
        return True
    # "Smith, John, Jr" under the header "name" is prose with commas, not a row of names.
    prose = any(cell.startswith(" ") for cell in words) and len(above[-1]) < len(row)
    titled = all(len(_words(other)) == 1 for other in above) and len(words) > 2 and not prose
    return titled or (apart and all(map(LETTER.search, words))) or _over_numbers(row, below)


def _over_numbers(row: Row, below: list[Row]) -> bool:
    """Whether a row of words alone stands over a column with digits in every value."""
    if DIGIT.search("".join(row)):
        return False
    columns = ([other[at] for other in below if other[at:]] for at, c in enumerate(row) if c)
    return any(len(cells) > 1 and all(map(DIGIT.search, cells)) for cells in map(_words, columns))


def names(cells: Row, name: str) -> list[str]:
    header = [cell.strip() or f"Column {at}" for at, cell in enumerate(cells, 1)]
    require_distinct(header, name)
    return header


def require_distinct(header: Iterable[str], name: str) -> None:
    if repeated := [column for column, count in Counter(header).items() if count > 1]:
        raise InputError(
            f"{name} has more than one column named {listed(repeated)}. Give each its own name."
        )
