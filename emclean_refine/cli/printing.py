"""Results for people. Users' text is never read as markup or as terminal codes."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

import click

from emclean_refine.model.job import Json

BAR_WIDTH = 12

T = TypeVar("T")


def plain(text: object) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def say(message: str) -> None:
    click.echo(plain(message), err=True)


def progress(parts: Sequence[T], doing: str) -> Iterable[T]:
    """A bar on a terminal, and elsewhere one line, for work that has several parts."""
    if len(parts) < 2:
        yield from parts
        return
    with click.progressbar(parts, label=doing, file=sys.stderr) as bar:
        yield from bar


def as_json(result: Json) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False))


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table

    drawn = Table(box=None, pad_edge=False)
    for title in header:
        drawn.add_column(title, overflow="fold")
    for row in rows:
        drawn.add_row(*map(plain, row))
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(drawn)


def ranking(rows: Sequence[Json]) -> None:
    if not rows:
        click.echo("No attribute is left to rank.")
        return
    top = max(row["score"] for row in rows)
    block = "█" if "utf" in (sys.stdout.encoding or "").lower() else "#"
    titles = ["F1 gain", "Range", "Minutes", "Per minute"] if "gain" in rows[0] else ["Score"]
    table(
        ["#", "Attribute", *titles, "", "In labelled matches"],
        [
            [
                place,
                row["attribute"]
                + ("" if row["right_column"] == row["attribute"] else f" = {row['right_column']}"),
                *(_forecast(row) if "gain" in row else [f"{row['score']:.3f}"]),
                _hindrance(row)
                or (block * round(BAR_WIDTH * row["score"] / top) if top > 0 else ""),
                "empty" if row["empty"] else f"{row['differing']} differ, {row['blank']} blank",
            ]
            for place, row in enumerate(rows, 1)
        ],
    )
    if not any(row.get("worth", True) for row in rows):
        click.echo("Nothing looks worth cleaning.")


def _forecast(row: Json) -> list[str]:
    gain, low, high = (f"{100 * row[key]:+.1f}" for key in ("gain", "low", "high"))
    return [gain, f"{low} to {high}", f"{row['minutes']:.0f}", f"{row['score']:.2f}"]


def _hindrance(row: Json) -> str:
    if not row.get("worth", True):
        return "not worth it"
    return "" if row.get("fits", True) else "over budget"


def evaluation(result: Json) -> None:
    low, high = result["interval"]
    click.echo(f"F1         {result['f1']:6.1%}  (95% interval {low:.1%} to {high:.1%})")
    click.echo(f"Precision  {result['precision']:6.1%}")
    click.echo(f"Recall     {result['recall']:6.1%}")
    click.echo(f"{result['wrong']} of {result['pairs']} pairs wrong, by {result['method']}.")
    if result["warning"]:
        say(result["warning"])


def outcome(status: Json) -> str:
    cleaned = f"Solutions, in order: {', '.join(status['solutions']) or 'none'}."
    if status["f1"] is None or not status["current"]:
        return cleaned
    return f"{cleaned} F1 went from {status['f1_start']:.1%} to {status['f1']:.1%}."


def status(result: Json) -> None:
    if not result["current"]:
        say("The latest changes are not measured yet: these figures are from before them.")
    if result["evaluation"]:
        evaluation(result["evaluation"])
    if result["problem"]:
        say(result["problem"])
    budget = f" of {result['budget']:g}" if result["budget"] else ""
    click.echo(f"Cleaning time: {result['seconds'] / 60:.1f}{budget} minutes.")
    click.echo(plain(outcome(result)) + "\n")
    ranking(result["ranking"])
    if result["steps"]:
        click.echo()
        table(
            ["#", "Table", "Step", "F1", ""],
            [
                [
                    s["number"],
                    result["tables"][s["table"]]["name"],
                    s["description"],
                    _effect(s),
                    _remark(s),
                ]
                for s in result["steps"]
            ],
        )


def _effect(step: Json) -> str:
    if step["f1_before"] is None or step["f1_after"] is None:
        return "not measured"
    return f"{step['f1_before']:.1%} -> {step['f1_after']:.1%}"


def _remark(step: Json) -> str:
    remarks = [
        step["state"] != "kept" and step["state"],
        step["together"] and f"measured together with {', '.join(map(str, step['together']))}",
        step["labelled"] and "hand edit of a labelled row",
    ]
    return "; ".join(filter(None, remarks))
