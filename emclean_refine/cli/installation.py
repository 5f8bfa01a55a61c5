"""Commands that look after the user's own OpenRefine."""

from pathlib import Path

import click

from emclean_refine.cli import options, printing

workspace_option = click.option(
    "--workspace",
    type=options.FOLDER,
    help="OpenRefine's workspace, if you start it with -d. By default its usual one.",
)


@click.command()
@workspace_option
def install(workspace: Path | None) -> None:
    """Put the panel into your own OpenRefine."""
    from emclean_refine.openrefine import extension

    click.echo(extension.install(workspace or extension.default_workspace()))
    printing.say("Installed. Restart OpenRefine, then run `emclean-refine bridge`.")


@click.command()
@workspace_option
def uninstall(workspace: Path | None) -> None:
    """Take the panel out of your own OpenRefine. Projects and jobs stay."""
    from emclean_refine.openrefine import extension

    workspace = workspace or extension.default_workspace()
    removed = extension.uninstall(workspace)
    printing.say(
        "Removed. Restart OpenRefine." if removed else f"It is not installed in {workspace}."
    )


@click.command()
@options.server
@workspace_option
@options.as_json
def doctor(url: str, workspace: Path | None, as_json: bool) -> None:
    """Say what is missing, and how to mend it.

    Exits 1 if there is no OpenRefine to start and none is running.
    """
    from emclean_refine.openrefine import diagnosis, extension

    checks = diagnosis.examine(url, workspace or extension.default_workspace())
    if as_json:
        printing.as_json({"checks": [vars(check) for check in checks]})
    else:
        printing.table(
            ["", "Check", "Finding"],
            [["ok" if c.ok else "MISSING", c.name, c.finding] for c in checks],
        )
    if not diagnosis.usable(checks):
        raise SystemExit(1)
