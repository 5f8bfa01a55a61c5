"""From what the user named to checked tables and labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from emclean_refine.features.pairing import pair_up
from emclean_refine.files import labels as label_files
from emclean_refine.files import reading
from emclean_refine.files.records import Records, identify
from emclean_refine.model.job import DEFAULT_URL, Attribute, Side
from emclean_refine.model.tables import Tables
from emclean_refine.openrefine.client import Client

PREFIX = "refine:"


@dataclass(frozen=True, eq=False)
class Task:
    records: dict[Side, Records]
    tables: Tables

    @classmethod
    def of(cls, left: Records, right: Records | None, attributes: Sequence[Attribute]) -> "Task":
        records: dict[Side, Records] = {"left": left, **({"right": right} if right else {})}
        return cls(records, pair_up(left, right, attributes))

    @property
    def ids(self) -> tuple[list[str], list[str] | None]:
        tables = self.tables
        return tables.left.index.tolist(), None if tables.single else tables.right.index.tolist()

    def labels(
        self, table: pd.DataFrame, name: str, *, with_test: bool = False, both_classes: bool = True
    ) -> pd.DataFrame:
        """Labels that fit these tables, by default with both classes to learn from."""
        labels = label_files.check(table, name, *self.ids, with_test=with_test)
        if both_classes:
            label_files.require_both_classes(labels[~labels["test"]], name)
        return labels

    def pairs(self, table: pd.DataFrame, name: str) -> pd.DataFrame:
        return label_files.pairs(table, name, *self.ids)

    @property
    def ignored(self) -> dict[Side, list[str]]:
        """The columns that take no part in matching."""
        used = {"left": self.tables.left, "right": self.tables.right}
        return {
            side: [name for name in records.data.columns if name not in used[side].columns]
            for side, records in self.records.items()
        }


@dataclass(frozen=True)
class Inputs:
    """Tables as the command line names them: each a file, or `refine:` and a project."""

    left: str
    right: str | None = None
    url: str | None = None
    id_column: str | None = None
    attributes: Sequence[Attribute] = ()
    encoding: str | None = None
    separator: str | None = None

    @property
    def named(self) -> dict[Side, str]:
        return {"left": self.left, **({"right": self.right} if self.right else {})}

    @property
    def server(self) -> str | None:
        """The address of the user's OpenRefine, where the inputs call for one."""
        projects = any(map(project_name, self.named.values()))
        return self.url or (DEFAULT_URL if projects else None)

    def task(self) -> Task:
        left = self._records(self.left)
        return Task.of(left, self._records(self.right) if self.right else None, self.attributes)

    def read_labels(self, path: Path) -> pd.DataFrame:
        # A separator that the tables need says nothing about this file, whose header settles it.
        return reading.read(path, reading.Reading(self.encoding))

    def table(self, source: str) -> pd.DataFrame:
        if wanted := project_name(source):
            client = Client(self.url or DEFAULT_URL)
            return client.read(client.find(wanted)[0]).text()
        return reading.read(Path(source), reading.Reading(self.encoding, self.separator))

    def _records(self, source: str) -> Records:
        return identify(self.table(source), source, self.id_column)


def project_name(source: str) -> str | None:
    return source.removeprefix(PREFIX) if source.startswith(PREFIX) else None
