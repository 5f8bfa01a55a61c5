"""The one writer of results. A file appears whole or not at all, and never over an input."""

import contextlib
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import xlsxwriter

from emclean_refine.model.errors import InputError

WORKBOOK_ROWS, WORKBOOK_COLUMNS, WORKBOOK_CELL = 1_048_575, 16_384, 32_767
UNWRITTEN = (".xls", ".ods")


def require_output(path: Path, inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    for source in inputs:
        if source and path.exists() and Path(source).exists() and path.samefile(source):
            raise InputError(f"{path} is one of the inputs. Name another file to write.")
        if source and Path(source).resolve() == path.resolve().parent:
            raise InputError(f"{path} would become a part of the table in {source}. Name another.")
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    if path.suffix.lower() in UNWRITTEN:
        raise InputError(f"Cannot write {path}. For a spreadsheet, end the name in .xlsx.")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` if the block ends well."""
    target = path.resolve()
    draft = target.parent / f".{target.name}.{os.getpid()}.part"
    try:
        if path.exists() and not path.is_file():  # /dev/stdout and its like cannot be replaced
            yield path
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def write(path: Path, table: pd.DataFrame) -> None:
    """A workbook, Parquet, JSON Lines, TSV or else CSV, as the name's ending says."""
    content = encode(table, path.suffix)
    with replacing(path) as draft:
        draft.write_bytes(content)


def encode(table: pd.DataFrame, suffix: str) -> bytes:
    match suffix.lower():
        case ".xlsx":
            return _workbook(table)
        case ".parquet":
            return table.to_parquet(index=False)
        case ".jsonl" | ".ndjson":
            lines = table.to_json(
                orient="records", lines=True, force_ascii=False, double_precision=15
            )
            return lines.encode()
    separator = "\t" if suffix.lower() == ".tsv" else ","
    # With this line end, the csv module quotes a cell that holds either of its characters.
    return table.to_csv(index=False, sep=separator, lineterminator="\r\n").encode()


def _workbook(table: pd.DataFrame) -> bytes:
    """Text goes into text cells, so that none becomes a formula, a link or a number."""
    rows = [list(map(str, table.columns)), *table.itertuples(index=False)]
    longest = max((len(cell) for row in rows for cell in row if isinstance(cell, str)), default=0)
    if len(table) > WORKBOOK_ROWS or table.shape[1] > WORKBOOK_COLUMNS or longest > WORKBOOK_CELL:
        raise InputError(
            f"A workbook holds {WORKBOOK_ROWS:,} rows, {WORKBOOK_COLUMNS:,} columns and "
            f"{WORKBOOK_CELL:,} characters a cell, and this table is larger. Write CSV or Parquet."
        )
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for at, row in enumerate(rows):
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    if cell:
                        sheet.write_string(at, column, cell)
                elif pd.notna(cell):
                    sheet.write(at, column, cell)
    return content.getvalue()
