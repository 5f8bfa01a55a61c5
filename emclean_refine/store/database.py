"""The job's record. Every change is one transaction, and readers never wait for the bridge."""

import contextlib
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import Any

from emclean_refine.model.errors import JobError
from emclean_refine.model.job import (
    Attribute,
    Measurement,
    Options,
    Rollback,
    Round,
    Setup,
    Snapshot,
    Source,
    Step,
)
from emclean_refine.model.ledger import Ledger

FILE = "job.sqlite"
FORMAT = 1
RECORDS: dict[type, str] = {
    Snapshot: "snapshots",
    Step: "steps",
    Measurement: "measurements",
    Round: "rounds",
    Rollback: "rollbacks",
}
SCHEMA = [
    "state (key TEXT PRIMARY KEY, body TEXT NOT NULL)",
    "labels (left_id TEXT, right_id TEXT, label INTEGER NOT NULL, PRIMARY KEY (left_id, right_id))",
    # What the user said in the panel, in order. It stands above a label; NULL is "unsure".
    "answers (left_id TEXT, right_id TEXT, label INTEGER, UNIQUE (left_id, right_id))",
    "versions (side TEXT, head INTEGER, body TEXT NOT NULL, PRIMARY KEY (side, head))",
    "blocks (digest TEXT PRIMARY KEY, data BLOB NOT NULL)",
    *(f"{table} (number INTEGER PRIMARY KEY, body TEXT NOT NULL)" for table in RECORDS.values()),
]


def holds_job(folder: Path) -> bool:
    if not (folder / FILE).is_file():
        return False
    with contextlib.closing(Store(folder)) as store:
        return store.format > 0


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        with self._translated():
            self._db = sqlite3.connect(folder / FILE, isolation_level=None, check_same_thread=False)
        if (found := self.format) > FORMAT:
            self.close()
            raise JobError(
                f"The job in {folder} has format {found}, and this emclean-refine reads up "
                f"to {FORMAT}. Upgrade emclean-refine."
            )

    @classmethod
    def existing(cls, folder: Path) -> "Store":
        if not holds_job(folder):
            raise JobError(f"There is no job in {folder}. `emclean-refine clean` starts one.")
        return cls(folder)

    @property
    def format(self) -> int:
        return int(self.sql("PRAGMA user_version")[0][0])

    @contextlib.contextmanager
    def creating(self) -> Iterator[None]:
        """The file counts as a job only once all that the block writes is in it."""
        self.sql("PRAGMA journal_mode = WAL")
        with self.transaction():
            for table in SCHEMA:
                self.sql(f"CREATE TABLE {table}")
            yield
            self.sql(f"PRAGMA user_version = {FORMAT}")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextlib.contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            hint = " Is the disk full?" if name.startswith("SQLITE_IOERR") else ""
            raise JobError(f"Cannot use the job in {self.folder}: {error}.{hint}") from error

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._translated(), self._db:
            self._db.execute("BEGIN")
            yield

    def sql(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._translated():
            return self._db.execute(statement, values).fetchall()

    def set(self, **state: object) -> None:
        for key, value in state.items():
            self.sql("REPLACE INTO state VALUES (?, ?)", key, _json(value))

    def put(self, *records: Snapshot | Step | Measurement | Round | Rollback) -> None:
        for record in records:
            table = RECORDS[type(record)]
            self.sql(f"REPLACE INTO {table} VALUES (?, ?)", record.number, _json(record))

    def labels(self) -> list[tuple[str, str, int]]:
        merged = {row[:2]: row for row in self.sql("SELECT * FROM labels")}
        merged |= {row[:2]: row for row in self.answers() if row[2] is not None}
        return list(merged.values())

    def answers(self) -> list[tuple[str, str, int | None]]:
        return self.sql("SELECT * FROM answers ORDER BY rowid")

    def put_answer(self, left_id: str, right_id: str, label: bool | None) -> None:
        self.sql("REPLACE INTO answers VALUES (?, ?, ?)", left_id, right_id, label)

    def drop_answer(self, left_id: str, right_id: str) -> None:
        self.sql("DELETE FROM answers WHERE left_id = ? AND right_id = ?", left_id, right_id)

    def replace_labels(self, labels: Iterable[tuple[str, str, bool]]) -> None:
        self.sql("DELETE FROM labels")
        self._db.executemany("INSERT INTO labels VALUES (?, ?, ?)", labels)

    def read(self) -> Ledger:
        with self.transaction():
            state = {key: json.loads(body) for key, body in self.sql("SELECT * FROM state")}
            records: dict[str, Any] = {
                table: [
                    kind(**json.loads(body))
                    for (body,) in self.sql(f"SELECT body FROM {table} ORDER BY number")
                ]
                for kind, table in RECORDS.items()
            }
        setup = state.pop("setup")
        setup["sources"] = {side: Source(**source) for side, source in setup["sources"].items()}
        setup["attributes"] = [Attribute(**attribute) for attribute in setup["attributes"]]
        return Ledger(Setup(**setup), Options(**state.pop("options")), **state, **records)


def _json(value: Any) -> str:
    return json.dumps(
        asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
    )
