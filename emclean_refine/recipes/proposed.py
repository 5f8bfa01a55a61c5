"""Proposed repairs as a recipe."""

from collections.abc import Iterable
from pathlib import Path

from emclean_refine.files import writing
from emclean_refine.model.job import Json, Side
from emclean_refine.proposals.search import Proposal
from emclean_refine.recipes import document
from emclean_refine.recipes.recipe import Effect, Origin, Recipe
from emclean_refine.workflow.inputs import Task


def save(path: Path, task: Task, proposals: Iterable[Proposal], **reading: str | None) -> int:
    """Returns the number of steps. `reading` is the encoding and the separator asked for."""
    origins = {
        side: Origin(records.name, list(records.cells.columns), records.id_column, reading)
        for side, records in task.records.items()
    }
    columns = {side: list(records.cells.columns) for side, records in task.records.items()}
    steps: list[tuple[Side, Json, str, Effect | None]] = []
    for proposal in proposals:
        repair, gain = proposal.repair, proposal.gain
        shared = proposal.shared or len(repair.rules) > 1
        effect = Effect(gain.f1_before, gain.f1_after, shared) if gain else None
        for side, rule in repair.rules:
            operation = rule.operation(columns[side])
            if rule.new:
                columns[side].insert(operation["columnInsertIndex"], rule.new)
            steps.append((side, operation, repair.description, effect))
    writing.write_text(path, document.dumps(Recipe.of(steps, origins, task.tables.attributes)))
    return len(steps)
