"""The search in a process of its own.

A thread would share the interpreter with the measuring of F1, and cannot be stopped in the middle
of an engine's run.
"""

import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection

import pandas as pd

from emclean_refine.model import plugins
from emclean_refine.model.errors import JobError, explained
from emclean_refine.model.tables import Tables
from emclean_refine.proposals.candidates import Edits
from emclean_refine.proposals.findings import Finding
from emclean_refine.proposals.search import Proposal, Search

GLANCE_SECONDS = 0.02


@dataclass(frozen=True, eq=False)
class Request:
    tables: Tables
    labels: pd.DataFrame
    engine: str
    seed: int
    edits: Edits


@dataclass(frozen=True, eq=False)
class Found:
    """All that is known so far."""

    findings: tuple[Finding, ...] = ()
    proposals: tuple[Proposal, ...] = ()
    warning: str | None = None


def run(request: Request, wanted: Callable[[], bool]) -> Iterator[Found]:
    """Ends the process as soon as the result is no longer `wanted`."""
    if sys.platform == "win32":
        context = multiprocessing.get_context("spawn")
    else:  # which imports once for all searches; to fork a process with threads is unsafe
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__])
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(request, sender), daemon=True)
    with sender:
        process.start()
    try:
        while wanted():
            if receiver.poll(GLANCE_SECONDS):
                if (news := receiver.recv()) is None:
                    return
                if isinstance(news, str):
                    raise JobError(news)
                yield news
    except EOFError as error:
        raise JobError("The search for repairs was cut off. Memory may be short.") from error
    finally:
        process.terminate()
        process.join()
        receiver.close()


def _serve(request: Request, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the bridge's to handle
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that an engine can clear up
    if sys.platform != "win32":
        os.nice(10)  # the user's next change comes first
    logging.disable(logging.WARNING)  # about columns that are only being tried
    try:
        for found in _stages(request):
            sender.send(found)
        sender.send(None)
    except BrokenPipeError:
        pass  # the bridge has gone
    except Exception as error:  # an engine is anyone's code
        sender.send(explained("The search for repairs", error))


def _stages(request: Request) -> Iterator[Found]:
    engine = plugins.load("engine", request.engine)
    # The user applies any one of them, so each is measured alone.
    search = Search(
        request.tables, request.labels, engine, request.seed, edits=request.edits, stacked=False
    )
    shown = {each.repair: each for each in search.unmeasured()}
    yield Found(proposals=tuple(shown.values()))
    findings, measured = tuple(search.findings()), {}
    yield Found(findings, tuple(shown.values()), search.warning)
    for proposal in search.run():
        measured[proposal.repair] = proposal
        # One repair of a team would show the gain of all.
        if not (proposal.shared and proposal.verdict == "gain"):
            yield Found(findings, tuple((shown | measured).values()), search.warning)
    yield Found(findings, tuple(measured.values()), search.warning)
