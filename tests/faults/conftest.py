import contextlib

import pytest

from tests.faults.relay import Relay
from tests.faults.running import Running


@pytest.fixture
def relay(refine):
    with contextlib.closing(Relay(refine.url)) as wire:
        yield wire


@pytest.fixture
def job(relay, spawn, tmp_path, books, refine):
    return Running(spawn, tmp_path / "job", books, refine, relay.url)
