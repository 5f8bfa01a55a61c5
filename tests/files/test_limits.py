import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from emclean_refine.files import limits

# The cap comes after the imports, whose reserved address space differs from machine to machine.
CAPPED = """
import resource, sys, time
from pathlib import Path
import psutil
from emclean_refine.files.reading import Reading, parse, read
from emclean_refine.model.errors import InputError

parse(b"a,b\\n1,2\\n", "warm-up", Reading())
cap = psutil.Process().memory_info().vms + 600_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sorted(Path(sys.argv[1]).iterdir()):
    start = time.process_time()
    try:
        outcome = read(path, Reading()).shape
    except InputError as error:
        outcome = error
    print(path.name, time.process_time() - start, outcome)
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """Each large file's seconds and result, from one process with little memory."""
    folder = tmp_path_factory.mktemp("large")
    for name, content in {
        "fine.csv": b"town,code\n" + b"Orlet Vale,00731\n" * 3_000_000,
        "rows.csv": b"1\n" * (limits.ROWS + 1),
        "columns.csv": b"a," * 1_000_000,
        "cells.csv": b",".join(b"c%d" % at for at in range(10_000)) + b"\n1" * 100_000,
        "cell.csv": b"a\n" + b"x" * (limits.CHARACTERS + 1),
        "cell.jsonl": b'{"a": "%s"}' % (b"x" * (limits.CHARACTERS + 1)),
        "columns.jsonl": b"".join(b'{"k%d": 1}\n' % at for at in range(50_000)),
    }.items():
        (folder / name).write_bytes(content)
    for name, size in {"bytes.csv": limits.BYTES + 1, "memory.csv": limits.BYTES // 2}.items():
        with (folder / name).open("wb") as sparse:
            sparse.truncate(size)
    pq.write_table(pa.table({"a": pa.nulls(limits.ROWS + 1)}), folder / "rows.parquet")
    with xlsxwriter.Workbook(folder / "corners.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1_000_000, 16_000, "b")
    run = subprocess.run([sys.executable, "-c", CAPPED, folder], capture_output=True, text=True)
    for path in folder.iterdir():
        path.unlink()
    assert run.returncode == 0, run.stderr
    lines = (line.split(" ", 2) for line in run.stdout.splitlines())
    return {name: (float(seconds), outcome) for name, seconds, outcome in lines}


def test_millions_of_rows_are_read_in_little_memory(outcomes):
    assert outcomes["fine.csv"][1] == "(3000000, 2)"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("rows.csv", "20,000,001 rows, and the limit is 20,000,000"),
        ("rows.parquet", "20,000,001 rows"),
        ("columns.csv", "columns, and the limit is 16,384"),
        ("columns.jsonl", "50,000 columns"),
        ("cells.csv", "cells, and the limit is 200,000,000"),
        ("cell.csv", "line 2: a cell is over the limit of 10,000,000 characters"),
        ("cell.jsonl", "10,000,001 characters in one cell"),
        ("bytes.csv", "bytes, and the limit is 4,000,000,000"),
        ("memory.csv", "does not fit in this computer's memory"),
        ("corners.xlsx", "limit"),
    ],
)
def test_a_file_past_a_limit_is_refused_quickly(outcomes, name, cause):
    seconds, outcome = outcomes[name]
    assert cause in outcome
    assert seconds < 3
