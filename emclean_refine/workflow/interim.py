"""What a table held between two polls.

OpenRefine tells which cell a hand edit changed, but not its record or values. Those follow from
the table before and after. Where a poll finds hand edits mixed with other work, these states are
read by undoing in a copy of the project.
"""

from dataclasses import replace

from emclean_refine.model.errors import RefineError, UnreachableError
from emclean_refine.openrefine import operations
from emclean_refine.openrefine.client import Client, Sheet

MOST_CELLS = 3_000_000  # a copy of more could exhaust OpenRefine's default heap


def places(sheet: Sheet, start: int) -> list[int]:
    """After how many history entries, past `start` and short of the end, the table is needed."""
    found: set[int] = set()
    cells: set[operations.ByHand] = set()  # edited since the last such place
    by_hand = True
    for at in range(start, len(sheet.operations)):
        description = sheet.history.past[at]["description"]
        hand = None if sheet.operations[at] else operations.by_hand(description)
        if (hand and not by_hand) or (cells and not hand) or hand in cells:
            found.add(at)
            cells = set()
        by_hand = hand is not None
        if hand and hand.column:
            cells.add(hand)
    return sorted(found)


def sheets(client: Client, project: int, sheet: Sheet, start: int) -> dict[int, Sheet]:
    """The project at each of those places that can still be reached, oldest first."""
    wanted, found = places(sheet, start), {}
    if not wanted or sheet.rows * len(sheet.columns) > MOST_CELLS:
        return {}
    try:
        with client.copied(project) as copy:
            later = sheet
            for at in reversed(wanted):
                entry = sheet.history.done[at - 1]
                # The user may have erased the entry since the poll.
                if entry in client.history(copy).done and client.go_to(copy, entry).head == entry:
                    later = found[at] = _sharing(client.read(copy), later)
    except UnreachableError:
        raise
    except RefineError:
        pass  # the steps must be recorded all the same; a recipe says what it then lacks
    return dict(sorted(found.items()))


def _sharing(sheet: Sheet, later: Sheet) -> Sheet:
    """With unchanged columns shared, many states take little more memory than one."""
    same = {
        name: later.columns[name]
        for name, cells in sheet.columns.items()
        if later.columns.get(name) == cells
    }
    return replace(sheet, columns=sheet.columns | same)
