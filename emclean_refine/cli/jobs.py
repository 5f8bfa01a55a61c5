"""Commands that run a job or read one."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from emclean_refine.cli import options, printing
from emclean_refine.cli.printing import say

if TYPE_CHECKING:
    from emclean_refine.workflow.inputs import Inputs

DEMO_FOLDER = Path("demo.emclean")
DEMO_MINUTES = 10.0
FIRST_F1_SECONDS = 10  # that the browser waits, so that the panel opens complete

running = options.group(
    click.option("--budget", type=options.MINUTES, metavar="MINUTES", help="Time for cleaning."),
    click.option(
        "--rollback",
        type=click.Choice(["ask", "auto"]),
        default="ask",
        help="When cleaning an attribute did not raise F1: offer a rollback, or just do it.",
    ),
    click.option(
        "--job",
        "folder",
        type=options.FOLDER,
        help="The job folder. By default NAME.emclean, after LEFT.",
    ),
    click.option(
        "--port",
        type=options.PORT,
        help="For the OpenRefine that is started. By default a free one.",
    ),
    click.option(
        "--no-browser", is_flag=True, help="Print the project's address without opening it."
    ),
    options.strategy,
    options.costs,
    options.policy,
    options.engine,
)


@contextlib.contextmanager
def until_stopped() -> Iterator[None]:
    """End the block on Ctrl-C, SIGTERM or a closed terminal. Nothing interrupts the tidying up."""
    names = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]

    def stop(*_: object) -> None:
        for name in names:
            signal.signal(name, lambda *_: None)
        raise KeyboardInterrupt

    for name in names:
        # Under nohup a closed terminal is meant to change nothing.
        if name.name != "SIGHUP" or signal.getsignal(name) != signal.SIG_IGN:
            signal.signal(name, stop)
    with contextlib.suppress(KeyboardInterrupt):
        yield


def _given(choices: dict[str, Any]) -> dict[str, Any]:
    """The options that were typed: a resumed job keeps the others as it had them."""
    source = click.get_current_context().get_parameter_source
    given = {k: value for k, value in choices.items() if source(k) != ParameterSource.DEFAULT}
    # Either of these replaces the other.
    limits = {name: choices[name] for name in ("threshold", "precision")}
    return given | limits if any(limits.values()) else given


def _run(
    inputs: Inputs,
    labels: Path | None,
    folder: Path,
    port: int | None,
    no_browser: bool,
    choices: dict[str, Any],
) -> None:
    with until_stopped():
        import webbrowser

        from emclean_refine.bridge.service import Bridge
        from emclean_refine.openrefine import extension
        from emclean_refine.workflow import opening, summary

        with (
            opening.opened(folder, inputs, labels, choices, say, port or 0) as job,
            Bridge(job.client.url, say) as served,
        ):
            served.add(job)
            if not served.announce():
                say(f"Steps are recorded, but this OpenRefine has no panel. {extension.MISSING}")
            with job.changed:
                job.changed.wait_for(lambda: job.ledger.current, FIRST_F1_SECONDS)
            address = job.client.project_url(job.project("left"))
            click.echo(address)
            say("Clean in OpenRefine, at that address. Press Ctrl-C here when finished.")
            if not no_browser:
                webbrowser.open(address)
            try:
                served.run()
            finally:
                say(printing.outcome(summary.summary(job.ledger)))
                say("Saving and stopping...")


@click.command()
@options.tables
@options.labels(required=False)
@running
def clean(
    inputs: Inputs,
    labels: Path | None,
    folder: Path | None,
    port: int | None,
    no_browser: bool,
    **choices: Any,
) -> None:
    """Clean the tables in OpenRefine, guided by the panel.

    Files are loaded into the OpenRefine at --url, or else into one that is started for this job.
    Running the same command again resumes the job.
    """
    from emclean_refine.workflow.opening import default_folder

    _run(inputs, labels, folder or default_folder(inputs.left), port, no_browser, _given(choices))


@click.command()
@click.option(
    "--url", callback=options.address, help="Use this OpenRefine in place of starting one."
)
@running
def demo(
    url: str | None, folder: Path | None, port: int | None, no_browser: bool, **choices: Any
) -> None:
    """Try `clean` on generated records: a library's catalogue and a bookseller's list."""
    from emclean_refine.demo import write
    from emclean_refine.store.database import holds_job
    from emclean_refine.workflow.inputs import Inputs

    folder = folder or DEMO_FOLDER
    defaults = {} if holds_job(folder) else {"budget": DEMO_MINUTES}
    left, right, labels = write(folder / "demo-data")
    say(r'In the panel, press Transform and try: value.replace(/\[.*?\]/, "").trim()')
    _run(
        Inputs(str(left), str(right), url),
        labels,
        folder,
        port,
        no_browser,
        defaults | _given(choices),
    )


@click.command()
@options.server
@click.option(
    "--jobs",
    type=options.FOLDER,
    help="Where its jobs are stored. By default in your user data folder.",
)
@click.option("--port", type=options.PORT, help="For the bridge itself. By default a free one.")
def bridge(url: str, jobs: Path | None, port: int | None) -> None:
    """Serve the panel in your own OpenRefine, where jobs are set up and resumed."""
    with until_stopped():
        import platformdirs

        from emclean_refine.bridge.service import Bridge
        from emclean_refine.model.errors import RefineError
        from emclean_refine.openrefine import extension
        from emclean_refine.openrefine.client import Client

        Client(url).version()
        jobs = jobs or platformdirs.user_data_path("emclean-refine", appauthor=False) / "jobs"
        with Bridge(url, say, jobs, port or 0) as served:
            served.resume_jobs()
            if not served.announce():
                raise RefineError(f"OpenRefine at {url} has no panel. {extension.MISSING}")
            say(f"Serving {url}: open a project there. Press Ctrl-C to stop.")
            served.run()


@click.command()
@options.job
@options.as_json
def status(folder: Path, as_json: bool) -> None:
    """Show a job's F1, ranking and steps, whether or not it is running."""
    from emclean_refine.workflow import summary

    (printing.as_json if as_json else printing.status)(summary.status(folder))
