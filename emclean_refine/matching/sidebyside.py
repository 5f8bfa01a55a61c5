"""Two records beside each other, with their differences marked."""

from emclean_refine.features.differences import differences
from emclean_refine.model.job import Json
from emclean_refine.model.tables import Tables


def side_by_side(tables: Tables, left_id: str, right_id: str) -> list[Json]:
    """The attributes, then the columns without a partner. What is blank in both is left out."""
    left, right = tables.left.loc[left_id].to_dict(), tables.right.loc[right_id].to_dict()
    rows = []
    for attribute in tables.attributes:
        values = left.pop(attribute.left, ""), right.pop(attribute.right, "")
        rows.append((attribute.name, differences(*values) if all(values) else _unmarked(*values)))
    rows += [(str(name), _unmarked(value, "")) for name, value in left.items()]
    rows += [(str(name), _unmarked("", value)) for name, value in right.items()]
    return [{"name": name, "left": both[0], "right": both[1]} for name, both in rows if any(both)]


def _unmarked(left: str, right: str) -> tuple[list[Json], list[Json]]:
    return differences(left, left)[0], differences(right, right)[0]
