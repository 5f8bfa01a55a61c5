"""Keeping the links that a job wrote into a project out of its recipe.

They are results for these very records, and other data has no such columns.
"""

from collections.abc import Iterable

from emclean_refine.model.job import Json
from emclean_refine.model.linking import WRITTEN
from emclean_refine.openrefine import operations


class Written:
    """Follows the columns of links, and those made from them, through one table's steps."""

    def __init__(self, columns: Iterable[str]) -> None:
        self.names = {name for name in columns if name.startswith(WRITTEN)}
        self.met = False  # some step concerned them

    def __contains__(self, column: object) -> bool:
        whole, _, part = str(column).rpartition(" ")
        return column in self.names or (part.isdecimal() and whole in self)

    def own(self, operation: Json) -> bool:
        """Whether an operation writes nothing but links. Give it each operation in turn."""
        made = set(operations.made(operation).values())
        if made:
            own = self.read_by(operation) or all(name.startswith(WRITTEN) for name in made)
            self.names = self.names | made if own else self.names - made
        else:
            own = operation.get("columnName") in self
        self.met |= own
        return own

    def read_by(self, operation: Json) -> bool:
        unordered = {key: value for key, value in operation.items() if key != "columnNames"}
        return any(name in self for name in operations.needs(unordered))
