import shlex
import sys
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd
import pytest

from emclean_refine.files.records import as_text, identify
from emclean_refine.workflow.inputs import Task

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture
def frames():
    """Books that any working engine can match: a typo on the right, and some years as "c1991"."""
    random = np.random.default_rng(0)

    def words(count):
        return " ".join("".join(random.choice(list(ascii_lowercase), 7)) for _ in range(count))

    left = pd.DataFrame(
        {"id": f"L{at}", "title": words(3), "author": words(2), "year": str(1950 + at)}
        for at in range(60)
    )
    right = left.assign(id=left["id"].str.replace("L", "R"))
    right.loc[::2, "title"] += "s"
    left.loc[::7, "year"] = "c" + left["year"]
    right.loc[::9, "author"] = ""
    pairs = [(f"L{at}", f"R{(at + n) % 60}", int(n == 0)) for at in range(60) for n in range(5)]
    return left, right, pd.DataFrame(pairs, columns=["left_id", "right_id", "label"])


@pytest.fixture
def task(frames):
    """The tables, labelled pairs and labels, as an engine gets them."""
    left, right, labels = map(as_text, frames)
    task = Task.of(identify(left, "left"), identify(right, "right"), [])
    labels = task.labels(labels, "labels")
    return task.tables, task.tables.locate(labels), labels["label"].to_numpy(bool)


@pytest.fixture
def named(monkeypatch):
    """Fills in an engine's name, with the sample plug-in installed."""
    monkeypatch.syspath_prepend(SAMPLES)
    return lambda name: name.format(
        rules=SAMPLES / "books.toml",
        program=shlex.join([sys.executable, str(SAMPLES / "shared_words.py")]),
    )
