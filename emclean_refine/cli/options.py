"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from emclean_refine.model.job import DEFAULT_ENGINE, DEFAULT_STRATEGY, DEFAULT_URL, Attribute
from emclean_refine.model.linking import RELATIONS

Command = Callable[..., Any]
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
PORT = click.IntRange(0, 65535)
SHARE = click.FloatRange(0, 1, min_open=True)
MINUTES = click.FloatRange(0, min_open=True)


def _attributes(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[Attribute]:
    parts = (value.partition("=") for value in values)
    return [Attribute(left, right or left) for left, _, right in parts]


def _separator(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    value = "\t" if value in ("tab", "\\t") else value
    if value is not None and (len(value) != 1 or value in '"\r\n'):
        raise click.BadParameter('give one character, or "tab"')
    return value


def address(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is not None and not value.startswith(("http://", "https://")):
        raise click.BadParameter(f'"{value}" is not an address like {DEFAULT_URL}')
    return value


def _engine(context: click.Context, _: click.Parameter, name: str) -> str:
    if context.meta["pipeline"] and name != DEFAULT_ENGINE:
        raise click.BadParameter(f"--pipeline works with the engine {DEFAULT_ENGINE} only")
    return "auto-pipeline" if context.meta["pipeline"] else name


def _costs(_: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, float]:
    parts = (value.rpartition("=") for value in values)
    return {name: MINUTES(minutes, option) for name, _, minutes in parts}


def group(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(decorators), command)


reading = group(
    click.option(
        "--url",
        callback=address,
        help=f"Your OpenRefine. For refine: projects, {DEFAULT_URL} by default.",
    ),
    click.option("--encoding", help="Of the files, if not UTF-8, UTF-16 or Windows-1252."),
    click.option(
        "--separator", callback=_separator, help="Of the tables, if it is guessed wrongly."
    ),
)


def tables(command: Command) -> Command:
    """LEFT, RIGHT and how to read them, passed to the command as `inputs`."""

    @group(
        click.argument("left"),
        click.argument("right", required=False),
        click.option(
            "--id",
            "id_column",
            metavar="COLUMN",
            help="The id column. By default `id`, or else row numbers from 1.",
        ),
        click.option(
            "--attribute",
            "attributes",
            multiple=True,
            metavar="LEFT_COLUMN=RIGHT_COLUMN",
            callback=_attributes,
            help="Columns to compare; repeatable. By default paired by name, then by content.",
        ),
        reading,
    )
    @functools.wraps(command)
    def with_inputs(**given: Any) -> Any:
        from emclean_refine.workflow.inputs import Inputs

        inputs = Inputs(**{name: given.pop(name) for name in Inputs.__dataclass_fields__})
        return command(inputs=inputs, **given)

    return with_inputs


def labels(*, required: bool) -> Callable[[Command], Command]:
    return click.option(
        "--labels", type=FILE, required=required, help="A file of left_id,right_id,label[,split]."
    )


scheduler = click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run on this Dask scheduler. Each table is then a folder of Parquet or CSV partitions.",
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**31), default=0, help="For everything that is random."
)
engine = group(
    click.option(
        "--engine",
        default=DEFAULT_ENGINE,
        metavar="NAME[:ARGUMENT]",
        callback=_engine,
        help="builtin, magellan[:MATCHER], rules:FILE, command:PROGRAM, or a plug-in.",
    ),
    click.option(
        "--pipeline",
        type=click.Choice(["auto"]),
        is_eager=True,
        expose_value=False,
        callback=lambda context, _, value: context.meta.update(pipeline=value),
        help="Prepare the builtin engine's features as suited other matching tasks.",
    ),
    seed,
)
strategy = group(
    click.option(
        "--strategy", default=DEFAULT_STRATEGY, help="gain, basic, enhanced, or a plug-in."
    ),
    click.option(
        "--measure",
        "measures",
        multiple=True,
        metavar="[ATTRIBUTE=]MEASURE",
        help="Rank by this measure, unbinned; repeatable.",
    ),
)
costs = click.option(
    "--cost",
    "costs",
    multiple=True,
    metavar="ATTRIBUTE=MINUTES",
    callback=_costs,
    help="What cleaning an attribute takes, for strategies that weigh it; repeatable.",
)
policy = group(
    click.option(
        "--relation",
        type=click.Choice(RELATIONS),
        help="Of left to right records, for two tables. By default it is inferred.",
    ),
    click.option("--threshold", type=SHARE, help="The least score of a link. By default 0.5."),
    click.option(
        "--precision", type=SHARE, help="The share of links that should be right, in place of that."
    ),
)
job = click.option("--job", "folder", type=FOLDER, required=True, help="The job folder.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
server = click.option(
    "--url", default=DEFAULT_URL, callback=address, help="The address of your OpenRefine."
)
