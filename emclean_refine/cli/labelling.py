"""Commands for labels: asking for them in the terminal, and taking them out of a job."""

from __future__ import annotations

import contextlib
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emclean_refine.cli import options, printing
from emclean_refine.cli.printing import say
from emclean_refine.model.job import Json
from emclean_refine.model.linking import Policy

if TYPE_CHECKING:
    from emclean_refine.workflow.asking import Interview
    from emclean_refine.workflow.inputs import Inputs

ANSWERS = {"y": True, "n": False, "u": None}
KEYS = "Are they the same? [y]es  [n]o  [u]nsure  [b]ack  [q]uit"
SETTLED = "The last answers have hardly changed the links. This is a good time to stop."
PATIENCE = 0.15  # seconds that the next question waits to learn from the last answer


@click.command()
@options.tables
@click.option(
    "--labels",
    type=options.FILE,
    required=True,
    help="The CSV file that gets the answers. It need not exist.",
)
@click.option(
    "--next",
    "count",
    type=click.IntRange(1),
    metavar="N",
    help="Stop after N answers. With --json, only print the next N pairs.",
)
@options.policy
@options.engine
@options.as_json
def label(
    inputs: Inputs,
    labels: Path,
    count: int | None,
    engine: str,
    seed: int,
    as_json: bool,
    **choices: Any,
) -> None:
    """Answer the questions that teach matching the most. Each answer is saved at once."""
    from emclean_refine.model import plugins
    from emclean_refine.workflow.asking import Interview

    matcher = plugins.load("engine", engine)
    interview = Interview(inputs, labels, matcher, seed, Policy(**choices), printing.progress)
    if as_json:
        pairs = interview.questions(count or 1)[["left_id", "right_id", "score"]]
        printing.as_json({"pairs": pairs.to_dict("records")})
        return
    interview.require_writable()
    with contextlib.suppress(KeyboardInterrupt, EOFError):
        _converse(interview, count)
    click.echo(printing.plain(f"Answers added to {labels}: {interview.answers}."))


def _converse(interview: Interview, count: int | None) -> None:
    from emclean_refine.matching.sidebyside import side_by_side

    again: tuple[str, str] | None = None
    learning: threading.Thread | None = None
    while count is None or interview.answers < count:
        waiting = interview.questions(1)
        if not (again or len(waiting)):
            say("No pair is left to ask about.")
            return
        pair = again or (waiting["left_id"].iloc[0], waiting["right_id"].iloc[0])
        _show(interview.answers + 1, pair, side_by_side(interview.task.tables, *pair))
        if interview.settled:
            say(SETTLED)
        if (key := _key("ynuq" + "b" * bool(interview.answers))) == "q":
            return
        again = interview.back() if key == "b" else None
        if key in ANSWERS:
            interview.answer(pair[0], pair[1], ANSWERS[key])
        # On large tables the learning goes on while the user reads the next pair.
        if not (learning and learning.is_alive()):
            learning = threading.Thread(target=interview.relink, daemon=True)
            learning.start()
        learning.join(PATIENCE if sys.stdin.isatty() else None)


def _key(allowed: str) -> str:
    say(KEYS)
    while True:
        key = click.getchar() if sys.stdin.isatty() else sys.stdin.read(1) or "q"
        if len(key) == 1 and key.lower() in allowed:
            return key.lower()


def _show(number: int, pair: tuple[str, str], fields: list[Json]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for title in (f"Question {number}", *pair):
        table.add_column(Text(printing.plain(title)), overflow="fold")
    for field in fields:
        cells = (
            Text.assemble(
                *(
                    (printing.plain(p["text"]), "black on yellow" * p["differs"])
                    for p in field[side]
                )
            )
            for side in ("left", "right")
        )
        table.add_row(Text(printing.plain(field["name"]), "dim"), *cells)
    Console(stderr=True).print("", table)


@click.command("export-labels")
@options.job
@click.option("--out", type=options.FILE, required=True, help="The file to write.")
def export_labels(folder: Path, out: Path) -> None:
    """Write a job's labels, with the answers given in its panel, for `match` and the others."""
    from emclean_refine.files import writing
    from emclean_refine.store.database import FILE, Store
    from emclean_refine.workflow.links import labels_table

    with contextlib.closing(Store.existing(folder)) as store:
        sources = [source.path for source in store.read().setup.sources.values()]
        writing.require_output(out, [*sources, *folder.glob(f"{FILE}*")])
        table = labels_table(store)
    writing.write(out, table)
    click.echo(printing.plain(f"{len(table):,} labels written to {out}."))
