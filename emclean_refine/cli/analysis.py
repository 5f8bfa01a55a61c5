"""Commands that read tables and print a result."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from emclean_refine.cli import options, printing

if TYPE_CHECKING:
    from emclean_refine.workflow.inputs import Inputs


@click.command()
@options.tables
@options.labels(required=True)
@options.strategy
@click.option(
    "--cleaned", multiple=True, metavar="ATTRIBUTE", help="A solution so far; repeatable."
)
@click.option(
    "--skip", multiple=True, metavar="ATTRIBUTE", help="Declined or rolled back; repeatable."
)
@options.costs
@click.option(
    "--budget", type=options.MINUTES, metavar="MINUTES", help="What takes longer comes later."
)
@options.engine
@options.as_json
def rank(
    inputs: Inputs,
    labels: Path,
    strategy: str,
    measures: tuple[str, ...],
    cleaned: tuple[str, ...],
    skip: tuple[str, ...],
    costs: dict[str, float],
    budget: float | None,
    engine: str,
    seed: int,
    as_json: bool,
) -> None:
    """Rank the attributes in the order to clean them."""
    from emclean_refine.model import plugins
    from emclean_refine.ranking.ranker import Ranker

    ranker = Ranker(strategy, plugins.load("engine", engine), seed)
    task = inputs.task()
    known = task.labels(inputs.read_labels(labels), str(labels))
    ranked = ranker.rank(task.tables, known, cleaned, skip, costs, measures, budget=budget)
    rows = ranked.to_dict("records")
    ranking = [{str(key): value for key, value in row.items()} for row in rows]
    if as_json:
        printing.as_json({"strategy": strategy, "ranking": ranking})
    else:
        printing.ranking(ranking)


@click.command()
@options.tables
@options.labels(required=True)
@options.engine
@options.as_json
def evaluate(inputs: Inputs, labels: Path, engine: str, seed: int, as_json: bool) -> None:
    """Measure matching: on the test split if the labels have one, else cross-validated."""
    from emclean_refine import evaluation
    from emclean_refine.model import plugins

    matcher = plugins.load("engine", engine)
    task = inputs.task()
    known = task.labels(inputs.read_labels(labels), str(labels), with_test=True)
    result = evaluation.evaluate(task.tables, known, matcher, seed).summary()
    (printing.as_json if as_json else printing.evaluation)(result)
    if not as_json:
        printing.say(
            "This is F1 on these labels. Pairs that `label` chose are harder than average."
        )
