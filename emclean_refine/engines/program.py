"""Another program, run without a shell and within a time limit."""

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import psutil

from emclean_refine.model.errors import InputError

SHOWN_BYTES = 3000  # of what a failed program printed last


@dataclass(frozen=True)
class Program:
    words: tuple[str, ...]
    folder: Path  # where it runs, so that relative paths among its words keep their meaning
    timeout: float  # seconds

    def executable(self) -> str:
        if not self.folder.is_dir():
            raise InputError(f"The command runs in {self.folder}, and there is no such folder.")
        name = Path(self.words[0]).expanduser()
        found = shutil.which(self.words[0] if name.name == self.words[0] else self.folder / name)
        if found is None:
            raise InputError(f'The program "{self.words[0]}" is not there, or is not executable.')
        return str(Path(found).absolute())

    def run(self, argument: str, environment: Mapping[str, str]) -> str:
        """Run with one more argument, and give the end of what it printed, ready for a message."""
        with tempfile.TemporaryFile() as log:  # a pipe would stay open in any child left behind
            try:
                process = psutil.Popen(
                    [self.executable(), *self.words[1:], argument],
                    cwd=self.folder,
                    env={**os.environ, **environment},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            except OSError as error:
                raise InputError(f'Cannot start "{self.words[0]}": {error.strerror}.') from error
            # A finalizer also runs if Python exits while a background thread is waiting here.
            end = weakref.finalize(self, _end, process)
            try:
                code = process.wait(self.timeout)
                failure = f"failed with exit code {int(code)}." if code else None
            except psutil.TimeoutExpired:
                failure = (
                    f"took more than {self.timeout:g} s, and was stopped. To allow it longer, "
                    "write command:--timeout SECONDS PROGRAM."
                )
            finally:
                end()
            log.seek(max(log.seek(0, os.SEEK_END) - SHOWN_BYTES, 0))
            printed = log.read().decode(errors="replace").strip()
        printed = printed and f" It printed:\n{printed}"
        if failure:
            raise InputError(f"The command `{shlex.join(self.words)}` {failure}{printed}")
        return printed


def _end(process: psutil.Popen) -> None:
    """Stop the process, and those that it started, if it still runs."""
    with contextlib.suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                each.kill()
        process.wait()
