"""Small tables whose right treatment is known."""

import numpy as np
import pandas as pd


def rings(rows=240, classes=2, seed=0):
    """The class is the distance from the centre, which no straight line can tell."""
    random = np.random.default_rng(seed)
    x, y = random.normal(size=(2, rows))
    return pd.DataFrame(
        {
            "id": [f"r{n}" for n in range(rows)],
            "x": x.round(3),
            "y": (1000 * y).round(1),
            "size": np.where(
                random.random(rows) < 0.2, np.nan, random.lognormal(size=rows).round(2)
            ),
            "colour": random.choice(["red", "grün", "青", ""], rows),
            "ring": np.take(["in", "out", "far"], pd.qcut(x**2 + y**2, classes, labels=False)),
        }
    )


def lopsided(rows=150, seed=0):
    """A rare class that two of the numbers tell, more or less."""
    table = rings(rows, seed=seed)
    noise = np.random.default_rng(seed + 100).normal(size=rows)
    return table.assign(ring=(table["x"] + table["y"] / 1000 + noise > 1.2).astype(int))
