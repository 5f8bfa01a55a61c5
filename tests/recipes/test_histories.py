"""The property that matters: whatever was done, a replay on the same files gives the projects."""

import os
import random

import pytest

from emclean_refine.files.reading import Reading, read
from emclean_refine.model.errors import JobError, RefineError
from emclean_refine.model.job import cell_text
from emclean_refine.openrefine.expressions import quote
from emclean_refine.workflow import loop, rollback
from tests.recipes.support import as_csv, live, split
from tests.support import AWKWARD, MARKUP, Project, where

SEEDS = int(os.environ.get("HISTORY_SEEDS", "12"))
WORDS = ["Harbr", " mill ", "a b", "b a c", "007", "1.50", "", "書 庫", "x\ny", '"q", r', MARKUP]
EXPRESSIONS = [
    *("value.trim()", "value.toUppercase()", "value.toNumber()", 'value + "!"', "null"),
    *('value.replace(" ", "")', "value.length()", '"2020-01-02".toDate()', 'value == "Harbr"'),
]


class User:
    def __init__(self, project, rng, hidden):
        self.project, self.rng, self.hidden = project, rng, hidden
        self.made = 0

    def move(self):
        self.cells = {n: c for n, c in self.project.cells().items() if n not in self.hidden}
        self.rows = len(next(iter(self.cells.values())))
        moves = [self.transform] * 3 + [self.edit] * 5 + [self.undo] * 2
        moves += [self.mass_edit, self.split, self.rename, self.remove_rows, self.redo, self.sort]
        moves += [self.add, self.remove_column, self.move_column, self.reorder, self.star]
        moves += [self.star, self.use_stars, self.split_cells, self.fill_down]
        self.rng.choice(moves)()

    def column(self):
        return self.rng.choice(list(self.cells))

    def name(self):
        self.made += 1
        return f"new{self.made}"

    def facet(self):
        column = self.column()
        return where(column, cell_text(self.rng.choice(self.cells[column])) or "none")

    def transform(self):
        other = f"cells[{quote(self.column())}].value"
        facets = [self.facet()] * self.rng.randint(0, 1)
        self.project.transform(self.column(), self.rng.choice([*EXPRESSIONS, other]), *facets)

    def edit(self):
        row = self.rng.randrange(min(self.rows, self.rng.choice([2, 99])))
        self.project.edit(row, self.column(), self.rng.choice(WORDS))

    def mass_edit(self):
        edits = [{"from": self.rng.sample(WORDS[:5], 2), "to": "merged"}]
        self.project.do("mass-edit", columnName=self.column(), expression="value", edits=edits)

    def split(self):
        removed = {"removeOriginalColumn": self.rng.random() < 0.5 and len(self.cells) > 2}
        self.project.client.apply(self.project.id, split(self.column()) | removed)

    def split_cells(self):
        key = next(iter(self.project.cells()))
        details = {"keyColumnName": key, "mode": "separator", "separator": " ", "regex": False}
        self.project.do("multivalued-cell-split", columnName=self.column(), **details)

    def fill_down(self):
        self.project.do("fill-down", columnName=self.column())

    def rename(self):
        self.project.do("column-rename", oldColumnName=self.column(), newColumnName=self.name())

    def add(self):
        self.project.add_column(self.name(), self.column(), self.rng.choice(EXPRESSIONS))

    def remove_column(self):
        if len(self.cells) > 2:
            self.project.do("column-removal", columnName=self.column())

    def move_column(self):
        index = self.rng.randrange(len(self.cells))
        self.project.do("column-move", columnName=self.column(), index=index)

    def reorder(self):
        names = list(self.project.cells())
        self.project.do("column-reorder", columnNames=self.rng.sample(names, len(names)))

    def remove_rows(self):
        self.project.do("row-removal", self.facet())
        if len(next(iter(self.project.cells().values()))) < 3:
            self.project.undo()

    def sort(self):
        self.project.sort(self.column())

    def star(self):
        self.project.star(self.rng.randrange(self.rows))

    def use_stars(self):
        starred = where("", True)
        starred["facets"][0]["expression"] = "row.starred"
        self.project.transform(self.column(), '"starred"', starred)

    def undo(self):
        if done := len(self.project.history().past):
            self.project.undo(self.rng.randint(1, min(done, 2)))

    def redo(self):
        if self.project.history().future:
            self.project.redo()


def rows(rng, with_ids):
    body = [[rng.choice(WORDS[:5]), *rng.choices(WORDS, k=2)] for _ in range(10)]
    body += body[:2]  # identical records
    lines = [["name", "town", AWKWARD], *body]
    return [[str(at or "id"), *line] for at, line in enumerate(lines)] if with_ids else lines


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_replay_on_the_original_files_equals_the_live_projects(
    open_job, write, export, replayed, refine, seed
):
    rng = random.Random(seed)
    with_ids, count, rolling = seed % 2 == 0, 1 + (seed % 3 == 0), seed % 4 > 1
    files = [write(f"{side}.csv", as_csv(rows(rng, with_ids))) for side in range(count)]
    session = open_job([*files, None])
    hidden = [] if with_ids else ["id"]
    users = [User(project, rng, hidden) for project in (session.left, session.right)[:count]]
    for _ in range(30):
        try:
            rng.choice(users).move()
        except RefineError as error:  # such as a split that finds nothing to split
            assert "skipped" in str(error)  # noqa: PT017
        if rng.random() < 0.4:
            loop.tick(session.job)
        if rolling and rng.random() < 0.1 and (steps := session.job.ledger.steps):
            try:
                rollback.roll_back(session.job, [rng.choice(steps[-4:]).number])
                if rng.random() < 0.3:
                    rollback.reverse(session.job)
            except JobError:
                pass
    recipe = export(session)
    assert rolling or not recipe["notes"]
    assert all("rollback" in note for note in recipe["notes"])
    if not recipe["notes"]:
        assert replayed(*files) == [live(user.project, hidden) for user in users]
        assert with_ids or all("id" not in step["needs"] for step in recipe["steps"])
        if not any("twin" in step.get("edit", {}) for step in recipe["steps"]):
            assert pasted(refine, files[0], export(session, "--format", "openrefine")) == live(
                session.left, hidden
            )


def pasted(refine, path, operations):
    """What OpenRefine's own Apply makes of a file."""
    project = Project(refine, refine.create("pasted", read(path, Reading())))
    refine.post("apply-operations", project.id, operations=operations)
    return live(project)
