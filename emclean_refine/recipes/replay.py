"""Replaying a recipe: on files, which are written anew, and on projects, which are changed."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, fields
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from emclean_refine.files import reading, writing
from emclean_refine.files.records import ID, find_column
from emclean_refine.model.errors import (
    EmcleanError,
    InputError,
    RefineError,
    UnreachableError,
    listed,
)
from emclean_refine.model.job import DEFAULT_URL, Json, Side
from emclean_refine.openrefine.client import Client, imported
from emclean_refine.recipes import edits, local, plan, projects, trail
from emclean_refine.recipes.executor import Executor, Table
from emclean_refine.recipes.plan import Choices
from emclean_refine.recipes.recipe import Edit, Origin, Recipe, RecipeStep
from emclean_refine.recipes.trail import Trail
from emclean_refine.workflow.inputs import Inputs, project_name

if TYPE_CHECKING:
    from emclean_refine.recipes.scoring import Judging, Scorer


class Replay:
    """Making one reads the tables and checks the recipe against them; `run` carries it out.

    `executor` runs the steps for files. By default it is OpenRefine, started only if they have any
    that is not a repair.
    """

    def __init__(
        self,
        recipe: Recipe,
        inputs: Inputs,
        choices: Choices,
        say: Callable[[str], None],
        executor: Executor | None = None,
    ) -> None:
        self._inputs, self._choices, self._say = inputs, choices, say
        self._url = inputs.url or DEFAULT_URL
        self._notes = recipe.notes
        self._frames: dict[Side, pd.DataFrame] = {}
        self._projects: dict[Side, int] = {}
        self._id_columns: dict[Side, str | None] = {}
        placed = plan.sides(recipe, inputs.named, choices)
        origins = {side: recipe.tables[own] for own, side in placed.items()}
        columns = {side: self._open(side, origins.get(side, Origin())) for side in inputs.named}
        if len(set(self._projects.values())) < len(self._projects):
            raise InputError("Both tables are the same project. Name it once.")
        alone = [] if inputs.url else list(self._frames)
        self.plan = plan.make(recipe, columns, inputs.named, choices, alone)
        on_files = (step for step in self.plan.steps.values() if step.table in self._frames)
        self._executor: Executor = executor or projects.Refine(inputs.url, say)
        if not (executor or inputs.url) and local.suffices(on_files):
            self._executor = local.executor

    def _open(self, side: Side, origin: Origin) -> list[str]:
        inputs, source = self._inputs, self._inputs.named[side]
        if wanted := project_name(source):
            client = Client(self._url)
            self._projects[side] = client.find(wanted)[0]
            columns = list(client.columns(self._projects[side]))
        else:
            how, stored = reading_for(origin, inputs)
            said = "".join(f', with the recipe\'s {key} "{value}"' for key, value in stored.items())
            self._say(f"Reading {source}{said}...")
            self._frames[side] = reading.read(Path(source), how)
            columns = list(map(imported, self._frames[side].columns))
        header = pd.DataFrame(columns=columns)
        found = (find_column(header, name) for name in (origin.id_column, ID) if name)
        self._id_columns[side] = inputs.id_column or next(filter(None, found), None)
        return columns

    def run(self, out: Path | None, judging: "Judging | None" = None) -> Json:
        """Carry the steps out, all or none, and report on each. Files go into the folder `out`."""
        dry_run = self._choices.dry_run
        paths: dict[Side, Path] = {}
        if self._frames and not dry_run:
            if out is None:
                raise InputError("Name a folder for the cleaned files with --out.")
            paths = {side: out / f"{side}.csv" for side in self._frames}
        for path in paths.values():
            writing.require_output(
                path, [*self._inputs.named.values(), judging.labels if judging else None]
            )
            if path.is_dir():
                raise InputError(f"Cannot write {path}: it is a folder.")
        # Steps that run code or reach the network must not run twice.
        if self._projects and not dry_run and not self.plan.certain and self.plan.contained:
            self._say("Trying the recipe on a copy first...")
            with self._tables(rehearsal=True) as trails:
                list(self._steps(trails, None))
        with self._tables(rehearsal=dry_run) as trails:
            scorer = self._scorer(judging, trails) if judging else None
            steps = list(self._steps(trails, scorer))
            self._write(paths, trails)
        start = scorer.start if scorer else None
        last = steps[-1]["evaluation"] if steps else start
        return {
            "dry_run": dry_run,
            "notes": self._notes,
            "skipped": sorted(self._choices.skip),
            "written": {side: str(path) for side, path in paths.items()},
            "f1_start": start and start["f1"],
            "f1": last and last["f1"],
            "steps": steps,
        }

    @contextlib.contextmanager
    def _tables(self, *, rehearsal: bool) -> Iterator[dict[Side, Trail]]:
        """Every project, and every file that has steps, once each step is known to parse."""
        busy = {step.table for step in self.plan.steps.values()}
        frames = {side: frame for side, frame in self._frames.items() if side in busy}
        with contextlib.ExitStack() as stack:
            tables: dict[Side, Table] = {}
            if frames:
                tables |= stack.enter_context(self._executor(frames, len(self.plan.steps)))
            for side, project in self._projects.items():
                tables[side] = stack.enter_context(
                    projects.rehearsing(self._url, project)
                    if rehearsal and side in busy
                    else projects.changing(self._url, project, self._inputs.named[side])
                )
            faults = []
            for number, step in self.plan.steps.items():
                try:
                    if not isinstance(step.change, Edit):
                        tables[step.table].check(step.change)
                except UnreachableError:
                    raise
                except EmcleanError as error:
                    faults.append(
                        f"{plan.title(number, step)}: {error}. Mend it, or pass --skip {number}."
                    )
            plan.refuse(faults)
            yield {
                side: Trail(table, frames.get(side), self._id_columns[side])
                for side, table in tables.items()
            }

    def _scorer(self, judging: "Judging", trails: Mapping[Side, Trail]) -> "Scorer":
        from emclean_refine.recipes.scoring import Scorer  # slow to import

        self._say("Measuring matching before the first step...")
        first = {
            side: trails[side].version if side in trails else trail.unchanged(self._frames[side])
            for side in self._inputs.named
        }
        return Scorer(judging, self._inputs, first, self._id_columns, self.plan)

    def _steps(self, trails: Mapping[Side, Trail], scorer: "Scorer | None") -> Iterator[Json]:
        dry_run, steps = self._choices.dry_run, self.plan.steps

        def batch(number: int) -> tuple[Side, int]:
            # Hand edits in a row are made in one pass, unless each must be looked at.
            together = isinstance(steps[number].change, Edit) and not (dry_run or scorer)
            return steps[number].table, 0 if together else number

        evaluation = scorer and scorer.start
        for (side, _), group in groupby(steps, batch):
            numbers, table = list(group), trails[side]
            self._say(f"{plan.title(numbers[0], steps[numbers[0]])}, of {max(steps)}...")
            before = table.version if dry_run else None
            outcomes = self._apply(table, numbers)
            was, evaluation = evaluation, scorer and scorer.score({side: table.version})
            for number, outcome in zip(numbers, outcomes, strict=True):
                yield (
                    _report(number, steps[number])
                    | outcome
                    | {
                        "changes": before and trail.changes(before, table.version),
                        "f1_before": was and was["f1"],
                        "f1_after": evaluation and evaluation["f1"],
                        "evaluation": evaluation,
                    }
                )

    def _apply(self, table: Trail, numbers: list[int]) -> list[Json]:
        steps = [self.plan.steps[number] for number in numbers]
        step, columns = steps[0], table.columns()
        try:
            for step in steps:
                if missing := [column for column in step.needs if column not in columns]:
                    raise InputError(f"On this data there is no column {listed(missing)} by then.")
            if not isinstance(step.change, Edit):
                result = table.apply(self.plan.fitted(step.table, step.change, columns))
                return [{"result": result, "missed": None}]
            reasons = edits.apply(table, [s.change for s in steps if isinstance(s.change, Edit)])
        except (InputError, RefineError) as error:
            number = numbers[steps.index(step)]
            raise type(error)(
                f"{plan.title(number, step)} failed, so the replay was called off. {error} "
                f"To leave the step out, pass --skip {number}."
            ) from error
        return [
            {"result": None if reason else each.description, "missed": reason}
            for each, reason in zip(steps, reasons, strict=True)
        ]

    def _write(self, paths: Mapping[Side, Path], trails: Mapping[Side, Trail]) -> None:
        # No file takes its name until all are written.
        with contextlib.ExitStack() as stack:
            for side, path in paths.items():
                self._say(f"Writing {path}...")
                frame = trails[side].result() if side in trails else self._frames[side]
                content = writing.encode(frame, path.suffix)
                stack.enter_context(writing.replacing(path)).write_bytes(content)


def reading_for(origin: Origin, inputs: Inputs) -> tuple[reading.Reading, Json]:
    """How to read a file: as the user says, else as the recipe does. And what the recipe added."""
    known = [field.name for field in fields(reading.Reading)]
    given = {k: v for k in known if (v := getattr(inputs, k, None)) is not None}
    stored = {k: v for k, v in origin.reading.items() if k in known and k not in given}
    return reading.Reading(**stored, **given), stored


def _report(number: int, step: RecipeStep) -> Json:
    return {
        "number": number,
        "table": step.table,
        "description": step.description,
        "effect": step.effect and asdict(step.effect),
    }
