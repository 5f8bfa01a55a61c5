"""Ao and Chirkova's experiment, redone with `simulate`. It needs the magellan extra.

Their sample and its true values are not published. Here the records as they are count as true,
and the same share of the cells of every attribute is damaged. Their second domain has no labels,
so walmart-amazon stands in for it, with the same costs and without users' orders.
"""

import logging
import random
from pathlib import Path

import numpy as np
import pandas as pd
from advice_damage import BASIC
from cases import read, spoilt
from common import arguments, header, row
from scipy import stats

from emclean_refine.model import plugins
from emclean_refine.model.job import Attribute, Options
from emclean_refine.model.tables import Tables
from emclean_refine.report.chart import figure
from emclean_refine.simulation.user import Simulation

SONG, ALBUM, ARTIST, GENRE = "Song_Name", "Album_Name", "Artist_Name", "Genre"
USERS = {
    "user 1": [ARTIST, SONG, GENRE, ALBUM],
    "user 2": [SONG, ALBUM, ARTIST, GENRE],
    "user 3": [GENRE, ALBUM, SONG, ARTIST],
    "user 4": [ARTIST, SONG, ALBUM, GENRE],
    "user 5": [GENRE, ARTIST, SONG, ALBUM],
}
DOMAINS = {
    "music": ([SONG, ALBUM, ARTIST, GENRE], USERS),
    "walmart-amazon": (["title", "modelno", "brand", "price"], {}),
}
COSTS, BUDGETS = (18, 12, 11, 11), (20, 30, 40, 50, 60)
STRATEGIES = "gain", "basic", "enhanced"
LABELS, DAMAGED = 40, 0.3


def experiment(folder, names, orders, engine, seed):
    rng = random.Random(seed)
    labels = read(folder / "labels.csv").groupby("label").sample(LABELS, random_state=seed)
    labels = labels.assign(label=labels["label"] == "1", test=False)
    true = [
        read(folder / f"{side}.csv").set_index("id").loc[labels[f"{side}_id"].unique(), names]
        for side in ("left", "right")
    ]
    dirty = [table.copy() for table in true]
    for name in names:
        kinds = rng.sample(list(BASIC.values()), 2)
        for table in dirty:
            table[name] = spoilt(table[name].tolist(), DAMAGED, kinds, rng)
    attributes = tuple(Attribute(name, name) for name in names)
    options = Options(costs=dict(zip(names, COSTS, strict=True)))
    versions = Tables(*dirty, attributes), Tables(*true, attributes)
    return Simulation(*versions, labels, engine, options).compare(STRATEGIES, orders, BUDGETS)


def averaged(results):
    """The first result, with the mean F1 of them all."""
    plans = [
        plans[0]
        | {
            "runs": [
                {"budget": runs[0]["budget"], "f1": np.mean([run["f1"] for run in runs])}
                for runs in zip(*(plan["runs"] for plan in plans), strict=True)
            ]
        }
        for plans in zip(*(result["plans"] for result in results), strict=True)
    ]
    return {"f1_start": np.mean([result["f1_start"] for result in results]), "plans": plans}


def show(domain, results):
    runs = pd.DataFrame(
        {
            "plan": plan["name"] if plan["kind"] == "strategy" else "the five users",
            "sample": at,
            "budget": run["budget"],
            "f1": 100 * run["f1"],
            "gained": 100 * (run["f1"] - result["f1_start"]),
            "minutes": run["minutes"],
        }
        for at, result in enumerate(results)
        for plan in result["plans"]
        for run in plan["runs"]
    )
    header(domain, 0, *BUDGETS, "Mean gain", f"Spent of {BUDGETS[-1]}")
    for plan, own in runs.groupby("plan", sort=False):
        gained, means = own.groupby("sample")["gained"].mean(), own.groupby("budget").mean(True)
        error = stats.t.ppf(0.975, len(gained) - 1) * gained.sem()
        scores = (f"{f1:.1f}" for f1 in [(own["f1"] - own["gained"]).mean(), *means["f1"]])
        row(plan, *scores, f"{gained.mean():.1f} ± {error:.1f}", f"{means['minutes'].iloc[-1]:.0f}")
    print()


def main():
    parser = arguments(__doc__)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--out", type=Path, help="a folder for the figures")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    engine = plugins.load("engine", "magellan:mean")
    for domain, (names, orders) in DOMAINS.items():
        results = [
            experiment(args.data / domain, names, orders, engine, seed)
            for seed in range(args.samples)
        ]
        show(domain, results)
        if args.out:
            (args.out / f"advice-{domain}.svg").write_text(figure(averaged(results)), "utf-8")


if __name__ == "__main__":
    main()
