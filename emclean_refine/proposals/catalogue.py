"""Stock repairs that keep a part of a value, and so write a new column.

Each is tried only on a column of its kind: no year is ever drawn from a price.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from emclean_refine.features.spelling import MONTHS
from emclean_refine.proposals.subject import Candidate, Subject
from emclean_refine.proposals.tidying import SPACING
from emclean_refine.repairs import regex
from emclean_refine.repairs.primitives import Chain, Find, Lower, Replace, Trim
from emclean_refine.repairs.repair import frames

SOME, MANY = 0.02, 0.4  # shares of a column's values
SHORT = 3  # words
SQUARE, ROUND = r"\[[^\[\]]*\]", r"\([^()]*\)"
TAIL = r" [\-\u2013\u2014\|] [\s\S]*"
PUNCTUATION = r"[!-\/:-@\[-`{-\~\u2010-\u2027]+"
NUMBER = r"\d+(?:\.\d+)?"
AMOUNT = regex.whole(r"(?:[A-Za-z]{2,3}\.? )?[^\dA-Za-z]{0,3}\d[\d,.]*[^\d]{0,12}")
PHONE = regex.whole(r"[+(]{0,2}\d[\d ().\/\-]{7,18}\d")
DATE = regex.whole(r"(?:\d{1,4}|[A-Za-z]{3,9})[\-\/., ]+(?:\d{1,2}|[A-Za-z]{3,9})[\-\/., ]+\d{2,4}")
# Five or more characters with a digit among them, but no quantity such as "500gb" or "12-pack".
CODE = regex.word(
    r"(?!\d{1,4}(?:\.\d+)?-?[A-Za-z]{0,6}(?!\S))(?=\S*\d)[A-Za-z\d][A-Za-z\d\-\/#.]{3,}[A-Za-z\d]"
)
PLAIN: Chain = (Lower(), Replace(PUNCTUATION, " "), *SPACING)
SQUASHED: Chain = (Lower(), Replace(PUNCTUATION), Replace(r"\s+"))
CODES: Chain = (Find(CODE, "all"), Lower(), Replace(PUNCTUATION), Find(r"[^\s0]\S*", "sorted"))


def _dates(day_first: bool) -> Chain:
    months = {number: name for name, number in MONTHS.items() if len(name) == 3}
    return (
        Lower(),
        Replace(r"[\-\/., ]+", " "),
        Trim(),
        Replace(r"(?<![\d])(\d)(?!\d)", "0$1"),
        Replace(regex.whole(r"(\d\d) (\d\d) (\d+)"), "$3 $2 $1" if day_first else "$3 $1 $2"),
        Replace(regex.whole(r"([a-z]+) (\d\d) (\d+)"), "$3 $1 $2 "),
        Replace(regex.whole(r"(\d\d) ([a-z]+) (\d+)"), "$3 $2 $1"),
        *(Replace(f" {name}[a-z]* ", f" {number:02} ") for number, name in months.items()),
        Replace(r"^([0-3]\d) ", "20$1 "),
        Replace(r"^(\d\d) ", "19$1 "),
        Trim(),
        Replace(" ", "-"),
    )


def _is_date(subject: Subject, day_first: bool) -> bool:
    return subject.share(DATE) > MANY and day_first == (
        subject.share(r"^(?:1[3-9]|[23]\d)[\-\/.]\d\d?[\-\/.]") > 0
    )


def _is_text(subject: Subject) -> bool:
    return max(map(subject.share, (AMOUNT, PHONE, DATE))) < MANY


def _has(pattern: str, share: float = SOME) -> Callable[[Subject], bool]:
    return lambda subject: subject.share(pattern) > share and _is_text(subject)


def _is_prose_with(pattern: str) -> Callable[[Subject], bool]:
    return lambda subject: subject.words > SHORT and _has(pattern, 0.1)(subject)


@dataclass(frozen=True)
class Entry:
    family: str
    description: str  # {} is the attribute
    suffix: str  # of the new column's name
    chain: Chain
    fits: Callable[[Subject], bool]
    pattern: str | None = None


ENTRIES = (
    Entry(
        "remarks",
        "Drop remarks in square brackets from {}",
        "without notes",
        (Replace(f"^{SQUARE} *| *{SQUARE}"),),
        _has(SQUARE),
        "remarks in square brackets",
    ),
    Entry(
        "remarks",
        "Drop remarks in parentheses from {}",
        "without parentheses",
        (Replace(f"^{ROUND} *| *{ROUND}"),),
        _has(ROUND),
        "remarks in parentheses",
    ),
    Entry(
        "remarks",
        "Drop remarks, case and punctuation from {}",
        "core",
        (Replace(f"{SQUARE}|{ROUND}|{TAIL}"), *PLAIN),
        _has(f"{SQUARE}|{ROUND}|{TAIL}"),
    ),
    Entry("plain", "Drop case and punctuation from {}", "plain", PLAIN, _is_text),
    Entry(
        "plain",
        "Drop case, spaces and punctuation from {}",
        "compact",
        SQUASHED,
        lambda subject: subject.words <= SHORT and _is_text(subject),
    ),
    Entry(
        "plain",
        "Sort the words of {}",
        "sorted",
        (*PLAIN, Find(r"\S+", "sorted")),
        _has(",", 0.1),
    ),
    Entry(
        "format",
        "Keep the number in {}, without its unit",
        "number",
        (Replace(r",(?=\d{3}(?!\d))"), Find(r"-?\d+(?:[.,]\d+)?")),
        lambda subject: subject.share(AMOUNT) > MANY and subject.share(r"[^\d.\-]") > SOME,
        "units and signs around numbers",
    ),
    Entry(
        "format",
        "Keep the last ten digits of {}",
        "digits",
        (Replace(r"\D+"), Find(r"\d{1,10}\z")),
        lambda s: s.share(PHONE) > MANY > max(s.share(DATE), s.share(regex.whole(NUMBER)) / 2),
        "phone formats",
    ),
    *(
        Entry(
            "format",
            f"Write {{}} as year-month-day, reading 01/02 as {meaning}",
            "ISO",
            _dates(day_first),
            lambda subject, day_first=day_first: _is_date(subject, day_first),  # type: ignore[misc]
            "date formats",
        )
        for day_first, meaning in ((False, "January 2"), (True, "1 February"))
    ),
    Entry(
        "codes",
        "Pick the model numbers and other codes out of {}",
        "codes",
        CODES,
        _is_prose_with(CODE),
    ),
    Entry(
        "numbers",
        "Pick the numbers out of {}",
        "numbers",
        (Find(NUMBER, "sorted"),),
        _is_prose_with(NUMBER),
    ),
)


def candidates(subject: Subject) -> Iterator[Candidate]:
    for entry in ENTRIES:
        if entry.fits(subject):
            description = entry.description.format(subject.name)
            for repair in subject.derived(
                description, f"{subject.name} {entry.suffix}", entry.chain
            ):
                yield Candidate(repair, entry.family, entry.pattern)


def gathered(subjects: list[Subject]) -> Iterator[Candidate]:
    """Repairs that read several attributes, for values that stand now in one and now in another."""
    host = max(subjects, key=lambda subject: subject.words)
    chosen = [s for s in subjects if s is host or s.share("^https?:") < MANY]
    coded = [s for s in chosen if s.share(CODE) > 0.1 and s.share(regex.whole(NUMBER)) < MANY]
    for doing, name, parts, chain in (
        ("Gather the words of", "all words", chosen, (*PLAIN, Find(r"\S+", "sorted"))),
        ("Gather the numbers in", "all numbers", chosen, (Find(NUMBER, "sorted"),)),
        ("Gather the codes in", "all codes", coded, CODES),
        ("Gather the long numbers in", "long numbers", coded, (Find(r"[1-9]\d{2,}", "sorted"),)),
    ):
        if len(parts) > 1:
            sources = {
                side: [part.attribute.column(side) for part in parts]
                for side in frames(host.tables)
            }
            description = f"{doing} {', '.join(part.name for part in parts)}"
            for repair in host.derived(description, name, chain, sources):
                yield Candidate(repair, name)
