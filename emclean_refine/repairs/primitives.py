"""Functions from text to text. Each gives its GREL, as a method call, and evaluates in Python."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from emclean_refine.openrefine.operations import quote
from emclean_refine.repairs import regex

Which = Literal["first", "last", "all", "sorted"]
PICKS: dict[Which, str] = {
    "first": '.slice(0, 1).join("")',
    "last": '.reverse().slice(0, 1).join("")',
    "all": '.join(" ")',
    "sorted": '.uniques().sort().join(" ")',
}
# What OpenRefine trims. Python's own `strip` takes four control characters more.
SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
REPLACEMENT = re.compile(r"\$([1-9])|\\([\\$])|([^\\$])")
STRING = r'"(?:[^"\\]|\\.)*"'
REGEX = r"/(?:[^/\\]|\\.)+/"
# Java and Python disagree on when a sigma ends a word, so it is lowered first.
LOWER = '.replace("\u03a3", "\u03c3").toLowercase()'
CALL = re.compile(
    rf"""(?P<lower>{re.escape(LOWER)}) | \.trim\(\)
       | \.replace\((?P<old>{STRING}|{REGEX}),\ (?P<new>{STRING})\)
       | \.find\((?P<sought>{REGEX})\)(?P<pick>{"|".join(map(re.escape, PICKS.values()))})""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Trim:
    grel = ".trim()"

    def __call__(self, text: str) -> str:
        return text.strip(SPACES)


@dataclass(frozen=True)
class Lower:
    grel = LOWER

    def __call__(self, text: str) -> str:
        return text.replace("\u03a3", "\u03c3").lower()


@dataclass(frozen=True)
class Swap:
    """Replaces a text wherever it stands."""

    old: str
    new: str

    def __post_init__(self) -> None:
        if not self.old:
            raise ValueError("There is nothing to replace.")

    @property
    def grel(self) -> str:
        return f".replace({quote(self.old)}, {quote(self.new)})"

    def __call__(self, text: str) -> str:
        return text.replace(self.old, self.new)


@dataclass(frozen=True)
class Replace:
    """Replaces each match. `new` is written as in Java: `$1` is a group, and `\\$` a dollar."""

    pattern: str
    new: str = ""

    def __post_init__(self) -> None:
        groups = [int(part[1]) for part in REPLACEMENT.finditer(self.new) if part[1]]
        if REPLACEMENT.sub("", self.new) or not max(groups, default=0) <= self._regex.groups < 10:
            raise ValueError(f'"{self.new}" does not fit /{self.pattern}/.')

    @classmethod
    def by_text(cls, pattern: str, text: str) -> "Replace":
        return cls(pattern, re.sub(r"[\\$]", r"\\\g<0>", text))

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return regex.compiled(self.pattern)

    @cached_property
    def _template(self) -> str:
        return REPLACEMENT.sub(
            lambda part: rf"\g<{part[1]}>" if part[1] else part[0][-1].replace("\\", r"\\"),
            self.new,
        )

    @property
    def grel(self) -> str:
        return f".replace(/{self.pattern}/, {quote(self.new)})"

    def __call__(self, text: str) -> str:
        return self._regex.sub(self._template, text)


@dataclass(frozen=True)
class Find:
    """Keeps the first match, the last, all, or the distinct ones in order; else nothing."""

    pattern: str
    which: Which = "first"

    def __post_init__(self) -> None:
        if self._regex.groups:
            raise ValueError(f"/{self.pattern}/ captures, and only whole matches are kept.")

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return regex.compiled(self.pattern)

    @property
    def grel(self) -> str:
        return f".find(/{self.pattern}/){PICKS[self.which]}"

    def __call__(self, text: str) -> str:
        found = self._regex.findall(text)
        if self.which == "sorted":  # Java orders by UTF-16 units
            found = sorted(set(found), key=lambda each: each.encode("utf-16-be", "surrogatepass"))
        return " ".join({"first": found[:1], "last": found[-1:]}.get(self.which, found))


Primitive = Trim | Lower | Swap | Replace | Find
Chain = tuple[Primitive, ...]


def run(chain: Iterable[Primitive], text: str) -> str:
    for primitive in chain:
        text = primitive(text)
    return text


def unquote(string: str) -> str:
    return str(json.loads(string, strict=False))


def read(calls: str) -> Chain:
    """The primitives in a run of method calls. Raises ValueError for one that is unsafe.

    Anything else in the text is passed over, so compare the result's GREL with it.
    """
    picks = {grel: which for which, grel in PICKS.items()}
    chain: list[Primitive] = []
    for call in CALL.finditer(calls):
        if call["sought"]:
            chain.append(Find(call["sought"][1:-1], picks[call["pick"]]))
        elif old := call["old"]:
            new = unquote(call["new"])
            chain.append(Replace(old[1:-1], new) if old[0] == "/" else Swap(unquote(old), new))
        else:
            chain.append(Lower() if call["lower"] else Trim())
    return tuple(chain)
