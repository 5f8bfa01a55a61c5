"""What a recipe holds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from emclean_refine.model.job import Attribute, Cell, Json, Side
from emclean_refine.openrefine import operations


@dataclass(frozen=True)
class Edit:
    """A change by hand to one record: a cell's new value, or else a `mark`."""

    record: dict[str, Cell]  # its id cell or, for lack of one, all its cells
    column: str | None = None
    old: Cell = None
    new: Cell = None
    mark: str | None = None  # "star", "unstar", "flag" or "unflag"
    twin: list[int] | None = None  # among records with the same cells: which one, of how many


@dataclass(frozen=True)
class Effect:
    f1_before: float
    f1_after: float
    shared: bool = False  # with other steps that were measured together with it


@dataclass(frozen=True)
class RecipeStep:
    table: Side
    change: Json | Edit  # an operation of OpenRefine's, or a hand edit
    description: str
    effect: Effect | None = None
    attribute: str | None = None

    @property
    def needs(self) -> list[str]:
        if isinstance(edit := self.change, Edit):
            return list(dict.fromkeys([*edit.record, *filter(None, [edit.column])]))
        return operations.needs(edit)

    def renamed(self, rename: Callable[[str], str]) -> "RecipeStep":
        """The same step on columns of other names, both those it reads and those it makes."""
        if isinstance(edit := self.change, Edit):
            record = {rename(column): cell for column, cell in edit.record.items()}
            column = edit.column and rename(edit.column)
            return replace(self, change=replace(edit, record=record, column=column))
        made = {key: rename(name) for key, name in operations.made(edit).items()}
        return replace(self, change=operations.map_columns(edit, rename) | made)


@dataclass(frozen=True)
class Origin:
    """The table that a recipe was made on, as far as that is known."""

    name: str = ""
    columns: list[str] | None = None
    id_column: str | None = None
    reading: Json = field(default_factory=dict)  # what was asked for; the rest was worked out
    ignored: list[str] = field(default_factory=list)  # columns that took no part in matching


@dataclass(frozen=True)
class Recipe:
    """Steps are numbered from 1, in order."""

    steps: list[RecipeStep]
    tables: dict[Side, Origin]
    attributes: list[Attribute] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # where it differs from the cleaned projects

    @classmethod
    def of(
        cls,
        steps: Iterable[tuple[Side, Json, str, Effect | None]],
        tables: Mapping[Side, Origin] | None = None,
        attributes: Sequence[Attribute] = (),
    ) -> "Recipe":
        """A recipe without a job, from each step's table, operation, description and effect."""
        made = []
        for side, operation, description, effect in steps:
            column = operations.subject(operation)
            name = next((a.name for a in attributes if a.column(side) == column), None)
            made.append(RecipeStep(side, operation, description, effect, name))
        known: dict[Side, Origin] = {"left": Origin()}
        known |= {step.table: Origin() for step in made} | dict(tables or {})
        return cls(made, known, list(attributes))
