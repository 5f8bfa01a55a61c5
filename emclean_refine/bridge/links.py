"""The panel's links: their figures, the question being asked, and what its buttons do."""

import base64
import threading
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from emclean_refine.bridge.background import Background
from emclean_refine.files import writing
from emclean_refine.files.labels import COLUMNS, PAIR
from emclean_refine.labelling import Plateau, questions
from emclean_refine.matching.delivery import deliver
from emclean_refine.matching.sidebyside import side_by_side
from emclean_refine.model.errors import InputError, JobError
from emclean_refine.model.job import Json, Side
from emclean_refine.model.ledger import Ledger
from emclean_refine.model.linking import SHAPES, Policy
from emclean_refine.workflow import links, writeback
from emclean_refine.workflow.job import Job

QUEUED = 20  # questions, so that the next is there at once while the links are renewed
PAGE = 8
PATIENCE = 500  # seconds that a download waits for the links
FORMATS = ("csv", "xlsx", "parquet")


class LinksDesk:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._link = links.JobLinker(job)
        self._background = Background(job, "Matching", links.basis, self._renew)
        self._plateau = Plateau()
        self._lock = threading.Lock()
        self._latest: links.Links | None = None  # perhaps stale, and then shown as such
        self._figures: Json | None = None
        self._queue: list[tuple[str, str]] = []
        self._asking: tuple[str, str] | None = None  # it stays until answered, whatever is learnt

    def _renew(self, ledger: Ledger) -> links.Links:
        found = self._link(ledger)
        passed = pd.DataFrame(self._job.store.answers(), columns=COLUMNS, dtype=object)
        queue = questions(found.linking, QUEUED, passed, ledger.options.seed)
        figures = found.linking.summary() | found.linker.blocked()
        with self._lock:
            self._latest, self._queue = found, list(queue[PAIR].itertuples(index=False, name=None))
            self._figures = figures | {"settled": self._plateau.reached(found.linking)}
        return found

    def view(self) -> Json:
        result, answers = self._background.get(), self._job.store.answers()
        with self._lock:
            return {
                "current": isinstance(result, links.Links),
                "basis": str(links.basis(self._latest.ledger)) if self._latest else None,
                "problem": result if isinstance(result, str) else None,
                "figures": self._figures,
                "policy": vars(self._job.ledger.options.policy),
                "answers": len(answers),
                "question": self._question({answer[:2] for answer in answers}),
            }

    def _question(self, answered: set[tuple[str, str]]) -> Json | None:
        if self._latest is None:
            return None
        tables = self._latest.linking.roster.all
        self._asking = next(
            (
                pair
                for pair in (self._asking, *self._queue)
                if pair
                and pair not in answered
                and pair[0] in tables.left.index
                and pair[1] in tables.right.index
            ),
            None,
        )
        if self._asking is None:
            return None
        return {"pair": self._asking, "fields": side_by_side(tables, *self._asking)}

    def _current(self) -> links.Links:
        result = self._background.wait(PATIENCE)
        if not isinstance(result, links.Links):
            raise JobError(result or "The links are not ready yet.")
        return result

    def _answer(self, call: Json, side: Side) -> None:
        left, right = map(str, call["pair"])
        links.answer(self._job, left, right, None if call["label"] is None else bool(call["label"]))

    def _back(self, call: Json, side: Side) -> None:
        self._asking = links.take_back(self._job)

    def _policy(self, call: Json, side: Side) -> None:
        links.set_policy(self._job, Policy(call["relation"], call["threshold"], call["precision"]))

    def _write(self, call: Json, side: Side) -> None:
        found = self._current()
        with self._job.lock:
            writeback.write_back(self._job, found, side, call["columns"])

    def _browse(self, call: Json, side: Side) -> Json:
        """A page of the links or of the review queue, each pair with the reasons for its score."""
        found = self._latest or self._current()
        linking, tables = found.linking, found.linking.roster.distinct
        chosen = linking.doubtful if call["doubtful"] else linking.linked
        if wanted := str(call["query"]).strip():
            named = _holding(tables.left, wanted), _holding(tables.right, wanted)
            chosen = chosen & (named[0][linking.pairs.left] | named[1][linking.pairs.right])
        at = np.flatnonzero(chosen)
        start = min(max(int(call["page"]), 0), max(len(at) - 1, 0) // PAGE) * PAGE
        page = linking.listed(at[start : start + PAGE])
        weights = found.linker.explain(page, found.labels).to_dict("records")
        rows = [
            {
                "pair": pair,
                "score": score,
                "status": status,
                "fields": [
                    field | {"weight": own.get(field["name"])}
                    for field in side_by_side(tables, *pair)
                ],
            }
            for (*pair, score, status), own in zip(
                page.itertuples(index=False), weights, strict=True
            )
        ]
        return {"rows": rows, "start": start, "total": len(at), "size": PAGE}

    def _download(self, call: Json, side: Side) -> Json:
        shape, ending = call["shape"], call["format"]
        if shape not in (*SHAPES, "labels") or ending not in FORMATS:
            raise InputError("There is no such download.")
        if shape == "labels":
            table = links.labels_table(self._job.store)
        else:
            found = self._current()
            table = deliver(found.linking, links.records(self._job, found.ledger), shape)
        name = f"{self._job.ledger.setup.sources['left'].name}.{shape}.{ending}"
        content = base64.b64encode(writing.encode(table, f".{ending}")).decode()
        return {"file": {"name": name, "content": content}}

    @property
    def actions(self) -> Mapping[str, Callable[[Json, Side], Json | None]]:
        """Each gives its own answer, or None where the job's state is the answer."""
        return {
            "answer": self._answer,
            "back": self._back,
            "policy": self._policy,
            "write-back": self._write,
            "browse": self._browse,
            "download": self._download,
        }


def _holding(table: pd.DataFrame, text: str) -> "np.typing.NDArray[np.bool_]":
    """The rows with that id, or with that text in a cell."""
    found, folded = np.asarray(table.index == text), text.casefold()
    for name in table.columns:
        found = found | np.array([folded in cell.casefold() for cell in table[name].tolist()], bool)
    return found
