"""The command that writes a job's page."""

from pathlib import Path

import click

from emclean_refine.cli import options
from emclean_refine.cli.printing import say


@click.command()
@options.job
@click.option("--out", type=options.FILE, required=True, help="The HTML file to write.")
def report(folder: Path, out: Path) -> None:
    """Write one page on a job: F1 over time, its steps, and what is left to gain."""
    from emclean_refine.report import page

    page.save(folder, out)
    say(f"Wrote {out}.")
