import csv
import io

from emclean_refine.model.job import cell_text
from emclean_refine.openrefine.client import ALL_ROWS

TOWNS = "id,title,town,code\n1, Mill ,Harbr,007\n2,Inn,Harbr, 08\n3,Forge,Lea,9\n"


def table(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode(), newline="")))


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def live(project, without=()):
    """A project as rows of text, the header first."""
    columns = {name: cells for name, cells in project.cells().items() if name not in without}
    return [list(columns), *(list(map(cell_text, r)) for r in zip(*columns.values(), strict=True))]


def transform(column, expression, rows=ALL_ROWS):
    return {
        "op": "core/text-transform",
        "engineConfig": rows,
        "columnName": column,
        "expression": expression,
        "onError": "keep-original",
    }


def split(column):
    return {
        "op": "core/column-split",
        "engineConfig": ALL_ROWS,
        "columnName": column,
        "removeOriginalColumn": True,
        "mode": "separator",
        "separator": " ",
        "regex": False,
        "maxColumns": 0,
    }


TIDY = [
    transform("title", "value.trim()"),
    transform("town", "grel:value.toUppercase()"),
    transform("code", "value.trim()"),
]
