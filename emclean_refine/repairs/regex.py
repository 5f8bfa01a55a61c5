"""The regular expressions that mean the same to Java, and so to OpenRefine, as to Python.

Left out are `.`, `$` and `\\b`, which the two read differently; matches that may be empty;
repeated groups; and captures that backtracking could leave behind.
"""

import re
from collections.abc import Iterable

SPECIAL = frozenset("\\/.^$*+?()[]{}|")
ESCAPE = r"\\(?:[!-/:-@\[-`{-~]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})"
MEMBER = rf"(?:{ESCAPE}|[^\\/\[\]&|~^-])"
CLASS = rf"\[\^?(?:\\[dswS]|{MEMBER}(?:-{MEMBER})?)+\]"
ATOM = rf"{CLASS}|{ESCAPE}|\\[dswDSW]|[^\\/.^$*+?()\[\]{{}}|]"
TOKEN = re.compile(
    rf"(?P<edge>\^|\\z|\(\?<[=!]{CLASS}\))"
    rf"|(?P<atom>{ATOM})(?:(?P<optional>[?*]|\{{0,\d+\}})|\+|\{{[1-9]\d*(?:,\d*)?\}})?"
    r"|\(\?[:=!]|\)\?|[()|]"
)
# In an outline, "a" takes at least one character and "o" may take none.
INNERMOST = re.compile(r"\(\?([:=!])([ao|]*)\)(\??)")
IGNORE_CASE = "(?i)"
WORD_START, WORD_END = r"(?<![^\s])", r"(?!\S)"


def compiled(pattern: str) -> re.Pattern[str]:
    """Raises ValueError for a pattern that Java might read otherwise."""
    body = pattern.removeprefix(IGNORE_CASE)
    tokens = list(TOKEN.finditer(body))
    outline = "".join(
        "o" if token["edge"] or token["optional"] else "a" if token["atom"] else token[0]
        for token in tokens
    )
    while (shorter := INNERMOST.sub(_group, outline)) != outline:
        outline = shorter
    if "|" not in re.sub(r"\([ao|]*\)", "", outline):
        outline = re.sub(r"\(([ao|]*)\)", lambda found: _width(found[1]), outline)
    whole = sum(len(token[0]) for token in tokens) == len(body)
    if not (whole and set(outline) <= set("ao|") and _width(outline) == "a"):
        raise ValueError(f"Java and Python may differ on /{pattern}/.")
    source = "".join(r"\Z" if token[0] == r"\z" else token[0] for token in tokens)
    try:
        return re.compile(source, re.ASCII | (re.NOFLAG if body == pattern else re.IGNORECASE))
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"/{pattern}/ is no regular expression.") from error


def _width(outline: str) -> str:
    return "a" if all("a" in branch for branch in outline.split("|")) else "o"


def _group(found: re.Match[str]) -> str:
    if found[3] and (found[1] != ":" or _width(found[2]) == "o"):
        return "!"
    return _width(found[2]) if found[1] == ":" and not found[3] else "o"


def literal(text: str) -> str:
    """The pattern for just this text. A character that cannot be seen is spelt out."""
    return "".join(
        f"\\{c}" if c in SPECIAL else c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04X}"
        for c in text
    )


def any_of(texts: Iterable[str]) -> str:
    """The longest of the texts that fits."""
    return f"(?:{'|'.join(map(literal, sorted(set(texts), key=lambda t: (-len(t), t))))})"


def word(pattern: str) -> str:
    """The pattern between spaces, or at either end."""
    return f"{WORD_START}{pattern}{WORD_END}"


def whole(pattern: str) -> str:
    return rf"^{pattern}\z"
