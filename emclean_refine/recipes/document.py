"""A recipe as JSON: our own versioned format, and OpenRefine's list of operations."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from emclean_refine.files import reading
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.job import SIDES, Attribute, Cell, Json, Side
from emclean_refine.openrefine import operations
from emclean_refine.recipes import edits
from emclean_refine.recipes.recipe import Edit, Effect, Origin, Recipe, RecipeStep

KIND = "emclean-refine recipe"
FORMAT = 1
MARKS = ("star", "unstar", "flag", "unflag")
WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
# What an operation cannot do without. OpenRefine skips most that lack it, and says "ok".
REQUIRED = {
    "core/text-transform": ["engineConfig", "columnName", "expression"],
    "core/mass-edit": ["engineConfig", "columnName", "expression", "edits"],
    "core/column-addition": [
        *("engineConfig", "baseColumnName", "expression", "newColumnName", "columnInsertIndex")
    ],
    "core/column-split": ["engineConfig", "columnName", "mode", "removeOriginalColumn"],
    "core/column-rename": ["oldColumnName", "newColumnName"],
    "core/column-removal": ["columnName"],
    "core/column-move": ["columnName", "index"],
    "core/column-reorder": ["columnNames"],
    "core/row-removal": ["engineConfig"],
    "core/fill-down": ["engineConfig", "columnName"],
    "core/blank-down": ["engineConfig", "columnName"],
}


def dumps(recipe: Recipe) -> str:
    return _text(
        {
            "kind": KIND,
            "format": FORMAT,
            "tables": {side: asdict(origin) for side, origin in recipe.tables.items()},
            "attributes": list(map(asdict, recipe.attributes)),
            "notes": recipe.notes,
            "steps": [_step_json(number, step) for number, step in enumerate(recipe.steps, 1)],
        }
    )


def render(recipe: Recipe, side: Side | None) -> tuple[str, list[str]]:
    """The recipe or, for a `side`, its steps for OpenRefine's "Apply"; and notes for the user."""
    if side is None:
        return dumps(recipe), recipe.notes
    if side not in recipe.tables:
        raise InputError(f"The job has no {side} table.")
    found, notes = [], list(recipe.notes)
    if any(step.table != side for step in recipe.steps):
        notes.append(f"These are the steps of the {side} table. The other has steps of its own.")
    for number, step in enumerate(recipe.steps, 1):
        if step.table == side:
            change = step.change
            operation = edits.operation(change) if isinstance(change, Edit) else change
            found.append(operation | {"description": step.description})
            if isinstance(change, Edit) and change.twin:
                notes.append(
                    f"Step {number} changed one of {change.twin[1]} identical records. "
                    "As an operation it changes them all."
                )
    return _text(found), notes


def _text(document: object) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _step_json(number: int, step: RecipeStep) -> Json:
    body: Json = {"operation": step.change}
    if isinstance(edit := step.change, Edit):
        shown = ["record", *(["mark"] if edit.mark else ["column", "old", "new"])]
        body = {"edit": {key: getattr(edit, key) for key in shown + ["twin"] * bool(edit.twin)}}
    return {
        "number": number,
        "table": step.table,
        "description": step.description,
        "attribute": step.attribute,
        "effect": step.effect and asdict(step.effect),
        "needs": step.needs,
        **body,
    }


def load(path: Path) -> Recipe:
    return loads(reading.read_bytes(path), str(path))


def loads(content: bytes, name: str) -> Recipe:
    """A recipe in either format. A list of operations becomes steps for the left table."""
    try:
        document = json.loads(content)
        json.dumps(document, ensure_ascii=False, allow_nan=False).encode()  # fit to be sent on
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a recipe: it is not valid JSON ({error}).") from error
    if isinstance(document, list):
        parts = [_Part(each, f"{name}, step {at}") for at, each in enumerate(document, 1)]
        return Recipe.of(
            ("left", _operation(part), part.get("description", str) or part.need("op", str), None)
            for part in parts
        )
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise InputError(f"{name} is neither a recipe nor a list of OpenRefine's operations.")
    whole = _Part(document, name)
    if (version := whole.need("format", int)) > FORMAT:
        raise InputError(
            f"{name} has format {version}, and this emclean-refine reads up to {FORMAT}. "
            "Upgrade emclean-refine."
        )
    tables = whole.part("tables")
    known = {side: _origin(tables.part(side)) for side in SIDES if side in tables.body}
    whole.need("steps", list)
    return Recipe(
        [_step(part, list(known)) for part in whole.parts("steps", "step")],
        known,
        [
            Attribute(part.need("left", str), part.need("right", str))
            for part in whole.parts("attributes", "attribute")
        ],
        whole.each("notes", str) or [],
    )


