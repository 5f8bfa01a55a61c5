"""One operation on one table. It reads a row at a time, so any part of a table can run alone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from emclean_refine.features.tokens import each
from emclean_refine.model.job import Json
from emclean_refine.model.tables import Texts
from emclean_refine.openrefine.client import ALL_ROWS
from emclean_refine.openrefine.operations import cell_value
from emclean_refine.repairs import primitives
from emclean_refine.repairs.primitives import STRING, Chain

JOIN = ' + " " + '
SOURCE = rf"toString\((?:value|cells\[({STRING})\]\.value)\)"
SOURCES = re.compile(rf"grel:(?:if\(isBlank\(value\), )?\(?(?:{SOURCE}(?:{re.escape(JOIN)})?)+")


@dataclass(frozen=True)
class Rule:
    """Runs a chain of primitives, in one of three ways.

    Alone, it rewrites the text cells of `column`. With `sources`, it fills the blanks of `column`
    from those columns, joined by spaces. With `new`, it writes a column of that name instead.
    """

    column: str
    chain: Chain
    sources: tuple[str, ...] = ()
    new: str | None = None

    @property
    def target(self) -> str:
        return self.new or self.column

    @property
    def reads(self) -> tuple[str, ...]:
        return self.sources or (self.column,)

    @property
    def grel(self) -> str:
        calls = "".join(primitive.grel for primitive in self.chain)
        if not (self.new or self.sources):
            return f'if(type(value) == "string", value{calls}, value)'
        texts = [f"toString({'value' if c == self.column else cell_value(c)})" for c in self.reads]
        text = texts[0] if len(texts) == 1 else f"({JOIN.join(texts)})"
        return text + calls if self.new else f"if(isBlank(value), {text}{calls}, value)"

    def __call__(self, table: Mapping[str, Texts]) -> Texts:
        """The target's cells. Only the columns that the rule names are looked up."""
        cells = table[self.column].copy()
        filling = self.sources and not self.new
        rows = cells == "" if filling else np.full(len(cells), bool(self.new)) | (cells != "")
        first, *others = (table[column][rows] for column in self.reads)
        for other in others:
            first = first + " " + other
        cells[rows] = each(partial(primitives.run, self.chain), first)
        return cells

    def operation(self, columns: Sequence[str]) -> Json:
        """For a table with these columns, its id among them. A new one goes beside its base."""
        return self._operation(columns.index(self.column) + 1)

    def _operation(self, place: object) -> Json:
        common = {"engineConfig": ALL_ROWS, "expression": f"grel:{self.grel}"}
        if self.new:
            return {
                "op": "core/column-addition",
                "baseColumnName": self.column,
                "newColumnName": self.new,
                "columnInsertIndex": place,
                "onError": "set-to-blank",
                **common,
            }
        return {
            "op": "core/text-transform",
            "columnName": self.column,
            "onError": "keep-original",
            "repeat": False,
            "repeatCount": 0,
            **common,
        }

    @classmethod
    def of(cls, operation: Json) -> "Rule | None":
        """The rule whose operation this is, to the letter; None for any other operation.

        Nothing but the operation is stored, so the Python that runs is always that of its GREL.
        """
        column = operation.get("columnName") or operation.get("baseColumnName")
        expression, new = operation.get("expression"), operation.get("newColumnName")
        if not (column and expression):
            return None
        head = found[0] if (found := SOURCES.match(expression)) else ""
        try:
            sources = [primitives.unquote(s) if s else column for s in re.findall(SOURCE, head)]
            chain = primitives.read(expression[len(head) :])
        except ValueError:
            return None
        rule = cls(column, chain, () if new and sources == [column] else tuple(sources), new)
        given = {key: value for key, value in operation.items() if key != "description"}
        return rule if rule._operation(given.get("columnInsertIndex")) == given else None
