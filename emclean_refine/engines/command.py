"""Any program as an engine: it is given a folder of CSV files, and adds `scores.csv` to it."""

import functools
import os
import shlex
import tempfile
from pathlib import Path

import click
import numpy as np
import pandas as pd

from emclean_refine.engines.program import Program
from emclean_refine.files import reading, writing
from emclean_refine.files.labels import PAIR
from emclean_refine.files.records import ID
from emclean_refine.model.errors import InputError, listed
from emclean_refine.model.tables import Flags, Floats, Integers, Matcher, Pairs, Tables

TIMEOUT = 600.0
USAGE = "command:[--timeout SECONDS] [--no-labels] [--in FOLDER] PROGRAM [ARGUMENT]..."
SCORES = "scores.csv"


class Command:
    needs_labels = False

    def __init__(self, line: str = "") -> None:
        self._program, self._labelled = _parse(line)
        self._program.executable()
        options = ["--timeout", f"{self._program.timeout:.15g}", "--in", str(self._program.folder)]
        options += [] if self._labelled else ["--no-labels"]
        self.anchored_argument = shlex.join([*options, *self._program.words])

    def prepare(self, tables: Tables, pairs: Pairs, seed: int) -> Matcher:
        files = _table_files(tables)
        ids = tables.left.index[pairs.left], tables.right.index[pairs.right]
        named = pd.DataFrame(dict(zip(PAIR, ids, strict=True)))

        def run(train: Integers, labels: Flags, asked: Integers) -> Floats:
            if not len(asked):
                return np.zeros(0)
            given = {
                "labels.csv": named.iloc[train].assign(label=labels.astype(int)),
                "pairs.csv": named.iloc[asked],
            }
            encoded = {name: writing.encode(table, ".csv") for name, table in given.items()}
            table = self._run(files | encoded, seed)
            return _scores(table, tables, named.iloc[asked])

        @functools.cache
        def once() -> Floats:
            return run(np.arange(0), np.zeros(0, bool), np.arange(len(pairs)))

        return run if self._labelled else lambda train, labels, asked: once()[asked]

    def _run(self, files: dict[str, bytes], seed: int) -> pd.DataFrame:
        with tempfile.TemporaryDirectory(prefix="emclean-", ignore_cleanup_errors=True) as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            printed = self._program.run(folder, {"EMCLEAN_SEED": str(seed)})
            if not (path := Path(folder, SCORES)).exists():
                raise InputError(
                    f"The command wrote no {SCORES} into the folder that is its last "
                    f"argument.{printed}"
                )
            content = reading.read_bytes(path)
        return reading.parse(content, f"The command's {SCORES}", reading.Reading())


def _parse(line: str) -> tuple[Program, bool]:
    """The program, and whether it is given labels."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.name == "nt":  # where a backslash is part of a path
        words.escape = ""
    parser = click.Command(
        "command",
        context_settings={"allow_interspersed_args": False},
        add_help_option=False,
        params=[
            click.Option(["--timeout"], type=float, default=TIMEOUT),
            click.Option(["--no-labels"], is_flag=True),
            click.Option(["--in", "folder"], default="."),
            click.Argument(["program"], nargs=-1, required=True),
        ],
    )
    try:
        given = parser.make_context("command", list(words)).params
        if not 0 < given["timeout"] < float("inf"):
            raise ValueError("The timeout is a number of seconds above 0")
    except (click.UsageError, ValueError) as error:
        cause = error.format_message() if isinstance(error, click.UsageError) else str(error)
        raise InputError(f"{cause.rstrip('.')}. The engine is written {USAGE}") from error
    folder = Path(given["folder"]).expanduser().absolute()
    return Program(given["program"], folder, given["timeout"]), not given["no_labels"]


def _table_files(tables: Tables) -> dict[str, bytes]:
    """Each table as `id` and the attributes, which have the same names on both sides."""
    names = [attribute.name for attribute in tables.attributes]
    spare = ID
    while spare in names:
        spare += "_"
    header = [spare if name == ID else name for name in names]
    sides = {"left.csv": tables.left[names]}
    partners = [attribute.right for attribute in tables.attributes]
    if not tables.single or partners != names:
        sides["right.csv"] = tables.right[partners]
    return {
        file: writing.encode(table.set_axis(header, axis=1).reset_index(names=ID), ".csv")
        for file, table in sides.items()
    }


def _scores(table: pd.DataFrame, tables: Tables, asked: pd.DataFrame) -> Floats:
    """The score of each pair asked for; 0 where the program left the pair out."""
    if not {*PAIR, "score"} <= set(table.columns):
        raise InputError(
            f"The command's {SCORES} needs the columns left_id, right_id and score; "
            f"it has {listed(table.columns)}."
        )
    scores = pd.to_numeric(table["score"], errors="coerce")
    if len(bad := table[~scores.between(0, 1)]):
        raise InputError(
            f"The command's {SCORES} gives the pair {listed(bad.iloc[0][PAIR])} the score "
            f'"{bad.iloc[0]["score"]}". A score is a number from 0 to 1.'
        )
    # Ids that came back changed, or on the wrong side, must not pass for pairs left out.
    if len(bad := table[~tables.locate(table).present]):
        raise InputError(
            f"The command's {SCORES} has the pair {listed(bad.iloc[0][PAIR])}, which is not in "
            "the tables. Read ids as text, and keep left and right apart."
        )
    found = dict(zip(zip(table["left_id"], table["right_id"], strict=True), scores, strict=True))
    if tables.single:
        found = {(right, left): score for (left, right), score in found.items()} | found
    wanted = zip(asked["left_id"], asked["right_id"], strict=True)
    return np.array([found.get(pair, 0) for pair in wanted], np.float64)
