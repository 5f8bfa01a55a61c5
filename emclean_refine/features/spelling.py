"""One spelling for a number or a date, however it was written. Cells keep their own."""

import re
from collections.abc import Sequence

import numpy as np

from emclean_refine.model.tables import Floats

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


def respell(texts: Sequence[str]) -> list[str]:
    """The folded values of one column, with dates as YYYYMMDD and numbers as 1234.5.

    The column as a whole decides between day and month, and between a point and a comma.
    """
    short = {
        at: text for at, text in enumerate(texts) if len(text) <= LONGEST and not text.isalnum()
    }
    dates = {at: found for at, text in short.items() if (found := DATE.fullmatch(text))}
    amounts = {at: found for at, text in short.items() if (found := AMOUNT.fullmatch(text))}
    respelt = list(texts)
    votes = {
        mark: sum(
            found[2].count(mark) == 1 and bool(sign.search(found[2])) for found in amounts.values()
        )
        for mark, sign in DECIMAL.items()
    }
    marks = str.maketrans(".,' " if votes[","] > votes["."] else ",.' ", ",.,,")
    for at, found in amounts.items():
        if GROUPED.fullmatch(number := found[2].translate(marks)):
            number = number.replace(",", "")
            respelt[at] = found[1] + (number.rstrip("0").rstrip(".") if "." in number else number)
            respelt[at] += found[3]
    day_first = _day_first(list(dates.values()))
    for at, found in dates.items():
        respelt[at] = _date(found[1], found[2], found[3], day_first) or respelt[at]
    return respelt


def _day_first(dates: list[re.Match[str]]) -> bool:
    numeric = [d for d in dates if d[1].isdecimal() and d[2].isdecimal() and len(d[1]) < 3]
    lead = sum((int(d[1]) > 12) - (int(d[2]) > 12) for d in numeric)
    return lead > 0 if lead else any("." in d[0] for d in numeric)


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
        if text.isdecimal():
            return float(text), np.nan
        if (found := AMOUNT.fullmatch(text)) and GROUPED.fullmatch(found[2]):
            unit = UNITS.get(found[3].strip(" .").removesuffix("s"), np.nan)
            return float(found[2].replace(",", "")), unit
        if found := CLOCK.fullmatch(text):
            return 3600 * int(found[1] or 0) + 60 * int(found[2]) + int(found[3]), np.nan
    return np.nan, np.nan
