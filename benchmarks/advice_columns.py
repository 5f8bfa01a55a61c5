"""Damaged columns in great variety, from which `gain` learns what damage looks like.

The data sets have some fifty columns, few enough to learn by heart. So each is also cut, joined
to another, or given a convention in one table, and all of that counts as undamaged.
"""

import functools
import random
import string
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from advice_damage import Damage
from cases import DAMAGE_RATES, read, spoilt

from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Pairs, Tables

INVENTED = 0.3  # of the kinds of damage
OTHER_ROWS = 250  # beside those of the matches


def _words(cut):
    return lambda value: " ".join(cut(value.split()))


def _reshaping(rng):
    count = rng.randint(1, 5)
    return rng.choice(
        [
            _words(lambda words: words[:count]),
            _words(lambda words: words[-count:]),
            _words(sorted),
            lambda value: "".join(filter(str.isdigit, value)),
            lambda value: "".join(c for c in value if c.isalnum() or c == " "),
            lambda value: value.replace(" ", "-_/"[count % 3], count),
            lambda value: value and f"{value}{['.', ' kg', ' (uk)', ', inc.', '%'][count - 1]}",
            lambda value: value and f"{['$', 'the ', '#', 'no. ', '+1 '][count - 1]}{value}",
        ]
    )


def _invented(rng):
    """A kind of damage made up for one column, so that no list of kinds can be learnt by heart."""
    marks = rng.choice([string.punctuation, string.printable[:95], "¤§¿ß€ж中\ufffd"])
    before, after, mark = ("".join(rng.choices(marks, k=rng.randint(1, n))) for n in (12, 12, 3))
    letters = rng.sample("aeinorstl0129 ", rng.randint(3, 8))
    swaps = {ord(letter): rng.choice(marks) for letter in letters}
    share, gap = rng.uniform(0.25, 0.6), rng.randint(1, 4)
    change = rng.choice(
        [
            lambda value, _: before + value + after,
            lambda value, _: rng.choice([before + value, value + after]),
            lambda value, _: value.lower().translate(swaps),
            lambda value, _: mark.join(value[at : at + gap] for at in range(0, len(value), gap)),
            lambda value, cut: value[:cut],
            lambda value, cut: value[: cut // 2] + value[cut // 2 - cut :],
            lambda value, cut: value[cut:] + value[:cut],
            lambda value, cut: value + " " + value[:cut],
            lambda value, _: "".join(random.Random(value).sample(value, len(value))),
        ]
    )
    return lambda value, *_: change(value, max(1, round(share * len(value))))


@functools.cache
def _source(folder):
    """Both tables by id, the matches, and the columns that are mostly filled in one at least."""
    right = folder / "right.csv"
    paths = folder / "left.csv", right if right.exists() else folder / "left.csv"
    tables = [read(path).set_index("id") for path in paths]
    if (folder / "labels.csv").exists():
        matches = read(folder / "labels.csv").query("label == '1'")
    else:
        matches = read(folder / "matches.csv")
    shared = [name for name in tables[0] if name in tables[1]]
    return tables, matches, [n for n in shared if any((t[n] != "").mean() > 0.3 for t in tables)]


def column(folder: Path, rng: random.Random, damages: Mapping[str, Damage]):
    """Dirty and true tables of one attribute, and the matches in them."""
    tables, matches, shared = _source(folder)
    seed = rng.randrange(2**31)
    pairs = matches.sample(frac=1, random_state=seed).head(rng.choice([10, 35, 60, 100, 100, 150]))
    size, names = len(pairs), rng.sample(shared, rng.choice([1, 1, 1, 2]))
    true = []
    for table, side in zip(tables, ("left_id", "right_id"), strict=True):
        rows = table.index.get_indexer(pairs[side]).tolist()
        rows += [
            at
            for at in rng.sample(range(len(table)), min(OTHER_ROWS, len(table)))
            if at not in rows
        ]
        cells = table[names].iloc[rows].to_numpy()
        true.append(pd.Series([" ".join(each).strip() for each in cells], dtype=object))
    rng.shuffle(true)
    if rng.random() < 0.3:
        change = _reshaping(rng)
        true = [side.map(change) for side in true]
    if rng.random() < 0.25:
        agreeing = rng.choice([size, rng.randint(size // 2, size)])
        true[1].iloc[:agreeing] = true[0].iloc[:agreeing]
    if rng.random() < 0.15:
        true[0] = true[0].map(_reshaping(rng))

    rate, kinds = rng.choice(DAMAGE_RATES), rng.sample(sorted(damages), rng.choice([1, 2, 2, 3]))
    ways = [_invented(rng) if rng.random() < INVENTED else damages[kind] for kind in kinds]
    true, shares = [side.tolist() for side in true], [rate, rate * rng.choice([1, 1, 1, 1, 0.5, 0])]
    dirty = [spoilt(*each, ways, rng) for each in zip(true, shares, strict=True)]
    versions = (
        Tables(*(pd.DataFrame({"a": side}, dtype=object) for side in sides), (Attribute("a", "a"),))
        for sides in (dirty, true)
    )
    return *versions, Pairs(np.arange(size), np.arange(size))
