"""F1 against minutes, laid out for `chart.svg`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from emclean_refine.model.job import Json
from emclean_refine.report.rendering import render

LEFT, RIGHT, TOP, BOTTOM = 52, 600, 14, 274  # the edges of the plot
TICKS = 6  # at most, between the ends of an axis
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY, DASHES = "#666", ("7 4", "2 3", "10 3 2 3", "4 8", "14 4", "2 3 2 8")


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[tuple[float, float]]  # minutes and F1
    muted: bool = False  # a baseline


def layout(lines: Sequence[Line], across: str, *, stepped: bool = False) -> Json:
    """A `stepped` line holds its level until the next point."""
    minutes, scores = zip(*(point for line in lines for point in line.points), strict=True)
    xs = _ticks(0, max(minutes) or 1)
    ys = _ticks(max(100 * min(scores) - 0.5, 0), min(100 * max(scores) + 0.5, 100))

    def x(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * value / xs[-1], 1)

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (value - ys[0]) / (ys[-1] - ys[0]), 1)

    drawn, colours, dashes = [], cycle(COLOURS), cycle(DASHES)
    bold = sum(not line.muted for line in lines)
    for line in lines:
        points = [(x(time), y(100 * f1)) for time, f1 in line.points]
        moves = (f"H{a}V{b}" if stepped else f"L{a},{b}" for a, b in points[1:])
        bold -= not line.muted
        drawn.append(
            {
                "name": line.name,
                "points": [] if line.muted else points,
                "path": f"M{points[0][0]},{points[0][1]}{''.join(moves)}",
                "colour": GREY if line.muted else next(colours),
                "dash": next(dashes) if line.muted else "none",
                # Each is thinner than the one beneath it, so that lines which coincide all show.
                "width": 1.2 if line.muted else 2 + 2 * min(bold, 3),
            }
        )
    return {
        "lines": drawn,
        "xs": [(x(tick), f"{tick:g}") for tick in xs],
        "ys": [(y(tick), f"{tick:g}") for tick in ys],
        "across": across,
        "edges": (LEFT, RIGHT, TOP, BOTTOM),
    }


def figure(comparison: Json) -> str:
    """The paper's Figure 6 for the result of a simulation, as SVG."""
    lines = [
        Line(
            plan["name"],
            [(0, comparison["f1_start"]), *((run["budget"], run["f1"]) for run in plan["runs"])],
            muted=plan["kind"] == "order",
        )
        for plan in comparison["plans"]
    ]
    return render("chart.svg", chart=layout(lines, "Budget, minutes"))


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that span the two."""
    unit = 10.0 ** math.floor(math.log10((high - low) / TICKS))
    step = next(n * unit for n in (1, 2, 5, 10, 20) if (high - low) / (n * unit) <= TICKS + 1)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
