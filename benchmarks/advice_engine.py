"""An engine whose scores are kept on disk, since the benchmarks ask for the same ones often."""

import functools
import hashlib
import sqlite3
from pathlib import Path

import numpy as np

from emclean_refine.features.cache import fingerprint
from emclean_refine.model import plugins
from emclean_refine.model.tables import Matcher, Pairs, Tables


class Remembered:
    """Delete the file whenever the engine changes. Without a file, it remembers for one run."""

    def __init__(self, name: str, file: Path | None) -> None:
        self._name, self._engine = name, plugins.load("engine", name)
        self._db = sqlite3.connect(file or ":memory:", isolation_level=None, timeout=60)
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, scores BLOB)")

    def prepare(self, tables: Tables, pairs: Pairs, seed: int) -> Matcher:
        cells = fingerprint(*tables.left.to_numpy(object).T, *tables.right.to_numpy(object).T)
        task = [f"{self._name} {seed} {tables.attributes}".encode(), cells, pairs.keys.tobytes()]
        prepared = functools.cache(lambda: self._engine.prepare(tables, pairs, seed))

        def matcher(train, labels, asked):
            parts = [*task, *(array.tobytes() for array in (train, labels, asked))]
            key = hashlib.sha256(b"|".join(parts)).digest()
            found = self._db.execute("SELECT scores FROM scores WHERE key = ?", [key]).fetchone()
            if found:
                return np.frombuffer(found[0])
            scores = np.asarray(prepared()(train, labels, asked), np.float64)
            self._db.execute("REPLACE INTO scores VALUES (?, ?)", [key, scores.tobytes()])
            return scores

        return matcher
