"""Minutes until 80% of what cleaning can gain is reached, for each strategy.

`gain` is judged twice: as shipped, and, with --left-out, by models that never saw the case's data
set, which `advice_fit.py --left-out` writes.
"""

import functools
import itertools
import logging
import random
from pathlib import Path

import numpy as np
import pandas as pd
from advice_damage import BASIC, UNSEEN
from advice_engine import Remembered
from cases import GROUPS, fewest_minutes, goal, make_case, minutes
from common import arguments, header, row

from emclean_refine.evaluation import evaluate
from emclean_refine.proposals.search import choose
from emclean_refine.ranking.gain import Gain
from emclean_refine.ranking.ranker import Ranker
from emclean_refine.repairs.repair import apply

DAMAGES = {"basic": BASIC, "unseen": UNSEEN}
DRAWS = 4000


def follow(ranker, case, done, repairs=()):
    """The minutes of cleaning in a strategy's order. The repairs are rules, and so still apply."""

    def pick(cleaned):
        tables = apply(case.tables(cleaned), repairs)
        added = [repair.new for repair in repairs if repair.new]
        # The engine's F1 scales all of gain's forecasts alike, so the order does not need it.
        ranking = ranker.rank(
            tables, case.train, sorted(cleaned), added, case.costs, judge=lambda: None
        )
        return ranking["attribute"][0]

    return minutes(case, pick, lambda cleaned: len(cleaned) == len(case.costs) or done(cleaned))


def with_repairs(case, engine, target, rankers):
    """A minute for each repair that `suggest` makes, and then cleaning by each ranker."""

    def reached(repairs, cleaned=frozenset()):
        return evaluate(apply(case.tables(cleaned), repairs), case.labels, engine).f1 >= target

    if reached([]):
        return dict.fromkeys(rankers, 0)
    repairs = choose(case.dirty, case.train, engine)
    for count in range(1, len(repairs) + 1):
        if reached(repairs[:count]):
            return dict.fromkeys(rankers, count)
    done = functools.partial(reached, repairs)
    return {name: len(repairs) + follow(r, case, done, repairs) for name, r in rankers.items()}


def play(case, engine, strategies, builtin):
    f1 = functools.cache(lambda cleaned: case.judge(cleaned, engine).f1)
    if (target := goal(case, f1)) is None:
        return None

    def done(cleaned):
        return f1(cleaned) >= target

    def in_order(order):
        return minutes(case, lambda cleaned: next(n for n in order if n not in cleaned), done)

    shuffled = random.Random(str(case.costs)).sample(list(case.costs), len(case.costs))
    rankers = {name: Ranker(strategy, engine) for name, strategy in strategies.items()}
    spent = {
        "fewest possible": fewest_minutes(case, done),
        "random": in_order(shuffled),
        "cheapest first": in_order(sorted(case.costs, key=case.costs.get)),
        **{name: follow(ranker, case, done) for name, ranker in rankers.items()},
    }
    if builtin:
        chosen = {f"repairs, {name}": rankers[name] for name in rankers if name != "basic"}
        spent |= with_repairs(case, engine, target, chosen)
        last = {"builtin, repairs, gain": Ranker("gain", builtin)}
        spent |= with_repairs(case, builtin, target, last)
    return spent


def show(spent):
    """Means, with 95% intervals from a bootstrap over the cases."""
    draws = np.random.default_rng(0).integers(len(spent), size=(DRAWS, len(spent)))
    means = {
        name: np.append(each.mean(), each.to_numpy()[draws].mean(axis=1))
        for name, each in spent.items()
    }
    waste = {name: each - means["fewest possible"] for name, each in means.items()}
    paper = np.maximum(np.minimum(waste["basic"], waste["enhanced"]), 1e-9)

    def cell(values, digits=1):
        low, high = np.quantile(values[1:], [0.025, 0.975])
        return f"{values[0]:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"

    header(
        f"{len(spent)} cases",
        "Minutes",
        "Wasted",
        "Waste against the paper's better",
        "Minutes against enhanced",
    )
    for name, each in means.items():
        wasted = (
            ["", ""] if "repairs" in name else [cell(waste[name]), cell(waste[name] / paper, 2)]
        )
        row(name, cell(each), *wasted, cell(each / means["enhanced"], 2))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--engine", default="builtin")
    parser.add_argument("--damage", choices=DAMAGES, default="basic")
    parser.add_argument("--seeds", type=int, default=10, help="cases for each data set")
    parser.add_argument("--repairs", action="store_true", help="also try repairs first")
    parser.add_argument("--left-out", type=Path, help="the folder of models")
    parser.add_argument("--cache", type=Path, help="a file for the engine's scores")
    parser.add_argument("--out", type=Path, help="a CSV file for each case's minutes")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    engine = Remembered(args.engine, args.cache)
    builtin = args.repairs and Remembered("builtin", args.cache)
    played = {}
    for seed, (name, group) in itertools.product(range(args.seeds), GROUPS.items()):
        strategies = {"basic": "basic", "enhanced": "enhanced", "gain": "gain"}
        if args.left_out:
            strategies["gain, data set left out"] = Gain(args.left_out / f"{group}.npz")
        case = make_case(args.data / name, seed, damages=DAMAGES[args.damage])
        if spent := play(case, engine, strategies, builtin):
            played[name, seed] = spent
            if args.out:
                pd.DataFrame(played).T.to_csv(args.out)
    show(pd.DataFrame(played).T)


if __name__ == "__main__":
    main()
