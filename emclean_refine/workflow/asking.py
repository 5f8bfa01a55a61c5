"""Asking for labels in a terminal: the questions, and the file that holds the answers."""

from pathlib import Path

import pandas as pd

from emclean_refine.files import labels as label_files
from emclean_refine.files import writing
from emclean_refine.labelling import Plateau, questions
from emclean_refine.matching.linker import Linker
from emclean_refine.model.errors import InputError
from emclean_refine.model.linking import Policy
from emclean_refine.model.progress import Progress
from emclean_refine.model.tables import Engine
from emclean_refine.workflow.inputs import Inputs

TEXT_FILES = ("", ".csv", ".tsv", ".txt")


class Interview:
    def __init__(
        self,
        inputs: Inputs,
        path: Path,
        engine: Engine,
        seed: int,
        policy: Policy,
        progress: Progress,
    ) -> None:
        writing.require_output(path, inputs.named.values())
        self._path, self._seed, self._policy = path, seed, policy
        self.task = inputs.task()
        self._table = pd.DataFrame(columns=label_files.COLUMNS, dtype=object)
        if path.exists() and path.stat().st_size:
            self._table = inputs.read_labels(path)
        self._first = len(self._table)
        self._linker = Linker(
            self.task.tables, self._labels(), engine, seed, policy.relation, None, progress
        )
        self._plateau = Plateau()
        self.relink()

    def _labels(self) -> pd.DataFrame:
        return self.task.labels(self._table, str(self._path), both_classes=False)

    @property
    def answers(self) -> int:
        """Given in this interview."""
        return len(self._table) - self._first

    def relink(self) -> None:
        self.linking = self._linker.link(self._labels(), self._policy)
        self.settled = self._plateau.reached(self.linking)

    def questions(self, count: int) -> pd.DataFrame:
        """No pair that the file names is asked, whatever its answer or its split."""
        return questions(
            self.linking, count, self.task.pairs(self._table, str(self._path)), self._seed
        )

    def require_writable(self) -> None:
        if self._path.suffix.lower() not in TEXT_FILES:
            raise InputError(f"Answers are added to a CSV file. Save {self._path} as one.")

    def answer(self, left_id: str, right_id: str, label: bool | None) -> None:
        self._save(label_files.added(self._table, left_id, right_id, label))

    def back(self) -> tuple[str, str]:
        """Take back the last answer, and give its pair."""
        last = self.task.pairs(self._table.tail(1), str(self._path)).iloc[0]
        self._save(self._table.head(-1))
        return last["left_id"], last["right_id"]

    def _save(self, table: pd.DataFrame) -> None:
        writing.write(self._path, table)
        self._table = table
