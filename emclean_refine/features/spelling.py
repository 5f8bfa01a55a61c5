"""One spelling for a number or a date, however it was written. Cells keep their own."""

import re
from collections.abc import Sequence

import numpy as np

from emclean_refine.model.tables import Floats, Integers

LONGEST = 40  # characters of a cell that is one number or one date
MONTHS = {
    name[:length]: number
    for number, name in enumerate(
        "january february march april may june july august september october november december".split(),  # noqa: E501, SIM905
        1,
    )
    for length in (3, 4, 9)
}
DATE = re.compile(
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+"
    r"(\d{1,4})(?:[t ]0?0:00(?::00(?:\.0+)?)?z?)?"
)
CENTURY_TURN = 40  # two-digit years under this are 20xx
AMOUNT = re.compile(r"([^\d.,-]{0,4})(-?\d(?:[\d.,]|[ '](?=\d{3}\b))*)(\D{0,12})")
DECIMAL = {mark: re.compile(rf"\{mark}(\d{{1,2}}|\d{{4,}})$|^-?0\{mark}") for mark in ".,"}
GROUPED = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?|-?\d+(\.\d+)?")
CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):(\d\d)")
# In grams, millimetres, millilitres and megabytes.
UNITS = {
    name: size
    for names, size in {
        "g gram mm millimeter millimetre ml mb": 1,
        "cm centimeter centimetre cl": 10,
        "kg kilogram m meter metre l liter litre gb": 1000,
        "km tb": 1e6,
        "oz ounce": 28.3495,
        "lb pound": 453.592,
        'in inch inche "': 25.4,
        "ft foot feet '": 304.8,
        "mi mile": 1_609_344,
    }.items()
    for name in names.split()
}


class Spellings:
    """The dates and numbers among the folded values of a column, which occur `counts` times.

    The column as a whole decides between day and month, and between a point and a comma. Its
    `votes` on that are the sum of those of its parts.
    """

    def __init__(self, texts: Sequence[str], counts: Sequence[int]) -> None:
        self._texts = texts
        short = {
            at: text for at, text in enumerate(texts) if len(text) <= LONGEST and not text.isalnum()
        }
        self._dates = {at: found for at, text in short.items() if (found := DATE.fullmatch(text))}
        self._amounts = {
            at: found for at, text in short.items() if (found := AMOUNT.fullmatch(text))
        }
        comma = day = dotted = 0
        for at, found in self._amounts.items():
            comma += counts[at] * (_decimal(found[2], ",") - _decimal(found[2], "."))
        for at, found in self._dates.items():
            if found[1].isdecimal() and found[2].isdecimal() and len(found[1]) < 3:
                day += counts[at] * ((int(found[1]) > 12) - (int(found[2]) > 12))
                dotted += counts[at] * ("." in found[0])
        self.votes: Integers = np.array([comma, day, dotted])

    def respelt(self, votes: Integers) -> list[str]:
        """With dates as YYYYMMDD and numbers as 1234.5."""
        comma, day, dotted = votes.tolist()
        respelt, marks = list(self._texts), str.maketrans(".,' " if comma > 0 else ",.' ", ",.,,")
        for at, found in self._amounts.items():
            if GROUPED.fullmatch(number := found[2].translate(marks)):
                number = number.replace(",", "")
                number = number.rstrip("0").rstrip(".") if "." in number else number
                respelt[at] = found[1] + number + found[3]
        for at, found in self._dates.items():
            respelt[at] = _date(found[1], found[2], found[3], (day or dotted) > 0) or respelt[at]
        return respelt


def respell(texts: Sequence[str]) -> list[str]:
    spellings = Spellings(texts, [1] * len(texts))
    return spellings.respelt(spellings.votes)


def _decimal(number: str, mark: str) -> bool:
    return number.count(mark) == 1 and bool(DECIMAL[mark].search(number))


def _date(first: str, second: str, third: str, day_first: bool) -> str | None:
    if len(first) == 4 and first.isdecimal():
        year, month, day = first, second, third
    elif second in MONTHS or (day_first and first not in MONTHS):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    number = int(month) if month.isdecimal() else MONTHS.get(month, 0)
    if not (day.isdecimal() and 0 < int(day) < 32 and 0 < number < 13 and len(year) in (2, 4)):
        return None
    century = "" if len(year) == 4 else "20" if int(year) < CENTURY_TURN else "19"
    return f"{century}{year}{number:02}{int(day):02}"


def quantities(texts: Sequence[str]) -> Floats:
    """For each respelt value, its number and the size of its unit; NaN for what it lacks."""
    return np.array([_quantity(text) for text in texts], float).reshape(-1, 2)


def _quantity(text: str) -> tuple[float, float]:
    if len(text) <= LONGEST:
        if (found := AMOUNT.fullmatch(text)) and GROUPED.fullmatch(found[2]):
            unit = UNITS.get(found[3].strip(" .").removesuffix("s"), np.nan)
            return float(found[2].replace(",", "")), unit
        if found := CLOCK.fullmatch(text):
            return 3600 * int(found[1] or 0) + 60 * int(found[2]) + int(found[3]), np.nan
    return np.nan, np.nan
