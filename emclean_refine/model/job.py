"""What a job stores. This module imports nothing heavy, so that `status` starts at once."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from emclean_refine.model.linking import WRITTEN, Policy, Relation

Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = "left", "right"
Json = dict[str, Any]
# Text, a number, a truth value, None, or OpenRefine's own JSON for a date or an error.
Cell = str | float | bool | Json | None

DEFAULT_ENGINE = "builtin"
DEFAULT_STRATEGY = "gain"
DEFAULT_URL = "http://127.0.0.1:3333"


def other(side: Side) -> Side:
    return "right" if side == "left" else "left"


def cell_text(cell: Cell) -> str:
    """A cell as the grid shows it. An error counts as blank."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, dict):
        return str(cell.get("v", ""))
    return "" if cell is None else str(cell).lower()


@dataclass(frozen=True)
class Attribute:
    """A left column paired with a right column."""

    left: str
    right: str

    @property
    def name(self) -> str:
        return self.left

    def column(self, side: Side) -> str:
        return self.left if side == "left" else self.right


@dataclass(frozen=True)
class Source:
    """Where one table came from, and the OpenRefine project that holds it."""

    project: int
    name: str
    id_column: str | None
    path: str | None = None
    digest: str | None = None
    numbered: bool = False  # the file had no ids, so its rows were numbered from 1
    reading: Json = field(default_factory=dict)  # the encoding and separator that were asked for


@dataclass(frozen=True)
class Options:
    """The choices that a user may change each time a job is resumed."""

    budget: float | None = None  # minutes
    rollback: Literal["ask", "auto"] = "ask"
    strategy: str = DEFAULT_STRATEGY
    engine: str = DEFAULT_ENGINE
    measures: list[str] = field(default_factory=list)
    costs: dict[str, float] = field(default_factory=dict)  # minutes, by attribute
    seed: int = 0
    relation: Relation | None = None
    threshold: float | None = None
    precision: float | None = None

    @property
    def policy(self) -> Policy:
        return Policy(self.relation, self.threshold, self.precision)


@dataclass(frozen=True)
class Setup:
    """What a job began with."""

    sources: dict[Side, Source]
    attributes: list[Attribute]
    columns: dict[Side, list[str]]
    url: str | None  # None where the job runs an OpenRefine of its own
    ignored: dict[Side, list[str]] = field(default_factory=dict)  # columns, by first name

    def compares(self, side: Side, origin: str) -> bool:
        """Whether a column takes part in matching."""
        barred = [self.sources[side].id_column, *self.ignored.get(side, [])]
        return origin not in barred and not origin.startswith(WRITTEN)


@dataclass(frozen=True)
class Version:
    """One table at one point of its project's history."""

    ids: list[str]
    columns: dict[str, list[Cell]]
    origins: dict[str, str]  # each column's first name, which it keeps through renames

    def named(self, origin: str | None) -> str | None:
        """What the column that began as `origin` is called now."""
        return next((name for name, first in self.origins.items() if first == origin), None)


@dataclass(frozen=True)
class Snapshot:
    """The projects as one poll found them. Snapshot 0 is the start of the job."""

    number: int
    heads: dict[Side, int]  # each project's last history entry; 0 for none
    seconds: float  # of cleaning time
    # By the first name of its left column, each attribute's `origins` and present `columns`.
    attributes: dict[str, dict[str, dict[Side, str]]]

    def attribute(self, key: str) -> Attribute:
        return Attribute(**self.attributes[key]["columns"])

    def name(self, key: str) -> str:
        """What an attribute is called now, or was called at first if it has lost a column."""
        return self.attribute(key).name if key in self.attributes else key


@dataclass(frozen=True)
class Step:
    """One recorded change to a table."""

    number: int
    snapshot: int
    side: Side
    kind: Literal["operation", "edit", "undo", "redo", "loss", "rollback", "reversal"]
    description: str
    entry: int | None = None  # in OpenRefine's history; only an operation or an edit has one
    parent: int | None = None  # the entry before it
    operation: Json | None = None
    columns: list[str] = field(default_factory=list)  # by first name
    reshapes: bool = False  # it adds or removes rows or columns
    labelled: bool = False  # a hand edit of a labelled record
    targets: list[int] = field(default_factory=list)  # the steps it takes back or brings back


@dataclass(frozen=True)
class Measurement:
    """What the steps after snapshot `since`, up to snapshot `number`, did to matching."""

    number: int
    since: int
    f1_before: float | None
    f1_after: float | None
    fixed: list[list[str]] = field(default_factory=list)
    broken: list[list[str]] = field(default_factory=list)
    chance: bool = False  # so few pairs changed that luck could explain it


@dataclass(frozen=True)
class Round:
    """One turn of the loop: a recommended attribute and what the user did about it."""

    number: int
    attribute: str  # by first name
    after: int  # the last step before it began
    state: Literal["cleaning", "done", "settled", "skipped"]
    steps: list[int] = field(default_factory=list)
    began: float = 0  # in seconds of cleaning time
    ended: float = 0
    estimate: float | None = None  # the minutes that its dirt suggested


@dataclass(frozen=True)
class Rollback:
    """Steps taken back or, where `reverses` names an earlier rollback, brought back."""

    number: int
    steps: list[int]
    reverses: int | None = None
    finished: bool = False
    # By project, once it has been changed: its heads `before` and `after`, and any new `entries`.
    moves: dict[Side, Json] = field(default_factory=dict)
