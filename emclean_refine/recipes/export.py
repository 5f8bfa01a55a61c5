"""From a job's record to its recipe. It needs the store alone."""

import contextlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from emclean_refine.files import writing
from emclean_refine.model.errors import JobError, listed
from emclean_refine.model.job import Cell, Json, Rollback, Side, Step, Version, cell_text
from emclean_refine.model.ledger import Ledger
from emclean_refine.openrefine import expressions, operations
from emclean_refine.recipes import document
from emclean_refine.recipes.layout import Layout
from emclean_refine.recipes.numbering import Numbering
from emclean_refine.recipes.recipe import Edit, Effect, Origin, Recipe, RecipeStep
from emclean_refine.recipes.written import Written
from emclean_refine.store.database import FILE, Store
from emclean_refine.store.versions import Versions
from emclean_refine.workflow import rollback, summary
from emclean_refine.workflow.job import Job
from emclean_refine.workflow.tracking import follow

ARRANGING = (
    "core/column-rename",
    "core/column-move",
    "core/column-reorder",
    "core/column-removal",
    "core/column-multi-removal",
)


def save(folder: Path, out: Path, side: Side | None) -> tuple[int, list[str]]:
    """Write a job's recipe, or the operations of one `side`. Gives the step count and notes."""
    summary.status(folder)  # waits for a bridge that is about to finish a measurement
    with contextlib.closing(Store.existing(folder)) as store:
        ledger = store.read()
        sources = [source.path for source in ledger.setup.sources.values()]
        writing.require_output(out, [*sources, *folder.glob(f"{FILE}*")])
        recipe = export(ledger, Versions(store))
    text, notes = document.render(recipe, side)
    writing.write_text(out, text)
    return sum(side in (None, step.table) for step in recipe.steps), notes


def download(job: Job, side: Side | None) -> Json:
    """The same for the panel: a file's name, its text, and the notes."""
    with job.lock:
        follow(job)
        ledger = job.ledger
    recipe = export(ledger, job.versions)
    text, notes = document.render(recipe, side)
    name = f"{recipe.tables[side or 'left'].name}.{'operations' if side else 'recipe'}.json"
    return {"name": name, "text": text, "notes": notes}


def export(ledger: Ledger, versions: Versions) -> Recipe:
    """Every step that was not undone or rolled back.

    Replayed on the tables that the job began with, it gives the projects as they are. Where it
    does not, its notes say why.
    """
    if ledger.rollbacks and not ledger.rollbacks[-1].finished:
        raise JobError("A rollback is not finished. Let the job run until it is, then try again.")
    tables = [_Table(ledger, versions, side) for side in ledger.setup.sources]
    placed = [each for table in tables for each in table.steps()]
    return Recipe(
        [step for _, step in sorted(placed, key=lambda each: each[0])],
        {table.side: table.origin for table in tables},
        ledger.setup.attributes,
        [note for table in tables for note in table.notes],
    )


