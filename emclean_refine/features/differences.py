"""Where two texts differ, for showing them to a person."""

import re
from difflib import SequenceMatcher

from emclean_refine.model.job import Json

LONGEST = 300  # characters of a value to show
PIECE = re.compile(r"\w+|\W")


def differences(left: str, right: str) -> tuple[list[Json], list[Json]]:
    """Both texts in pieces, each piece marked where the other text lacks it."""
    first, second = (
        PIECE.findall(text if len(text) <= LONGEST else f"{text[:LONGEST]}…")
        for text in (left, right)
    )
    marked: tuple[list[Json], list[Json]] = ([], [])
    comparison = SequenceMatcher(None, first, second, autojunk=False)
    for tag, a, b, c, d in comparison.get_opcodes():
        for pieces, part in zip(marked, (first[a:b], second[c:d]), strict=True):
            if part:
                pieces.append({"text": "".join(part), "differs": tag != "equal"})
    return marked
