"""Faults whose repair loses nothing, and so is made in place."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from emclean_refine.model.errors import listed
from emclean_refine.proposals import mojibake
from emclean_refine.proposals.subject import Candidate, Subject
from emclean_refine.repairs import regex
from emclean_refine.repairs.primitives import Chain, Replace, Swap, Trim

MOST = 40  # replacements in one expression
ENTITY = re.compile(r"&(?:amp;)*(?:#\d{2,6}|#[xX][0-9a-fA-F]{2,5}|[A-Za-z][A-Za-z0-9]{1,8});")
ODD_SPACE = r"[\u00A0\u1680\u2000-\u200A\u202F\u205F]"
# The joiners U+200C and U+200D are spelling in several scripts, and stay.
NO_WIDTH = r"[\u00AD\u200B\u2060\uFEFF]"
INVISIBLE: Chain = (Replace(NO_WIDTH), Replace(ODD_SPACE, " "))
SPACING: Chain = (Replace(" {2,}", " "), Trim())
PLACEHOLDER = re.compile(
    r"\s*(?:#?n/a|n\.a\.|null|nan|\(?(?:unknown|blank|missing|not (?:available|specified))\)?"
    r"|-+|\?+|\u2014)\s*",
    re.IGNORECASE,
)
LEAST_PLACEHOLDERS = 0.005  # of the rows: a lone "Unknown" may well be a title


def candidates(subject: Subject) -> Iterator[Candidate]:
    """In the order to make them: a garbled character or an entity may hide an odd space."""
    text = "\n".join(subject.counts)
    garbled = _swaps(mojibake.garbled(text))
    entities = _swaps({old: (_plain(old), n) for old, n in Counter(ENTITY.findall(text)).items()})
    shown = "\n".join([text, *(swap.new for swap in (*garbled, *entities))])
    invisible = sorted(set(regex.compiled(f"{NO_WIDTH}|{ODD_SPACE}").findall(shown)))
    least = max(2, LEAST_PLACEHOLDERS * subject.counts.total())
    blanks = [v for v, n in subject.counts.items() if n >= least and PLACEHOLDER.fullmatch(v)]
    spaced = any("  " in value or value != value.strip(" \t\r\n") for value in subject.counts)
    codes = ", ".join(f"U+{ord(character):04X}" for character in invisible)
    found: list[tuple[str, str, Chain]] = [
        ("mojibake", "Restore garbled characters", garbled),
        ("HTML entities", "Decode HTML entities", entities),
        ("invisible characters", f"Replace invisible {codes}", INVISIBLE if invisible else ()),
        (
            "placeholders for blank",
            f"Blank out {listed(blanks, 3)}",
            (Replace(regex.whole(regex.any_of(blanks))),) if blanks else (),
        ),
        ("stray spaces", "Remove stray spaces", SPACING if spaced else ()),
    ]
    for pattern, doing, chain in found:
        if chain:
            repair = subject.rewritten(f"{doing} in {subject.name}", chain)
            yield Candidate(repair, pattern, pattern, harmless=True)


def _swaps(found: dict[str, tuple[str, int]]) -> tuple[Swap, ...]:
    """The most frequent, with the longer first: "&amp;lt;" before "&amp;"."""
    mended = [old for old in sorted(found, key=lambda o: -found[o][1]) if found[old][0] != old]
    return tuple(Swap(old, found[old][0]) for old in sorted(mended[:MOST], key=len, reverse=True))


def _plain(entity: str) -> str:
    plain = html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", entity))
    return plain if len(plain) == 1 and plain != "\ufffd" else entity