class _Table:
    def __init__(self, ledger: Ledger, versions: Versions, side: Side) -> None:
        self._ledger, self._versions, self.side = ledger, versions, side
        self._source = source = ledger.setup.sources[side]
        columns = ledger.setup.columns[side]
        self._numbering = Numbering(side, columns) if source.numbered else None
        self._written = Written(columns)
        self._own = {step.entry: step for step in ledger.steps if step.side == side and step.entry}
        self._kept = ledger.kept(self._own.values())
        self.notes: list[str] = []
        self.origin = Origin(
            source.name,
            columns[source.numbered :],
            None if source.numbered else source.id_column,
            {key: value for key, value in source.reading.items() if value is not None},
            [
                name
                for name in ledger.setup.ignored.get(side, [])
                if name in columns[source.numbered :]
            ],
        )

    def steps(self) -> list[tuple[int, RecipeStep]]:
        """The table's steps, each with its number in the job."""
        strays = self._strays()
        placed = []
        for step in self._kept:
            change = self._change(step, strays.get(step.number, []))
            if change is not None:
                made = self._described(step, change)
                if self._numbering is None or self._numbering.add(made):
                    placed.append((step.number, made))
        if self._written.met:
            self.notes.append(
                f"The links that were written into {self._source.name}, and the columns made from "
                "them, are left out. `match` links the cleaned tables."
            )
        if self._numbering is None:
            return placed
        first, forms, last = self._numbering.finish()
        return [
            *((0, step) for step in first),
            *((number, form) for (number, _), form in zip(placed, forms, strict=True) if form),
            *((len(self._ledger.steps) + 1, step) for step in last),
        ]

    def _strays(self) -> dict[int, list[Step]]:
        """For each step, the earlier ones that it saw and the recipe lacks, or the other way round.

        A rollback that restores cells leaves its steps in the history, with later work upon them.
        """
        ledger, name = self._ledger, self._source.name
        done = [entry["id"] for entry in ledger.pasts[self.side]]
        start = ledger.snapshots[0].heads[self.side]
        if start:
            self.notes.append(
                f"{name} had been changed before the job began, and the recipe starts from there."
                + ("" if start in done else " Some of those changes have been undone since.")
            )
        closing: dict[int, Rollback] = {}  # by the last entry that restores its cells
        for each in ledger.rollbacks:
            entries = each.moves.get(self.side, {}).get("entries", [])
            closing |= dict.fromkeys(entries[-1:], each)
            if entries and entries[0] in done and entries[-1] not in done:
                self.notes.append(f"In {name} a rollback is half undone. Undo or redo all of it.")
        present: set[int] = set()
        found = {}
        for entry in done:
            if step := self._own.get(entry):
                earlier = {kept.number for kept in self._kept if kept.number < step.number}
                found[step.number] = ledger.numbered(present ^ earlier)
                present.add(step.number)
            elif entry in closing:
                moved = {s.number for s in self._own.values() if s.number in closing[entry].steps}
                present = present | moved if closing[entry].reverses else present - moved
        return found

    def _change(self, step: Step, strays: list[Step]) -> Json | Edit | None:
        if step.operation is None:
            return self._edit(step, strays)
        operation = _tidied(step.operation)
        if self._written.own(operation):
            return None
        if self._written.read_by(operation):
            self._leave_out(step, "it reads the links that were written into the project")
            return None
        if self._written.names:
            operation = self._layout(step).without(operation, self._written)
        if _by_position(operation) or (self._numbering and self._numbering.chooses_rows(operation)):
            self._leave_out(step, "it picks rows by their number, which differs in other files")
            return None
        if entangled := [stray for stray in strays if self._reads(step, operation, stray)]:
            self.notes.append(
                f"The job's step {step.number} ({step.description}) was made while the column "
                f"{listed({c: c for stray in entangled for c in stray.columns})} held other values "
                f"than the recipe gives it, because of a rollback of step {entangled[0].number}. "
                f"A replay may differ from {self._source.name} in what that step changed."
            )
        return operation

    def _layout(self, step: Step) -> Layout:
        """The columns that a step found."""
        head = self._ledger.snapshots[step.snapshot - 1].heads[self.side]
        layout = Layout(self._versions.get(self.side, head).columns)
        for earlier in self._kept[: self._kept.index(step)]:
            if earlier.snapshot == step.snapshot and earlier.operation:
                layout.apply(earlier.operation)
        return layout

    def _reads(self, step: Step, operation: Json, stray: Step) -> bool:
        if stray.reshapes or any(
            map(expressions.reads_any_column, operations.expressions_of(operation))
        ):
            return True
        if operation["op"].startswith(ARRANGING):
            return False
        heads = (self._ledger.snapshots[step.snapshot + n].heads[self.side] for n in (-1, 0))
        origins = [self._versions.get(self.side, head).origins for head in heads]
        read = {each.get(name) for name in operations.needs(operation) for each in origins}
        return not read.isdisjoint(stray.columns)

    def _leave_out(self, step: Step, reason: str) -> None:
        self.notes.append(
            f"The job's step {step.number} ({step.description}) is left out: {reason}."
        )

    def _edit(self, step: Step, strays: list[Step]) -> Edit | None:
        hand = operations.by_hand(step.description)
        if hand is None:
            self._leave_out(step, "OpenRefine keeps no operation for it")
            return None
        if hand.column in self._written:
            return None
        states = self._around(step, hand)
        if states is None:
            self._leave_out(
                step, "it was recorded together with other work, which hides its values"
            )
            return None
        try:
            # A rollback also restores a cell that was set by hand to what its step had made of it.
            before, after = (self._as_in_recipe(version, strays) for version in states)
        except JobError:
            self._leave_out(step, "a rollback hides what its record held")
            return None
        record, twin = self._key(before, hand.row)
        if hand.column is None:
            return Edit(record, mark=hand.mark, twin=twin)
        old, new = (version.columns[hand.column][hand.row] for version in (before, after))
        return Edit(record, hand.column, old, new, twin=twin)

    def _around(self, step: Step, hand: operations.ByHand) -> tuple[Version, Version] | None:
        """The table just before a change by hand, and one that holds the cell's new value."""
        span = rollback.surrounding(self._ledger, self._versions, step)
        if span is None:
            return None
        start, end, steps = span
        hands = [None if s.operation else operations.by_hand(s.description) for s in steps]
        earlier = hands[: steps.index(step)]
        edited = [each for each in earlier if each and each.column]
        relevant = hands if hand.column or edited else earlier
        if None in relevant or any(e and e.column and hands.count(e) > 1 for e in relevant):
            return None
        before, after = (self._versions.get(self.side, head) for head in (start, end))
        columns = dict(before.columns)
        for name in {each.column for each in edited if each.column}:
            columns[name] = cells = list(columns[name])
            for row in (each.row for each in edited if each.column == name):
                cells[row] = after.columns[name][row]
        return replace(before, columns=columns), after

    def _as_in_recipe(self, version: Version, strays: list[Step]) -> Version:
        for forward in (False, True):
            steps = [stray for stray in strays if (stray in self._kept) == forward]
            wanted = rollback.restored(
                self._ledger, self._versions, version, steps, forward=forward
            )
            cells = {version.named(o) or o: list(each.values()) for o, each in wanted.items()}
            version = replace(version, columns=version.columns | cells)
        return version

    def _key(self, version: Version, row: int) -> tuple[dict[str, Cell], list[int] | None]:
        """What tells a record from the others and, if nothing does, its place among its twins."""
        name = version.named(self.origin.id_column)
        cell = version.columns[name][row] if name else None
        if name and cell_text(cell) and _alike(version, [name], row) == [row]:
            return {name: cell}, None
        numbers = self._numbering and self._numbering.name
        own = [name for name in version.columns if name not in self._written]
        names = [name for name in own if name != numbers] or own
        twins = _alike(version, names, row)
        record = {name: version.columns[name][row] for name in names}
        return record, [twins.index(row) + 1, len(twins)] if len(twins) > 1 else None

    def _described(self, step: Step, change: Json | Edit) -> RecipeStep:
        ledger, effect = self._ledger, None
        found = ledger.measurement(step)
        if found and found.f1_before is not None and found.f1_after is not None:
            effect = Effect(found.f1_before, found.f1_after, len(ledger.together(step)) > 1)
        snapshot = ledger.snapshots[step.snapshot]
        names = (
            snapshot.name(key)
            for key, attribute in snapshot.attributes.items()
            for side, origin in attribute["origins"].items()
            if ledger.side(side) == self.side and origin in step.columns
        )
        if isinstance(change, Edit):
            description = _in_words(change)
        else:  # the history's own words count the cells of this table
            description = (step.operation or {}).get("description") or step.description
        return RecipeStep(self.side, change, description, effect, next(names, None))


