"""Every version of a table that a poll saw. Versions share the blocks of cells that they have in
common, so a hand edit costs one block."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from typing import Any

from emclean_refine.model.job import Cell, Side, Version
from emclean_refine.model.recent import Recent
from emclean_refine.store.database import Store

BLOCK_ROWS = 2000
REMEMBERED = 6


class Versions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._recent: Recent[Version] = Recent()

    def heads(self, side: Side) -> set[int]:
        rows = self._store.sql("SELECT head FROM versions WHERE side = ?", side)
        return {head for (head,) in rows}

    def get(self, side: Side, head: int) -> Version:
        return self._recent.get((side, head), lambda: self._load(side, head), REMEMBERED)

    def put(self, side: Side, head: int, version: Version, base: int | None = None) -> None:
        """The very lists that it shares with the stored version `base` are not looked at again."""
        stored: list[tuple[Sequence[Cell], list[str]]] = []
        if base is not None:
            earlier, manifest = self.get(side, base), self._manifest(side, base)
            stored = [(earlier.columns[name], own) for name, own in manifest["columns"].items()]
            stored.append((earlier.ids, manifest["ids"]))

        def blocks(cells: Sequence[Cell]) -> list[str]:
            return next((own for same, own in stored if same is cells), None) or self._put_column(
                cells
            )

        manifest = {
            "ids": blocks(version.ids),
            "columns": {name: blocks(cells) for name, cells in version.columns.items()},
            "origins": version.origins,
        }
        self._store.sql("INSERT INTO versions VALUES (?, ?, ?)", side, head, json.dumps(manifest))
        self._recent.put((side, head), version, REMEMBERED)

    def _put_column(self, cells: Sequence[Cell]) -> list[str]:
        digests = []
        for start in range(0, len(cells), BLOCK_ROWS):
            data = json.dumps(cells[start : start + BLOCK_ROWS]).encode()
            digests.append(digest := hashlib.sha256(data).hexdigest()[:32])
            if not self._store.sql("SELECT 1 FROM blocks WHERE digest = ?", digest):
                self._store.sql("INSERT INTO blocks VALUES (?, ?)", digest, zlib.compress(data, 1))
        return digests

    def _manifest(self, side: Side, head: int) -> Any:
        [(body,)] = self._store.sql(
            "SELECT body FROM versions WHERE side = ? AND head = ?", side, head
        )
        return json.loads(body)

    def _load(self, side: Side, head: int) -> Version:
        manifest = self._manifest(side, head)
        columns = {name: self._load_column(blocks) for name, blocks in manifest["columns"].items()}
        return Version(self._load_column(manifest["ids"]), columns, manifest["origins"])

    def _load_column(self, digests: list[str]) -> list[Any]:
        cells = []
        for digest in digests:
            [(data,)] = self._store.sql("SELECT data FROM blocks WHERE digest = ?", digest)
            cells += json.loads(zlib.decompress(data))
        return cells