class _Part:
    """An object of the document, which knows where it stands for the sake of messages."""

    def __init__(self, body: object, where: str) -> None:
        if not isinstance(body, dict):
            raise InputError(f"{where} must be an object.")
        self.body: Json = body
        self.where = where

    def fault(self, key: str, should: str) -> InputError:
        return InputError(f'{self.where}: "{key}" {should}.')

    def get(self, key: str, kind: type) -> Any:
        value = self.body.get(key)
        if value is not None and type(value) not in (kind, int if kind is float else kind):
            raise self.fault(key, f"must be {WORDS[kind]}")
        return value

    def need(self, key: str, kind: type | None = None) -> Any:
        if self.body.get(key) is None:
            raise self.fault(key, "is missing")
        return self.get(key, kind) if kind else self.body[key]

    def each(self, key: str, kind: type) -> Any:
        if any(type(item) is not kind for item in self.get(key, list) or []):
            raise self.fault(key, f"must be a list, each item {WORDS[kind]}")
        return self.body.get(key)

    def part(self, key: str) -> "_Part":
        return _Part(self.get(key, dict) or {}, f"{self.where}, {key}")

    def parts(self, key: str, noun: str) -> list["_Part"]:
        items = enumerate(self.get(key, list) or [], 1)
        return [_Part(item, f"{self.where}, {noun} {at}") for at, item in items]

    def cell(self, key: str) -> Cell:
        value: Cell = self.body.get(key)
        if isinstance(value, list) or (
            isinstance(value, dict) and not isinstance(value.get("v", value.get("e")), str)
        ):
            raise self.fault(key, "must be the value of a cell")
        return value


def _origin(part: _Part) -> Origin:
    how = part.part("reading")
    how.get("encoding", str)
    if (separator := how.get("separator", str)) and (len(separator) > 1 or separator in '"\r\n'):
        raise how.fault("separator", "must be one character")
    columns = part.each("columns", str)
    name, ignored = part.get("name", str) or "", part.each("ignored", str) or []
    return Origin(name, columns, part.get("id_column", str), how.body, ignored)


def _step(part: _Part, sides: list[Side]) -> RecipeStep:
    if (side := part.need("table", str)) not in sides:
        raise part.fault("table", f"must be one of the recipe's tables: {listed(sides)}")
    if ("edit" in part.body) == ("operation" in part.body):
        raise InputError(f'{part.where} needs either an "operation" or an "edit".')
    change = _edit(part.part("edit")) if "edit" in part.body else _operation(part.part("operation"))
    effect = None
    if (given := part.part("effect")).body:
        before, after = (given.need(key, float) for key in ("f1_before", "f1_after"))
        if not (0 <= before <= 1 and 0 <= after <= 1):
            raise part.fault("effect", "must give F1 from 0 to 1")
        effect = Effect(before, after, bool(given.get("shared", bool)))
    description = part.get("description", str) or ""
    return RecipeStep(side, change, description, effect, part.get("attribute", str))


def _edit(part: _Part) -> Edit:
    record = part.part("record")
    if not record.body:
        raise part.fault("record", "is missing")
    twin = part.each("twin", int)
    if twin is not None and not (len(twin) == 2 and 1 <= twin[0] <= twin[1]):
        raise part.fault("twin", "must say which record of how many, such as [2, 3]")
    cells = {column: record.cell(column) for column in record.body}
    if (mark := part.get("mark", str)) is not None:
        if mark not in MARKS:
            raise part.fault("mark", f"must be one of {listed(MARKS)}")
        return Edit(cells, mark=mark, twin=twin)
    if not part.need("column", str):
        raise part.fault("column", "is empty")
    if absent := [key for key in ("old", "new") if key not in part.body]:
        raise part.fault(absent[0], "is missing")
    return Edit(cells, part.body["column"], part.cell("old"), part.cell("new"), twin=twin)


def _operation(part: _Part) -> Json:
    for key in REQUIRED.get(part.need("op", str), []):
        part.need(key)
    facets = part.part("engineConfig").parts("facets", "facet")
    for facet in facets:
        facet.need("type", str)
    for each in (part, *facets, *part.part("sorting").parts("criteria", "criterion")):
        for key in (*operations.READ_KEYS, *operations.MADE_KEYS, *operations.EXPRESSION_KEYS):
            each.each(key, str) if key.endswith("Names") else each.get(key, str)
    for key in operations.INDEX_KEYS:
        if (part.get(key, int) or 0) < 0:
            raise part.fault(key, "must not be negative")
    part.get("columnCount", int)
    return {key: value for key, value in part.body.items() if key != "description"}
