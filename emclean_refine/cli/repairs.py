"""The command that says what is wrong and proposes repairs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from emclean_refine.cli import options, printing
from emclean_refine.cli.printing import T, plain, say
from emclean_refine.model.job import Json

if TYPE_CHECKING:
    from emclean_refine.proposals.search import Proposal, Search
    from emclean_refine.repairs.repair import Repair
    from emclean_refine.workflow.inputs import Inputs

LONGEST_VALUE, LONGEST_GREL = 70, 400
LISTED = 12  # findings


@click.command()
@options.tables
@options.labels(required=True)
@click.option("--out", type=options.FILE, metavar="RECIPE", help="Write the repairs as a recipe.")
@click.option(
    "--tries",
    type=click.IntRange(0),
    default=8,
    help="How many of the likeliest repairs the engine may measure one by one.",
)
@options.engine
@options.as_json
def suggest(
    inputs: Inputs,
    labels: Path,
    out: Path | None,
    tries: int,
    engine: str,
    seed: int,
    as_json: bool,
) -> None:
    """Propose repairs with their measured gain, and say what is wrong in each attribute."""
    from emclean_refine.files import writing
    from emclean_refine.model import plugins
    from emclean_refine.proposals import summary
    from emclean_refine.proposals.search import Search

    if out:
        writing.require_output(out, [*inputs.named.values(), labels])
    matcher = plugins.load("engine", engine)
    task = inputs.task()
    search = Search(
        task.tables, task.labels(inputs.read_labels(labels), str(labels)), matcher, seed
    )
    proposals = list(search.run(tries, printing.progress)) if as_json else _told(search, tries)
    if search.warning:
        say(search.warning)
    result = summary.of_search(search, proposals)
    if as_json:
        printing.as_json(result)
    else:
        if not any(proposal.verdict == "gain" for proposal in proposals):
            click.echo("No repair showed a gain on the pairs that did not choose it.\n")
        _print_findings(result["findings"])
    if out:
        from emclean_refine.recipes.proposed import save

        steps = save(out, task, proposals, encoding=inputs.encoding, separator=inputs.separator)
        say(f"Wrote {out}. Steps: {steps}.")


def _told(search: Search, tries: int) -> list[Proposal]:
    """Prints each proposal as it is found: the tidying first, and later its measurement."""
    from emclean_refine.proposals.summary import of_proposal

    numbers: dict[Repair, int] = {}

    def tell(proposal: Proposal) -> None:
        fresh = proposal.repair not in numbers
        number = numbers.setdefault(proposal.repair, len(numbers) + 1)
        click.echo(plain(f"{number}. {proposal.repair.description}"))
        for line in _details(of_proposal(proposal)) if fresh else ():
            click.echo(f"   {plain(line)}")

    if first := search.unmeasured():
        click.echo("Tidying, not yet measured:")
    for proposal in first:
        tell(proposal)
    proposals: list[Proposal] = []
    # A bar would break into the proposals.
    for proposal in search.run(tries, _counted):
        if proposal.gain:
            if not proposals or proposal.gain is not proposals[-1].gain:
                click.echo(f"\n{_effect(of_proposal(proposal))}")
            tell(proposal)
        proposals.append(proposal)
    kept = {proposal.repair for proposal in proposals}
    if withdrawn := [str(number) for repair, number in numbers.items() if repair not in kept]:
        click.echo(
            f"\nWithdrawn, since F1 fell or a later repair covers it: {', '.join(withdrawn)}."
        )
    click.echo()
    return proposals


def _counted(parts: Sequence[T], doing: str) -> Iterator[T]:
    for number, part in enumerate(parts, 1):
        say(f"{doing}: {number} of at most {len(parts)}...")
        yield part


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest // 2]}...{text[-longest // 2 :]}"


def _change(example: Json, longest: int = LONGEST_VALUE) -> str:
    before, after = example["source"] or example["before"], example["after"]
    return f'"{_cut(before, longest)}" -> "{_cut(after, longest)}"'


def _effect(repair: Json) -> str:
    low, high = (100 * end for end in repair["interval"])
    return (
        f"{'Gain' if repair['verdict'] == 'gain' else 'Tidying, no gain claimed'}: "
        f"F1 {100 * repair['gain']:+.1f} points (95% interval {low:+.1f} to {high:+.1f}) on "
        f"{repair['pairs']:,} pairs that did not choose "
        f"{'them, for these together' if repair['shared'] else 'it'}:"
    )


def _details(repair: Json) -> list[str]:
    expressions = dict.fromkeys(rule["expression"] for rule in repair["grel"])
    lines = [
        f"Rows changed: {repair['rows']:,}.",
        *(f"{each['table']} {each['id']}: {_change(each)}" for each in repair["preview"]),
        *(f"GREL: {_cut(expression, LONGEST_GREL)}" for expression in expressions),
    ]
    if any(len(expression) > LONGEST_GREL for expression in expressions):
        lines.append("The GREL is shortened here, and whole with --json or --out.")
    return lines


def _print_findings(found: list[Json]) -> None:
    if not found:
        click.echo("No known pattern of faults was found.")
        return
    rows = [
        [
            f["attribute"],
            f["pattern"],
            f["wrong"],
            sum(f["rows"].values()),
            _change(f["examples"][0], LONGEST_VALUE // 2),
        ]
        for f in found[:LISTED]
    ]
    printing.table(["Attribute", "What is wrong", "Wrong pairs", "Rows", "Example"], rows)
    if len(found) > LISTED:
        click.echo(f"And {len(found) - LISTED} more, which --json lists.")
