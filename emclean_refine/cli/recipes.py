"""Commands that export a recipe and replay one."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from emclean_refine.cli import options, printing
from emclean_refine.cli.jobs import until_stopped
from emclean_refine.cli.printing import plain, say
from emclean_refine.model.job import Json, Side

if TYPE_CHECKING:
    from emclean_refine.workflow.inputs import Inputs

SIDE = click.Choice(["left", "right"])
INTERRUPTED = 130
COUNTS = "Cells changed: {cells:,}. Rows added: {rows_added:,}, removed: {rows_removed:,}."
EXAMPLE = 'row {row}, {column}: "{old}" -> "{new}"'


@click.command()
@click.option("--job", "folder", type=options.FOLDER, required=True, help="The job folder.")
@click.option("--out", type=options.FILE, required=True, help="The file to write.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["recipe", "openrefine"]),
    default="recipe",
    help="openrefine writes one table's operations, to paste into OpenRefine's Apply dialog.",
)
@click.option("--table", type=SIDE, help="For --format openrefine. By default the left.")
def recipe(folder: Path, out: Path, form: str, table: Side | None) -> None:
    """Export every step of a job that was not undone or rolled back."""
    from emclean_refine.recipes import export

    if table and form == "recipe":
        raise click.UsageError("A recipe holds both tables. --table is for --format openrefine.")
    steps, notes = export.save(folder, out, None if form == "recipe" else table or "left")
    for note in notes:
        say(f"Note: {note}")
    say(f"Wrote {out}. Steps: {steps}.")


def _renames(
    _: click.Context, __: click.Parameter, values: tuple[str, ...]
) -> list[tuple[str, str]]:
    parts = [value.partition("=") for value in values]
    if not all(old and new for old, _, new in parts):
        raise click.BadParameter("write the recipe's name for a column, then =, then the table's")
    return [(old, new) for old, _, new in parts]


@click.command()
@click.argument("path", metavar="RECIPE", type=options.FILE)
@options.tables
@click.option("--out", type=options.FOLDER, help="The folder for left.csv and right.csv.")
@click.option(
    "--map",
    "renames",
    multiple=True,
    metavar="[left:|right:]OLD=NEW",
    callback=_renames,
    help="The recipe's column OLD is called NEW here; repeatable.",
)
@click.option("--skip", multiple=True, type=int, metavar="N", help="Leave out step N; repeatable.")
@click.option("--table", type=SIDE, help="Replay only that table's steps, on the one table named.")
@click.option("--dry-run", is_flag=True, help="Change nothing; show counts and example changes.")
@click.option("--trust", is_flag=True, help="Allow steps that run code or reach the network.")
@options.labels(required=False)
@options.scheduler
@options.engine
@options.as_json
def replay(
    path: Path,
    inputs: Inputs,
    out: Path | None,
    renames: list[tuple[str, str]],
    skip: tuple[int, ...],
    table: Side | None,
    dry_run: bool,
    trust: bool,
    labels: Path | None,
    scheduler: str | None,
    engine: str,
    seed: int,
    as_json: bool,
) -> None:
    """Apply a recipe, or OpenRefine's operations JSON, to other tables: all of it or nothing.

    Files stay as they are, and the cleaned tables go into --out. refine: projects are changed.
    With --labels, F1 is measured after each step.
    """
    with until_stopped():
        from emclean_refine.recipes import document
        from emclean_refine.recipes.plan import Choices
        from emclean_refine.recipes.replay import Replay

        loaded, judging = document.load(path), None
        if labels:
            from emclean_refine.model import plugins
            from emclean_refine.recipes.scoring import Judging

            judging = Judging(labels, plugins.load("engine", engine), seed)
        for note in loaded.notes:
            say(f"Note: {note}")
        choices = Choices(renames, set(skip), trust, table, dry_run)
        if scheduler:
            from emclean_refine.partitioned import replay as partitioned

            if dry_run or labels or not out:
                raise click.UsageError(
                    "--scheduler needs --out, and takes no --dry-run or --labels."
                )
            done = partitioned.replay(scheduler, loaded, inputs, choices, out, printing.progress)
            (printing.as_json if as_json else _print_written)(done)
            return
        report = Replay(loaded, inputs, choices, say).run(out, judging)
        (printing.as_json if as_json else _print)(report)
        return
    say("Stopped. No project and no file is left half changed.")
    raise SystemExit(INTERRUPTED)


def _print_written(done: Json) -> None:
    written = " and ".join(done["written"].values())
    click.echo(plain(f"Steps replayed: {done['replayed']}. Wrote {written}."))


def _print(report: Json) -> None:
    for step in report["steps"]:
        outcome = step["result"] or f"Not made, because {step['missed']}."
        click.echo(plain(f"{step['number']}. {step['table']}: {outcome}"))
        for line in _details(step):
            click.echo(plain(f"   {line}"))
    missed = sum(bool(step["missed"]) for step in report["steps"])
    summary = [
        f"Steps {'tried' if report['dry_run'] else 'replayed'}: {len(report['steps']) - missed}.",
        missed and f"Hand edits not made: {missed}.",
        report["skipped"] and f"Skipped: {', '.join(map(str, report['skipped']))}.",
        report["f1"] is not None
        and f"F1 went from {report['f1_start']:.1%} to {report['f1']:.1%}.",
        report["written"] and f"Wrote {' and '.join(report['written'].values())}.",
        report["dry_run"] and "Nothing was changed.",
    ]
    click.echo(plain(" ".join(str(part) for part in summary if part)))


def _details(step: Json) -> list[str]:
    lines = []
    if step["evaluation"] and step["f1_before"] is not None:
        low, high = step["evaluation"]["interval"]
        then = step["effect"] and "; when it was made, {f1_before:.1%} -> {f1_after:.1%}"
        if then and step["effect"]["shared"]:
            then += " together with other steps"
        lines.append(
            f"F1 {step['f1_before']:.1%} -> {step['f1_after']:.1%} "
            f"(95% interval {low:.1%} to {high:.1%}){then.format(**step['effect']) if then else ''}"
        )
    if (changes := step["changes"]) and not step["missed"]:
        lines += [COUNTS.format(**changes), *(EXAMPLE.format(**e) for e in changes["examples"])]
    return lines
