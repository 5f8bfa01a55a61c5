"""F1 on the new data, before a replay and after each of its steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from emclean_refine.evaluation import evaluate
from emclean_refine.files.records import identify
from emclean_refine.model.job import Attribute, Json, Setup, Side, Source, Version
from emclean_refine.model.tables import Engine
from emclean_refine.openrefine.client import text_frame
from emclean_refine.recipes.plan import Plan
from emclean_refine.workflow import identity
from emclean_refine.workflow.inputs import Inputs, Task


@dataclass(frozen=True)
class Judging:
    labels: Path
    engine: Engine
    seed: int = 0


class Scorer:
    """Judges as `evaluate` does. Attributes follow their columns as they do in a job."""

    def __init__(
        self,
        judging: Judging,
        inputs: Inputs,
        first: Mapping[Side, Version],
        id_columns: Mapping[Side, str | None],
        plan: Plan,
    ) -> None:
        records = {
            side: identify(text_frame(version.columns), inputs.named[side], id_columns[side])
            for side, version in first.items()
        }
        left, right = records["left"], records.get("right")
        usable = [
            a for a in plan.attributes if a.left in left.data and a.right in (right or left).data
        ]
        task = Task.of(left, right, inputs.attributes or usable)
        self._judging = judging
        self._labels = task.labels(
            inputs.read_labels(judging.labels), str(judging.labels), with_test=True
        )
        self._ids = {
            side: dict(zip(first[side].ids, each.cells.index, strict=True))
            for side, each in records.items()
        }
        self._setup = Setup(
            {side: Source(0, each.name, each.id_column) for side, each in records.items()},
            list(task.tables.attributes),
            {side: list(version.columns) for side, version in first.items()},
            None,
            task.ignored if inputs.attributes else plan.ignored,
        )
        self._versions = dict(first)
        self.start = self.score({})

    def score(self, changed: Mapping[Side, Version]) -> Json | None:
        """With those tables changed. None where the steps have left nothing to compare."""
        self._versions |= changed
        named = {
            side: replace(version, ids=[self._ids[side].get(r, f"+{r}") for r in version.ids])
            for side, version in self._versions.items()
        }
        paired = identity.attributes(self._setup, named).values()
        tables = identity.tables(self._setup, named, [Attribute(**a["columns"]) for a in paired])
        if not tables.attributes:
            return None
        return evaluate(tables, self._labels, self._judging.engine, self._judging.seed).summary()