def _alike(version: Version, names: Collection[str], row: int) -> list[int]:
    rows = list(range(len(version.ids)))
    for name in names:
        cells = version.columns[name]
        text = cell_text(cells[row])
        rows = [at for at in rows if cell_text(cells[at]) == text]
    return rows


def _in_words(edit: Edit) -> str:
    if edit.mark:
        return f"{edit.mark.title()} one record"
    return (
        f'Edit one cell in column {edit.column}: "{cell_text(edit.old)}" to "{cell_text(edit.new)}"'
    )


def _by_position(operation: Json) -> bool:
    """Whether it is one of our own, such as a restored cell, for a table without ids."""
    keyed = operations.parts(operation)[operation["op"] != "core/mass-edit" :]
    return any(part.get("expression") == f"grel:{operations.POSITION}" for part in keyed)


def _tidied(operation: Json) -> Json:
    """Without facets that were open but chose nothing, whose columns it would otherwise need."""

    def idle(facet: Json) -> bool:
        chosen = any(facet.get(key) for key in ("selection", "selectBlank", "selectError", "query"))
        return facet.get("type") in ("list", "text") and not chosen

    tidy = {key: value for key, value in operation.items() if key != "description"}
    if engine := tidy.get("engineConfig"):
        tidy["engineConfig"] = engine | {"facets": [f for f in engine["facets"] if not idle(f)]}
    return tidy
