"""An attribute as the makers of candidates see it, and the candidates that they make."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from emclean_refine.model.job import Attribute, Side
from emclean_refine.model.tables import Tables, Texts
from emclean_refine.repairs import regex
from emclean_refine.repairs.primitives import Chain
from emclean_refine.repairs.repair import Repair, frames
from emclean_refine.repairs.rule import Rule

SAMPLED = 500  # values of each column that show what kind it is


@dataclass(frozen=True)
class Candidate:
    repair: Repair
    family: str  # of an attribute's candidates in one family, one is proposed
    pattern: str | None = None  # the fault in the rows that it changes, where it names one
    harmless: bool = False  # worth offering even without a gain


@dataclass(frozen=True, eq=False)
class Subject:
    tables: Tables
    attribute: Attribute

    @property
    def name(self) -> str:
        return self.attribute.name

    @cached_property
    def places(self) -> list[tuple[Side, str]]:
        """Its columns: one, where a lone table's column is compared with itself."""
        far: Side = "left" if self.tables.single else "right"
        return list(dict.fromkeys([("left", self.attribute.left), (far, self.attribute.right)]))

    @cached_property
    def cells(self) -> list[Texts]:
        return [frames(self.tables)[side][name].to_numpy(object) for side, name in self.places]

    @cached_property
    def counts(self) -> Counter[str]:
        """How many rows hold each value."""
        return Counter(value for cells in self.cells for value in cells.tolist() if value)

    @cached_property
    def sample(self) -> list[str]:
        filled = (cells[cells != ""] for cells in self.cells)
        return [value.strip() for cells in filled for value in cells[:: len(cells) // SAMPLED + 1]]

    @cached_property
    def words(self) -> float:
        """In a value, on average."""
        return sum(len(value.split()) for value in self.sample) / max(len(self.sample), 1)

    def share(self, pattern: str) -> float:
        """Of the values, those in which the pattern is found."""
        found = map(regex.compiled(pattern).search, self.sample)
        return sum(map(bool, found)) / max(len(self.sample), 1)

    def rewritten(self, description: str, chain: Chain) -> Repair:
        rules = tuple((side, Rule(column, chain)) for side, column in self.places)
        return Repair(description, self.attribute, rules)

    def derived(
        self,
        description: str,
        name: str,
        chain: Chain,
        sources: Mapping[Side, Sequence[str]] | None = None,
    ) -> list[Repair]:
        """The repair that writes a new column, unless the name is taken.

        A lone table's two different columns cannot share one new column.
        """
        held = frames(self.tables)
        if len(self.places) > len(held) or any(name in frame for frame in held.values()):
            return []
        rules = tuple(
            (side, Rule(column, chain, tuple(sources[side]) if sources else (), name))
            for side, column in self.places
        )
        return [Repair(f'{description}, in a new column "{name}"', self.attribute, rules)]
