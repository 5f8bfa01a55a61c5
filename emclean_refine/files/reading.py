"""The one reader of tables. It tells the format from the content, and gives every cell as text."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer
import pandas as pd

from emclean_refine.files import delimited, limits, typed
from emclean_refine.model.errors import InputError, listed

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*["}]')
MARKUP = re.compile(rb"\s*<(?:!doctype|\?xml|html|table)\b", re.I)
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is not given is worked out from its content."""

    encoding: str | None = None
    separator: str | None = None


def read_bytes(path: Path) -> bytes:
    try:
        limits.require(str(path), size=path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except MemoryError as error:
        raise _too_large(str(path)) from error


def digest(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()


def read(path: Path, reading: Reading) -> pd.DataFrame:
    """A file, or a folder of partitions."""
    if not path.is_dir():
        return parse(read_bytes(path), str(path), reading)
    first, *rest = partitions(path)
    frame = read(first, reading)
    frames = [frame, *(partition(each, reading, list(frame.columns)) for each in rest)]
    return pd.concat(frames, ignore_index=True)


def partitions(path: Path) -> list[Path]:
    """A folder's files, with part-2 before part-10, less such as _SUCCESS; or the one file."""
    if not path.is_dir():
        return [path]
    found = [each for each in path.iterdir() if not each.name.startswith((".", "_"))]
    if not found or any(each.is_dir() for each in found):
        raise InputError(f"Cannot read {path}: a folder must hold a table's files, and no folders.")
    return sorted(found, key=lambda each: re.sub(r"\d+", lambda n: n[0].zfill(20), each.name))


def partition(path: Path, reading: Reading, columns: list[str]) -> pd.DataFrame:
    frame = read(path, reading)
    if set(frame.columns) != set(columns):
        raise InputError(
            f"{path} has the columns {listed(frame.columns)}, "
            f"but the first file in its folder has {listed(columns)}."
        )
    return frame[columns]


def parse(content: bytes, name: str, reading: Reading) -> pd.DataFrame:
    """Every cell as the text that it is, a blank as "". Rows with nothing in them are left out."""
    limits.require(name, size=len(content))
    try:
        if content.startswith(WORKBOOKS):
            return typed.workbook(content, name)
        if content.startswith(b"PAR1") and CONTROL.search(content[:16]):
            return typed.parquet(content, name)
        content = as_utf8(content, name, reading.encoding)
        if JSON.match(content) or name.lower().endswith((".jsonl", ".ndjson")):
            return typed.json_lines(content, name)
        if MARKUP.match(content):
            raise InputError(f"{name} is a web page or XML. Save its table as xlsx or CSV.")
        return delimited.parse(content, name, reading.separator)
    except MemoryError as error:
        raise _too_large(name) from error


def as_utf8(content: bytes, name: str, encoding: str | None = None) -> bytes:
    """Text in the named encoding, or else in the first of ours that fits, without its mark."""
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff").encode()
        except (LookupError, ValueError) as error:
            raise InputError(f"Cannot read {name} as {encoding}: {error}.") from error
    # Messy data is our trade, so how messy the text looks must have no say: a sample of one
    # character leaves only the question of whether the whole decodes.
    best = charset_normalizer.from_bytes(
        content, 1, 1, threshold=100, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    text = b"" if best is None else str(best).encode()
    top = text[:4096]
    if best is None or len(CONTROL.findall(top)) > len(top) / 20 + 2:
        raise InputError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252, nor a workbook or Parquet. "
            "Save it as CSV, or name its encoding with --encoding."
        )
    return text


def _too_large(name: str) -> InputError:
    return InputError(f"{name} does not fit in this computer's memory. Split the table.")
