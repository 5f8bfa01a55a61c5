"""Blank cells whose value stands in another column of the same row."""

import re
from collections import Counter
from collections.abc import Iterator

from emclean_refine.model.job import Side
from emclean_refine.proposals.catalogue import CODE
from emclean_refine.proposals.subject import Candidate, Subject
from emclean_refine.repairs import regex
from emclean_refine.repairs.primitives import Find, Replace, Which
from emclean_refine.repairs.repair import Repair
from emclean_refine.repairs.rule import Rule

PATTERN = "values in the wrong column"
LEAST_BLANK = 0.02  # of a column's rows
LEAST_FOUND = 0.15  # of its blanks
COVERED = 0.5  # of a column's values, by a pattern that stands for them
KNOWN, KNOWN_LENGTH, SHAPES = 400, 15_000, 4  # values, their characters, and shapes in a pattern
QUANTITY = regex.whole(
    r"\d+[.\-\/][\d\-\/A-Za-z]{1,8}"
)  # a price or a date, though it looks like a code
TRIED = 200  # blank rows in which a host is looked for


def candidates(subjects: list[Subject]) -> Iterator[Candidate]:
    likeliest: dict[str, list[tuple[Subject, Repair, str]]] = {}
    for subject in subjects:
        if any((cells == "").mean() >= LEAST_BLANK for cells in subject.cells):
            for at, (host, repair, pattern) in enumerate(_fills(subject, subjects)):
                yield Candidate(repair, "fill", None if at else PATTERN)
                if not at:
                    likeliest.setdefault(host.name, []).append((host, repair, pattern))
    for found in likeliest.values():
        if len(found) > 1:
            yield from _together(found)


def _together(found: list[tuple[Subject, Repair, str]]) -> Iterator[Candidate]:
    """Where one column took in several others: all the fills at once, and that column alone."""
    host = found[0][0]
    names = ", ".join(repair.attribute.name for _, repair, _ in found)
    rules = tuple(rule for _, repair, _ in found for rule in repair.rules)
    yield Candidate(Repair(f"Fill blank {names} from {host.name}", host.attribute, rules), "fills")
    chain = tuple(Replace(rf" {pattern}\z") for *_, pattern in reversed(found))
    doing = f"Drop {names} from the end of {host.name}"
    for repair in host.derived(doing, f"{host.name} alone", chain):
        yield Candidate(repair, "alone")


def _fills(subject: Subject, subjects: list[Subject]) -> Iterator[tuple[Subject, Repair, str]]:
    hosts = [other for other in subjects if other.words > subject.words or other.words > 3]
    hosts = [
        host for host in hosts if host is not subject and len(host.places) == len(subject.places)
    ]
    for what, pattern in _patterns(subject) if hosts else ():
        sought = regex.word(pattern)
        shares = [_found(subject, host, sought) for host in hosts]
        if max(shares) < LEAST_FOUND:
            continue
        host = hosts[shares.index(max(shares))]
        ends: tuple[Which, ...] = ("last", "first")
        for which in ends:
            rules: tuple[tuple[Side, Rule], ...] = tuple(
                (side, Rule(column, (Find(sought, which),), (source,)))
                for (side, column), (_, source) in zip(subject.places, host.places, strict=True)
            )
            description = f"Fill blank {subject.name} with the {which} {what} in {host.name}"
            yield host, Repair(description, subject.attribute, rules), pattern


def _found(subject: Subject, host: Subject, pattern: str) -> float:
    texts = []
    for own, other in zip(subject.cells, host.cells, strict=True):
        blank = other[own == ""]
        texts += blank[:: len(blank) // TRIED + 1].tolist()
    return sum(map(bool, map(regex.compiled(pattern).search, texts))) / max(len(texts), 1)


def _patterns(subject: Subject) -> Iterator[tuple[str, str]]:
    """What the column's own values look like, the most exact description first."""
    total = subject.counts.total()
    shapes = Counter(_shape(value) for value in subject.sample if re.search("[0-9]", value))
    usual = [
        (shape, n) for shape, n in shapes.most_common(SHAPES) if n > 0.03 * len(subject.sample)
    ]
    known, length = {}, 0
    for value, count in subject.counts.most_common(KNOWN):
        length += len(value)
        if count > 1 and len(value.strip()) > 1 and length < KNOWN_LENGTH:
            # A spreadsheet may have made 1998 into 1998.0.
            known[re.sub(r"^(\d{4})\.0$", r"\1", value.strip())] = count
    covered = sum(known.values()) / max(total, 1)
    shaped = sum(n for _, n in usual) > COVERED * len(subject.sample)
    if covered > (0.9 if shaped else COVERED):
        yield "known value", regex.any_of(known)
    if subject.share(regex.whole(CODE)) > COVERED > subject.share(QUANTITY):
        yield "code", CODE
    elif shaped:
        longest = sorted((shape for shape, _ in usual), key=len, reverse=True)
        yield "value of its form", f"(?:{'|'.join(longest)})"


def _shape(value: str) -> str:
    """The shape of "May 5, 2014" is letters, a space, digits, a comma, a space and digits."""
    return "".join(
        r"\d+" if digits else "[A-Za-z]+" if letters else regex.literal(other)
        for digits, letters, other in re.findall(r"([0-9]+)|([A-Za-z]+)|(.)", value, re.DOTALL)
    )
