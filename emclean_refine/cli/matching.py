"""Commands that match whole tables."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from emclean_refine.cli import options, printing
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Json
from emclean_refine.model.linking import SHAPES, Policy, Shape

if TYPE_CHECKING:
    from emclean_refine.workflow.inputs import Inputs


@click.command()
@options.tables
@options.labels(required=False)
@click.option(
    "--pairs", type=options.FILE, help="Judge just these left_id,right_id, in place of blocking."
)
@click.option(
    "--out",
    type=options.FILE,
    required=True,
    help="The result: .csv, .tsv, .xlsx, .parquet or .jsonl.",
)
@click.option(
    "--shape",
    type=click.Choice(SHAPES),
    default="links",
    help="The pairs of ids; both tables joined, with their unmatched rows; or rows by cluster.",
)
@click.option(
    "--review", type=options.FILE, help="Also write the ties and the doubtful pairs here."
)
@click.option("--explain", is_flag=True, help="Add each attribute's weight to the links.")
@options.policy
@options.scheduler
@options.engine
@options.as_json
def match(
    inputs: Inputs,
    labels: Path | None,
    pairs: Path | None,
    out: Path,
    shape: Shape,
    review: Path | None,
    explain: bool,
    scheduler: str | None,
    engine: str,
    seed: int,
    as_json: bool,
    **choices: Any,
) -> None:
    """Link the tables, or cluster the duplicates in one. Labels help, but none are needed."""
    from emclean_refine.files import writing
    from emclean_refine.model import plugins
    from emclean_refine.partitioned import matching as partitioned
    from emclean_refine.workflow.matching import Request

    for path in filter(None, (out, review)):
        writing.require_output(path, [*inputs.named.values(), labels, pairs])
    if review and (pairs or review.resolve() == out.resolve()):
        raise InputError("--review needs a file of its own, and does not go with --pairs.")
    request = Request(plugins.load("engine", engine), seed, Policy(**choices), shape, explain)
    with contextlib.ExitStack() as stack:
        if scheduler:
            task = stack.enter_context(
                partitioned.task(scheduler, inputs, request, printing.progress)
            )
        else:
            task = inputs.task()
        known = None
        if labels:
            known = task.labels(inputs.read_labels(labels), str(labels), both_classes=False)
        asked = task.pairs(inputs.read_labels(pairs), str(pairs)) if pairs else None
        result = request.run(task, known, asked, printing.progress)
    writing.write(out, result.table)
    if review and result.review is not None:
        writing.write(review, result.review)
    if as_json:
        printing.as_json(result.summary)
    else:
        _describe(result.summary, out)


def _describe(summary: Json, out: Path) -> None:
    def line(text: str) -> None:
        click.echo(printing.plain(text))

    compared = (
        left if left == right else f"{left} = {right}" for left, right in summary["attributes"]
    )
    line(f"Compared: {', '.join(compared)}.")
    if "relation" not in summary:
        line(f"{summary['links']:,} of {summary['pairs']:,} pairs are links. Written to {out}.")
        return
    how = f"in {summary['clusters']:,} clusters"
    if summary["relation"] != "clusters":
        how = summary["relation"] + (
            " (inferred; --relation overrules)" if summary["inferred"] else ""
        )
    line(f"{summary['links']:,} links, {how}, at a score of {summary['threshold']:g} or more.")
    for side, count in summary["unmatched"].items():
        line(
            f"{count:,} {side} rows have no link; "
            f"{summary['without_candidates'][side]:,} of them had no candidate."
        )
    if estimate := summary["estimate"]:
        basis = f"and {summary['labels']:,} labels" if summary["labels"] else "alone, so roughly"
        line(
            f"Estimated for the whole tables from the scores {basis}: F1 {estimate['f1']:.0%}, "
            f"precision {estimate['precision']:.0%}, recall {estimate['recall']:.0%}."
        )
    if summary["review"]:
        ties = f" ({summary['ties']:,} are ties, and not linked)" if summary["ties"] else ""
        line(f"{summary['review']:,} pairs are in doubt{ties}: --review lists them, `label` asks.")
    line(f"Written to {out}.")


@click.command()
@options.tables
@options.labels(required=False)
@click.option("--rows", type=click.IntRange(1), default=1000, help="To keep of each table.")
@click.option(
    "--out", type=options.FOLDER, required=True, help="Gets left.csv, right.csv and labels.csv."
)
@options.seed
@options.as_json
def sample(
    inputs: Inputs, labels: Path | None, rows: int, out: Path, seed: int, as_json: bool
) -> None:
    """Cut large tables down for cleaning by hand, keeping labelled records and likely partners."""
    from emclean_refine.files import writing
    from emclean_refine.workflow.matching import sampled

    for name in ("left", "right", "labels"):
        writing.require_output(out / f"{name}.csv", [*inputs.named.values(), labels])
    table = inputs.read_labels(labels) if labels else None
    parts = sampled(inputs.task(), table, str(labels), rows, seed, printing.progress)
    for name, part in parts.items():
        writing.write(out / f"{name}.csv", part)
    sizes = {name: len(part) for name, part in parts.items()}
    if as_json:
        printing.as_json({"rows": sizes})
    else:
        click.echo("\n".join(f"{out / name}.csv: {size:,} rows" for name, size in sizes.items()))
