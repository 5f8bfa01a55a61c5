"""The command line: parse, call, print. Commands import their work late, to start quickly."""

from typing import Any

import click

from emclean_refine.cli import (
    analysis,
    installation,
    jobs,
    labelling,
    matching,
    pipelines,
    recipes,
    repairs,
    report,
    simulation,
)
from emclean_refine.model.errors import EmcleanError


class Refusal(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    """The one place where errors become messages and exit codes."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except EmcleanError as error:
            raise Refusal(str(error)) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise Refusal(f"Cannot use {error.filename}: {error.strerror}.") from error


@click.group(
    "emclean-refine",
    cls=Commands,
    commands=[
        jobs.clean,
        jobs.demo,
        jobs.bridge,
        jobs.status,
        report.report,
        matching.match,
        labelling.label,
        labelling.export_labels,
        matching.sample,
        recipes.recipe,
        recipes.replay,
        analysis.rank,
        analysis.evaluate,
        simulation.simulate,
        repairs.suggest,
        pipelines.pipelines,
        installation.install,
        installation.uninstall,
        installation.doctor,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="emclean-refine")
def main() -> None:
    """Clean the columns that matter for entity matching, inside OpenRefine.

    LEFT and RIGHT are files, or refine:NAME_OR_ID for a project in OpenRefine. Without RIGHT, the
    task is to find the duplicates within LEFT.
    """
