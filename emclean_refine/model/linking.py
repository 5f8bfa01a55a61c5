"""What a user may choose about the links. This module imports nothing heavy."""

from dataclasses import dataclass
from typing import Literal, get_args

from emclean_refine.model.errors import InputError, listed

# "many-to-one": several left records may be linked to one right record.
Relation = Literal["one-to-one", "many-to-one", "one-to-many", "many-to-many"]
RELATIONS: tuple[Relation, ...] = get_args(Relation)
Shape = Literal["links", "joined", "clusters"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
THRESHOLD = 0.5
# Columns that hold links, written into a project. They are results, and never evidence.
WRITTEN = "match: "


def limited(relation: Relation) -> tuple[bool, bool]:
    """Whether a left record, and whether a right record, has one partner at most."""
    return relation.endswith("one"), relation.startswith("one")


@dataclass(frozen=True)
class Policy:
    """Which scored pairs become links. What is not given is inferred."""

    relation: Relation | None = None
    threshold: float | None = None
    precision: float | None = None

    def __post_init__(self) -> None:
        if self.relation not in (None, *RELATIONS):
            raise InputError(f"The relation is one of {listed(RELATIONS)}.")
        if self.threshold is not None and self.precision is not None:
            raise InputError("Give a threshold or a precision, not both.")
        if not all(share is None or 0 < share <= 1 for share in (self.threshold, self.precision)):
            raise InputError("A threshold or a precision is above 0 and at most 1.")
