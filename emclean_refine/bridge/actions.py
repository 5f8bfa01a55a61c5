"""What each of the panel's buttons does to a job."""

from collections.abc import Callable, Mapping

import pandas as pd

from emclean_refine.bridge import forms
from emclean_refine.files.labels import PAIR
from emclean_refine.model.errors import InputError, JobError
from emclean_refine.model.job import Json
from emclean_refine.workflow import attributes, loop, mirror, opening, recovery, rollback
from emclean_refine.workflow.job import Job

EXTRA_MINUTES = 10


def _steps(job: Job, numbers: list[int]) -> list[int]:
    if not all(isinstance(n, int) and 1 <= n <= len(job.ledger.steps) for n in numbers):
        raise JobError("There is no such step.")
    return numbers


def _upload_labels(job: Job, call: Json) -> None:
    labels = opening.fitting_labels(job, *forms.uploaded(call["labels"]))
    # They join the labels that the job has, and win where both name a pair.
    merged = pd.concat([job.labels(), labels]).drop_duplicates(PAIR, keep="last")
    job.set_labels(merged, job.ledger.labels["digest"])


ACTIONS: Mapping[str, Callable[[Job, Json], None]] = {
    "start": lambda job, call: loop.start(job, call["attribute"]),
    "skip": lambda job, call: loop.skip(job, call["attribute"]),
    "done": lambda job, call: loop.done(job),
    "settle": lambda job, call: loop.settle(job, roll_back=bool(call["roll_back"])),
    "roll-back": lambda job, call: rollback.roll_back(job, _steps(job, call["steps"])),
    "reverse": lambda job, call: rollback.reverse(job),
    "bring-back": lambda job, call: recovery.bring_back(job),
    "mirror": lambda job, call: mirror.mirror(job, *_steps(job, [call["step"]])),
    "pause": lambda job, call: loop.pause(job, bool(call["paused"])),
    "extend": lambda job, call: loop.extend(job, EXTRA_MINUTES),
    "labels": _upload_labels,
    "pair": lambda job, call: attributes.pair_anew(job, *forms.chosen(call)),
}


def perform(job: Job, call: Json) -> None:
    if call["action"] not in ACTIONS:
        raise InputError("The bridge does not know that action. Reload the page.")
    with job.lock:
        job.notice = None
        ACTIONS[call["action"]](job, call)
        job.announce()
