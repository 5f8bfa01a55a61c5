"""A user who takes the loop's advice, or follows an order of their own, within a budget."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from emclean_refine.evaluation import Evaluation, evaluate
from emclean_refine.model.errors import InputError
from emclean_refine.model.job import Json, Options
from emclean_refine.model.ledger import Ledger
from emclean_refine.model.progress import SILENT, Progress
from emclean_refine.model.tables import Engine, Tables
from emclean_refine.ranking import effort, evidence
from emclean_refine.ranking.ranker import Ranker, require_costs
from emclean_refine.simulation import record
from emclean_refine.simulation.truth import restored, wrong_cells
from emclean_refine.workflow import loop
from emclean_refine.workflow.recommending import advise
from emclean_refine.workflow.summary import recommended

BUDGETS = 6  # that are tried where none is given

Cleaned = frozenset[str]


class Simulation:
    """Of the `options`, it reads the costs and the seed.

    The loop cross-validates on the labels that are not `test`. The F1 that is reported is that of
    the `test` rows where there are any.
    """

    def __init__(
        self, tables: Tables, truth: Tables, labels: pd.DataFrame, engine: Engine, options: Options
    ) -> None:
        self._names = [attribute.name for attribute in tables.attributes]
        require_costs(options.costs, self._names)
        self._tables, self._truth, self._engine, self._options = tables, truth, engine, options
        self._labels, self._train = labels, labels[~labels["test"]]
        self._judge = functools.cache(self._evaluate)
        # A cost that follows from the true values would give them away, so no strategy is told it.
        self.costs = {
            name: options.costs.get(name, round(effort.minutes(cells / 2, cells / 2), 1))
            for name, cells in wrong_cells(tables, truth).items()
        }

    def compare(
        self,
        strategies: Sequence[str],
        orders: Mapping[str, Sequence[str]],
        budgets: Sequence[float] = (),
        progress: Progress = SILENT,
    ) -> Json:
        """A run of each strategy and each order, for each budget."""
        if not all(0 < budget < math.inf for budget in budgets):
            raise InputError("A budget is a number of minutes above 0.")
        for order in orders.values():
            evidence.require_known(order, self._names)
        plans: list[tuple[str, Ranker | Sequence[str]]] = [
            (name, Ranker(name, self._engine, self._options.seed))
            for name in dict.fromkeys(strategies)
        ]
        share = math.ceil(sum(self.costs.values()) / BUDGETS)
        budgets = sorted(set(budgets)) or [share * (at + 1) for at in range(BUDGETS)]
        start = self._reported(frozenset())
        return {
            "method": start.method,
            "f1_start": start.f1,
            "f1_clean": self._reported(frozenset(self._names)).f1,
            "costs": self.costs,
            "budgets": budgets,
            "plans": [
                {
                    "name": name,
                    "kind": "strategy" if isinstance(plan, Ranker) else "order",
                    "runs": [self.run(plan, budget) for budget in budgets],
                }
                for name, plan in progress([*plans, *orders.items()], "Simulating")
            ],
        }

    def run(self, plan: Ranker | Sequence[str], budget: float) -> Json:
        """The user declines what would overrun the budget.

        A strategy's user rolls back what did not raise F1. As in the paper, one who follows an
        order has no such feedback, and keeps everything.
        """
        ledger = record.opened(self._tables, replace(self._options, budget=budget))
        while True:
            kept = _kept(ledger)
            if isinstance(plan, Ranker):
                tables, judged = restored(self._tables, self._truth, kept), self._judge(kept, False)
                standing = advise(plan, ledger, tables, self._train, judged)
                ledger, best = replace(ledger, standing=standing), recommended(standing["ranking"])
                name = best["key"] if best else None
            else:
                seen = [turn.attribute for turn in ledger.rounds]
                name = next((name for name in plan if name not in seen), None)
            if name is None:
                break
            ledger = self._round(ledger, name, budget)
            if isinstance(plan, Ranker) and loop.offers(ledger):
                ledger = record.rolled_back(ledger, ledger.rounds[-1])
        result = self._reported(kept)
        return {
            "budget": budget,
            "minutes": round(ledger.clock["spent"] / 60, 6),
            "f1": result.f1,
            "interval": list(result.interval),
            "cleaned": [step.columns[0] for step in ledger.kept(ledger.steps)],
            "rounds": [
                {"attribute": turn.attribute, "verdict": ledger.verdict(turn)}
                for turn in ledger.rounds
            ],
        }

    def _round(self, ledger: Ledger, name: str, budget: float) -> Ledger:
        kept, spent = _kept(ledger), ledger.clock["spent"]
        turn = loop.new_round(ledger, name, spent)
        if round(spent / 60 + self.costs[name], 6) > budget:
            return record.with_round(ledger, replace(turn, state="skipped"))
        judged = self._judge(kept, False), self._judge(kept | {name}, False)
        ledger = record.with_step(record.with_round(ledger, turn), name, self.costs[name], *judged)
        return record.with_round(ledger, loop.finished_round(ledger, ledger.clock["spent"]))

    def _reported(self, cleaned: Cleaned) -> Evaluation:
        return self._judge(cleaned, bool(self._labels["test"].any()))

    def _evaluate(self, cleaned: Cleaned, with_test: bool) -> Evaluation:
        tables = restored(self._tables, self._truth, cleaned)
        labels = self._labels if with_test else self._train
        return evaluate(tables, labels, self._engine, self._options.seed)


def _kept(ledger: Ledger) -> Cleaned:
    return frozenset(step.columns[0] for step in ledger.kept(ledger.steps))
