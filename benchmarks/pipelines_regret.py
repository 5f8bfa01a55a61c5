"""Leaving one table out of the shipped knowledge: regret by method and distance, and Figure 2."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pipelines_tables as tables
from matplotlib.figure import Figure
from PIL import Image

from emclean_refine.metalearn import methods
from emclean_refine.metalearn.distances import DISTANCES
from emclean_refine.metalearn.knowledge import Knowledge, Known
from emclean_refine.metalearn.methods import METHODS, Clues
from emclean_refine.metalearn.options import Search
from emclean_refine.metalearn.searching import twins
from emclean_refine.metalearn.spaces import PAPER, PLAIN

TRIES = (1, 3, 5, 10)
DRAWN = ("optimal", "l1", "lego:swap", "deep-net:swap", "random")
FIGURE = Path(__file__).parents[1] / "docs" / "images" / "pipelines-neighbours.png"


def sources(folder: Path) -> dict[str, dict[str, np.ndarray]]:
    """For each source and table, which of the pipelines act alike."""
    return {
        source: {name: twins(PAPER, examples) for name, examples in each}
        for source, each in (("real", tables.real(folder)), ("generated", tables.generated()))
    }


def left_out(
    known: Known, judged: Known, names: dict, distance: str = "l1"
) -> Iterator[tuple[int, Clues]]:
    for at in np.flatnonzero(np.isin(judged.names, list(names))):
        others, search = known[known.names != judged.names[at]], Search(distance=distance, seed=at)
        yield at, Clues(search, PAPER, others, judged.metafeatures[at], judged.probes[at])


def regret(priorities, known: Known, at: int, alike: np.ndarray, tries=TRIES) -> np.ndarray:
    tried = methods.run(priorities, known.scores[at].item, alike, max(tries))
    reached = np.maximum.accumulate(known[[at]].scaled[0, list(tried)])
    return 1 - reached[np.subtract(tries, 1)]


def by_method(folder: Path) -> None:
    """The known tables are all the others, real and generated, as they are for a user."""
    shipped = Knowledge.shipped()
    for source, names in sources(folder).items():
        compare(source, shipped, names)


def on_new_tasks(folder: Path) -> None:
    names, parts = {}, []
    for name, examples in tables.retargeted(folder):
        names[name] = twins(PAPER, examples)
        parts.append(Knowledge.learn(name, examples, [PAPER], ["accuracy"]))
    compare("retargeted", Knowledge.joined(parts), names)


def compare(source: str, figures: Knowledge, names: dict) -> None:
    """Each table of `figures` that `names` holds, with no knowledge of any table of its name."""
    known, judged = (each.about(PAPER, "accuracy") for each in (Knowledge.shipped(), figures))
    plain = figures.figures.xs("accuracy", level="metric")[PLAIN.name][judged.names].to_numpy()
    compared = {**METHODS, "model-based, cold": partial(methods.model_based, start=methods.random)}
    regrets = {name: [] for name in ["plain default", *compared]}
    for at, clues in left_out(known, judged, names):
        # The plain default is outside the space. It gets no credit for beating all of it.
        short = (judged.scores[at].max() - plain[at]) / max(np.ptp(judged.scores[at]), 1e-12)
        regrets["plain default"].append([np.clip(short, 0, 1)] * len(TRIES))
        for name, method in compared.items():
            regrets[name].append(regret(method(clues), judged, at, names[judged.names[at]]))
    lead = np.subtract(regrets["nearest"], regrets[Search.method])
    rows = {name: np.mean(each, axis=0) for name, each in regrets.items()}
    rows[f"nearest - {Search.method}"] = lead.mean(axis=0)
    rows["its standard error"] = lead.std(axis=0) / np.sqrt(len(lead))
    print(f"\nMean regret by tries, on {len(names)} {source} tables")
    print(pd.DataFrame(rows, TRIES).T.round(3).to_string())


def by_distance(folder: Path) -> None:
    """As in the paper, neighbours come from the table's own source."""
    everything = Knowledge.shipped().about(PAPER, "accuracy")
    figure, regrets = Figure(figsize=(10, 3.8), layout="constrained"), {}
    for axes, (source, names) in zip(figure.subplots(1, 2), sources(folder).items(), strict=True):
        known = everything[np.isin(everything.names, list(names))]
        scaled, curves = known.scaled, {}
        for distance in DISTANCES:
            each, offers = [], []
            for at, clues in left_out(known, known, names, distance):
                scores = clues.known.scores[clues.neighbours()]
                offers.append(scaled[at, scores.argmax(axis=1)])
                alike = names[known.names[at]]
                each.append(regret(methods.in_turn(scores), known, at, alike, TRIES[:3]))
            curves[distance] = np.mean(offers, axis=0)
            for tries, mean in zip(TRIES, np.mean(each, axis=0), strict=False):
                regrets.setdefault((source, tries), {})[distance] = mean
        curves["optimal"] = np.sort(offers)[:, ::-1].mean(axis=0)
        curves["probes"] = np.mean(
            [
                scaled[at, clues.known.scores[np.argsort(-clues.likeness())].argmax(axis=1)]
                for at, clues in left_out(known, known, names)
            ],
            axis=0,
        )
        draw(axes, f"{len(names)} {source} tables", curves, scaled.mean())
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    FIGURE.parent.mkdir(exist_ok=True)
    figure.savefig(FIGURE, dpi=100)
    Image.open(FIGURE).quantize(128).save(FIGURE, optimize=True)  # a third of the size
    print("\nMean regret of the nearest tables' pipelines, by distance and tries")
    print(pd.DataFrame(regrets).round(3).to_string())


def draw(axes, title: str, curves: dict[str, np.ndarray], chance: float) -> None:
    for name in (*DRAWN, "probes"):
        label = name if name == "probes" else f"{name} metric"
        axes.plot(np.arange(len(curves[name])) + 1, curves[name], label=label, linewidth=1)
    axes.axhline(chance, color="black", linestyle="--", linewidth=1, label="random pipeline")
    axes.set(title=title, xscale="log", ylim=(0.3, 1.01), xlabel="k")
    axes.set_ylabel("scaled score of the k-th neighbour's best")
