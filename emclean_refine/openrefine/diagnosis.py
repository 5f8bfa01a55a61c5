"""What this machine has of the things that the product needs."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from emclean_refine.model.errors import RefineError
from emclean_refine.openrefine import extension, launcher
from emclean_refine.openrefine.client import Client


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    finding: str


def examine(url: str, workspace: Path) -> list[Check]:
    client = Client(url)

    def java() -> str:
        if launcher.bundles_java(launcher.find()):
            return "OpenRefine brings its own."
        home = os.environ.get("JAVA_HOME")
        if found := shutil.which("java", path=home and str(Path(home, "bin"))):
            return found
        raise RefineError("Install Java 11 or later, or point JAVA_HOME at it.")

    def installed() -> str:
        if not extension.folder(workspace).is_dir():
            raise RefineError(f"Only `bridge` and --url need it. {extension.MISSING}")
        if not extension.up_to_date(workspace):
            raise RefineError(f"It is of another version of emclean-refine. {extension.MISSING}")
        return str(extension.folder(workspace))

    def server() -> str:
        try:
            return f"Version {client.version()} at {url}."
        except RefineError as error:
            raise RefineError(f"Only `bridge` and refine: projects need it. {error}") from error

    def loaded() -> str:
        found = extension.loaded(client)
        if problem := extension.mismatch(found.version) if found else extension.MISSING:
            raise RefineError(problem)
        return "`emclean-refine bridge` can serve it."

    checks = [_check("OpenRefine", lambda: str(launcher.find()))]
    if checks[-1].ok:
        checks.append(_check("Java", java))
    checks += [_check("Panel installed", installed), _check("OpenRefine running", server)]
    if checks[-1].ok:
        checks.append(_check("Panel loaded", loaded))
    return checks


def usable(checks: list[Check]) -> bool:
    return any(check.ok for check in checks if check.name in ("Java", "OpenRefine running"))


def _check(name: str, probe: Callable[[], str]) -> Check:
    try:
        return Check(name, True, probe())
    except RefineError as error:
        return Check(name, False, str(error))
