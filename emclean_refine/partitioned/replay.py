"""Replaying a recipe of repairs, each partition by itself."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from emclean_refine.files import reading, writing
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Json, Side
from emclean_refine.model.progress import Progress
from emclean_refine.openrefine.client import imported
from emclean_refine.partitioned.scheduler import connected, partitions
from emclean_refine.recipes import local, plan
from emclean_refine.recipes.recipe import Edit, Origin, Recipe
from emclean_refine.recipes.replay import reading_for
from emclean_refine.workflow.inputs import Inputs


def replay(
    address: str,
    recipe: Recipe,
    inputs: Inputs,
    choices: plan.Choices,
    out: Path,
    progress: Progress,
) -> Json:
    """Writes the files that a local replay would, and gives the steps' number and the paths."""
    origins = {
        s: recipe.tables[own] for own, s in plan.sides(recipe, inputs.named, choices).items()
    }
    how = {side: reading_for(origins.get(side, Origin()), inputs)[0] for side in inputs.named}
    sides = {side: partitions(source) for side, source in inputs.named.items()}
    targets: dict[Side, Path] = {side: out / f"{side}.csv" for side in sides}
    for target in targets.values():
        writing.require_output(target, inputs.named.values())
    with connected(address) as workers, contextlib.ExitStack() as stack:
        headers = {
            s: workers.submit(_header, paths[0], how[s]).result() for s, paths in sides.items()
        }
        columns = {side: list(map(imported, names)) for side, names in headers.items()}
        steps = plan.make(recipe, columns, inputs.named, choices).steps.values()
        if not local.suffices(steps):
            raise InputError("--scheduler replays proposed repairs alone. This needs OpenRefine.")
        for side, paths in sides.items():
            changes = [
                s.change for s in steps if s.table == side and not isinstance(s.change, Edit)
            ]
            draft = stack.enter_context(writing.replacing(targets[side]))
            folder = Path(
                stack.enter_context(tempfile.TemporaryDirectory(".part", ".", draft.parent))
            )
            futures = [
                workers.submit(_repair, path, how[side], headers[side], changes, folder / str(at))
                for at, path in enumerate(paths)
            ]
            with draft.open("wb") as whole:
                for at, future in enumerate(progress(futures, f"Repairing {inputs.named[side]}")):
                    header = future.result()
                    with (folder / str(at)).open("rb") as piece:
                        piece.seek(header if at else 0)
                        shutil.copyfileobj(piece, whole)
    return {"replayed": len(steps), "written": {side: str(path) for side, path in targets.items()}}


def _header(path: Path, how: reading.Reading) -> list[str]:
    return list(reading.read(path, how).columns)


def _repair(
    path: Path, how: reading.Reading, header: list[str], steps: list[Json], to: Path
) -> int:
    """Gives the length of the header in what it wrote."""
    frame = local.repaired(reading.partition(path, how, header), steps)
    to.write_bytes(writing.encode(frame, ".csv"))
    return len(writing.encode(frame[:0], ".csv"))
