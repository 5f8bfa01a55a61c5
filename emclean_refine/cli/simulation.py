"""The command that compares strategies against known true values."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import TYPE_CHECKING

import click

from emclean_refine.cli import options, printing
from emclean_refine.model.job import Json, Options

if TYPE_CHECKING:
    from emclean_refine.workflow.inputs import Inputs

STRATEGIES = "gain", "basic", "enhanced"


def _orders(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]]:
    orders = {}
    for number, value in enumerate(values, 1):
        name, named, order = value.partition("=")
        names = next(csv.reader([order if named else value], skipinitialspace=True), [])
        name = name if named else f"order {number}"
        if not (name and names) or name in orders or len(set(names)) < len(names):
            raise click.BadParameter("give each order its own name, and each attribute once")
        orders[name] = names
    return orders


@click.command()
@options.tables
@options.labels(required=True)
@click.option("--true-left", required=True, metavar="TABLE", help="LEFT with its true values.")
@click.option("--true-right", metavar="TABLE", help="RIGHT with its true values.")
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    help="To compare; repeatable. By default gain, basic and enhanced.",
)
@click.option(
    "--order",
    "orders",
    multiple=True,
    metavar="[NAME=]ATTRIBUTE,...",
    callback=_orders,
    help="An order of your own to compare; repeatable.",
)
@options.costs
@click.option(
    "--budget",
    "budgets",
    type=options.MINUTES,
    multiple=True,
    metavar="MINUTES",
    help="Repeatable. By default six, up to the cost of cleaning everything.",
)
@click.option("--out", type=options.FILE, help="An SVG file for the figure of F1 against budget.")
@options.engine
@options.as_json
def simulate(
    inputs: Inputs,
    labels: Path,
    true_left: str,
    true_right: str | None,
    strategies: tuple[str, ...],
    orders: dict[str, list[str]],
    costs: dict[str, float],
    budgets: tuple[float, ...],
    out: Path | None,
    engine: str,
    seed: int,
    as_json: bool,
) -> None:
    """Compare strategies: run the loop with a simulated user who restores the true values."""
    from emclean_refine.files.records import identify
    from emclean_refine.files.writing import require_output, write_text
    from emclean_refine.model import plugins
    from emclean_refine.report.chart import figure
    from emclean_refine.simulation.truth import aligned
    from emclean_refine.simulation.user import Simulation

    if bool(inputs.right) != bool(true_right):
        raise click.UsageError("RIGHT and --true-right go together.")
    if out:
        require_output(out, [*inputs.named.values(), labels, true_left, true_right])
        if out.suffix.lower() != ".svg":
            raise click.UsageError("The figure is SVG: end the name of --out in .svg.")
    matcher, task = plugins.load("engine", engine), inputs.task()
    known = task.labels(inputs.read_labels(labels), str(labels), with_test=True)
    left = identify(inputs.table(true_left), true_left, inputs.id_column)
    right = identify(inputs.table(true_right), true_right, inputs.id_column) if true_right else None
    truth = aligned(task.tables, left, right)
    simulation = Simulation(task.tables, truth, known, matcher, Options(costs=costs, seed=seed))
    result = simulation.compare(strategies or STRATEGIES, orders, budgets, printing.progress)
    (printing.as_json if as_json else _print)(result)
    if out:
        write_text(out, figure(result))
        printing.say(f"Wrote {out}.")


def _print(result: Json) -> None:
    click.echo(
        f"F1 is {result['f1_start']:.1%} at the start and {result['f1_clean']:.1%} "
        f"with every true value, by {result['method']}.\n"
    )
    printing.table(
        ["Within minutes", *(f"{b:g}" for b in result["budgets"]), "Spent", "Kept, in order"],
        [
            [
                plan["name"],
                *(f"{run['f1']:.1%}" for run in plan["runs"]),
                f"{plan['runs'][-1]['minutes']:g}",
                ", ".join(plan["runs"][-1]["cleaned"]) or "nothing",
            ]
            for plan in result["plans"]
        ],
    )
