"""The command that prepares a table for a classifier."""

from pathlib import Path
from typing import Any

import click

from emclean_refine.cli import options, printing
from emclean_refine.metalearn.options import Search
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Json

SHOWN = 10  # of the tries


@click.command()
@click.argument("table")
@click.option("--target", required=True, metavar="COLUMN", help="The column of classes.")
@click.option("--id", "id_column", metavar="COLUMN", help="An id column not named `id`.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Not to predict from; repeatable.")
@click.option("--space", default=Search.space, help="The pipelines to choose from: wide or paper.")
@click.option(
    "--method",
    default=Search.method,
    help="adaptive, probes, portfolio, nearest, model-based, random or exhaustive.",
)
@click.option("--distance", default=Search.distance, help="For nearest and model-based.")
@click.option("--tries", type=click.IntRange(1), default=Search.tries, help="Pipelines to try.")
@click.option("--metric", default=Search.metric, help="accuracy, balanced_accuracy or f1.")
@click.option("--out", type=options.FILE, help="Write the cleansed table here.")
@click.option("--knowledge", type=options.FILE, help="Your own knowledge, to use beside ours.")
@click.option("--learn", is_flag=True, help="Also add this table to the --knowledge file.")
@options.seed
@options.reading
@options.as_json
def pipelines(
    table: str,
    target: str,
    ignore: tuple[str, ...],
    out: Path | None,
    knowledge: Path | None,
    learn: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Choose how to prepare TABLE for a classifier, from what worked on similar tables."""
    from emclean_refine.files import writing
    from emclean_refine.metalearn.choice import Choice
    from emclean_refine.metalearn.examples import Examples
    from emclean_refine.metalearn.knowledge import Knowledge
    from emclean_refine.metalearn.spaces import SPACES
    from emclean_refine.workflow.inputs import Inputs, project_name

    search = Search(**{name: given.pop(name) for name in Search.__dataclass_fields__})
    inputs = Inputs(table, **given)
    if learn and not knowledge:
        raise InputError("--learn needs --knowledge, to name the file that it adds to.")
    if out:
        if knowledge and out.resolve() == knowledge.resolve():
            raise InputError(f"{out} cannot be both the cleansed table and the knowledge.")
        writing.require_output(out, [table])
    own = [Knowledge.read(knowledge)] if knowledge and (knowledge.exists() or not learn) else []
    ignored = [*ignore, *filter(None, [inputs.id_column])]
    examples = Examples.of(inputs.table(table), target, ignored)
    for note in examples.notes:
        printing.say(note)
    choice = Choice.of(examples, search, Knowledge.joined([Knowledge.shipped(), *own]))
    if out:
        writing.write(out, choice.cleansed())
        printing.say(f"Wrote {out}.")
    if learn and knowledge:
        name = f"{project_name(table) or Path(table).name}: {examples.target}"
        printing.say(f'Trying every pipeline, to add "{name}" to {knowledge}.')
        learnt = Knowledge.learn(name, examples, list(SPACES.values()), seed=search.seed)
        Knowledge.joined([*own, learnt]).write(knowledge)
    (printing.as_json if as_json else _print)(choice.summary())


def _print(result: Json) -> None:
    best, unseen = result["best"], result["unseen"]
    low, high = (100 * end for end in unseen["interval"])
    lines = [
        f'To predict "{result["target"]}":',
        *(f"  {number}. {step}" for number, step in enumerate(best["steps"], 1)),
        "",
        *best["why"],
        "",
        f"On {unseen['rows']} rows that did not choose it, {result['metric']} is "
        f"{unseen['score']:.1%} against {unseen['plain']:.1%} for the plain default.",
        f"Gain: {100 * unseen['gain']:+.1f} points (95% interval {low:+.1f} to {high:+.1f}). "
        + unseen["verdict"],
        "",
    ]
    click.echo("\n".join(map(printing.plain, lines)))
    tried = sorted(enumerate(result["tried"], 1), key=lambda each: -each[1]["score"])
    rows = [*tried[:SHOWN], ("plain", result["plain"])]
    printing.table(
        ["Try", "Pipeline", "Score"],
        [[n, row["pipeline"], f"{row['score']:.1%}"] for n, row in rows],
    )
