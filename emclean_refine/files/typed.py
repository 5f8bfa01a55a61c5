"""Formats whose cells have types: workbooks, Parquet and JSON Lines."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from emclean_refine.files import cells, grid, header, limits
from emclean_refine.files.records import as_text
from emclean_refine.model.errors import InputError

DAMAGE = (CalamineError, zipfile.BadZipFile, NotImplementedError, OSError, ValueError)


def workbook(content: bytes, name: str) -> pd.DataFrame:
    """The table in an xlsx, xls or ods workbook. A formula gives its saved result."""
    try:
        if content.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            limits.require(f"{name}, unpacked,", size=sum(part.file_size for part in parts))
        sheet = _sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)))
    except BaseException as error:
        # A panic in calamine's Rust is no Exception, and its class cannot be imported.
        if not isinstance(error, DAMAGE) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"Cannot read {name} as a workbook: {error}. "
            "Open it in a spreadsheet, and save the table alone as xlsx or CSV."
        ) from error
    if sheet is None:
        raise InputError(f"{name} is empty.")
    rows = ([cells.text(cell) for cell in row] for row in sheet.iter_rows())
    table = grid.tabulate(rows, name, sheet.height, lambda: f'sheet "{sheet.name}"')
    return _within_limits(table, name)


def _sheet(book: CalamineWorkbook) -> CalamineSheet | None:
    """The first visible sheet with a table, passing over covers and notes in one column."""
    first = None
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.height > 1 and sheet.width > 1:
                return sheet
            if first is None and sheet.height:
                first = sheet
    return first


def parquet(content: bytes, name: str) -> pd.DataFrame:
    try:
        file = pq.ParquetFile(pa.BufferReader(content))
        about = file.metadata
        size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        limits.require(name, size=size, rows=about.num_rows, columns=about.num_columns)
        table = file.read().to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, KeyError, OSError, ValueError) as error:
        raise InputError(f"Cannot read {name} as Parquet: {error}") from error
    return _finished(table, name)


def json_lines(content: bytes, name: str) -> pd.DataFrame:
    """An object a line, in UTF-8. The columns are the keys, in the order first seen."""
    limits.require(name, rows=content.count(b"\n"))
    records, keys = [], dict[str, None]()
    for number, line in enumerate(content.splitlines(), 1):
        if line.strip():
            try:
                record = json.loads(line)
                if not isinstance(record, dict):
                    raise ValueError("this is not an object")
                if b"\\u" in line:  # half of an escaped character is valid JSON, but no text
                    json.dumps(record, ensure_ascii=False).encode()
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{name}, line {number}: {getattr(error, 'msg', error)}. "
                    'JSON Lines has one whole object, such as {"id": 1}, on each line.'
                ) from error
            records.append(record)
            keys.update(dict.fromkeys(record))
    limits.require(name, rows=len(records), columns=len(keys))
    columns = [np.fromiter((record.get(key) for record in records), object) for key in keys]
    return _finished(cells.frame(list(keys), columns), name)


def _finished(values: pd.DataFrame, name: str) -> pd.DataFrame:
    """As if the values had been saved as CSV."""
    if not values.shape[1]:
        raise InputError(f"{name} is empty.")
    table = as_text(values)
    kept = np.fromiter(map(header.filled, table.itertuples(index=False, name=None)), bool)
    columns = [column.to_numpy()[kept] for _, column in table.items()]
    return _within_limits(cells.frame(header.names(list(table.columns), name), columns), name)


def _within_limits(table: pd.DataFrame, name: str) -> pd.DataFrame:
    for _, column in table.items():
        limits.require(name, cell=max(map(len, column.to_numpy()), default=0))
    return table
