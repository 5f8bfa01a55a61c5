"""What a user may choose about a search. It imports nothing heavy, for the sake of `--help`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from emclean_refine.model.errors import InputError, listed

Chosen = TypeVar("Chosen")


@dataclass(frozen=True)
class Search:
    space: str = "wide"
    method: str = "adaptive"
    tries: int = 10  # `exhaustive` tries all
    metric: str = "accuracy"
    distance: str = "l1"  # for `nearest` and `model-based`
    seed: int = 0


def one_of(known: Mapping[str, Chosen], name: str, kind: str) -> Chosen:
    if name not in known:
        raise InputError(f'There is no {kind} "{name}". Choose from {listed(known, 30)}.')
    return known[name]
