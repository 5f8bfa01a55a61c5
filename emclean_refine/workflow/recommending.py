"""The ranking for a job as it stands: its solutions, its user's pace, and the time that is left."""

import pandas as pd

from emclean_refine.evaluation import Evaluation
from emclean_refine.model.job import Json
from emclean_refine.model.ledger import Ledger
from emclean_refine.model.tables import Tables
from emclean_refine.ranking import advice, effort
from emclean_refine.ranking.ranker import Ranker
from emclean_refine.workflow.summary import recommended


def advise(
    ranker: Ranker,
    ledger: Ledger,
    tables: Tables,
    labels: pd.DataFrame,
    evaluation: Evaluation | None,
) -> Json:
    """A standing's `ranking`, and its `advice` on what is being cleaned or should be next."""
    snapshot, cleaning, options = ledger.latest, ledger.basis["cleaning"], ledger.options
    keys = {snapshot.name(key): key for key in snapshot.attributes}
    solutions, passed = (
        [snapshot.name(key) for key in chosen if key in snapshot.attributes and key != cleaning]
        for chosen in (ledger.solutions, ledger.passed)
    )
    measures = [
        f"{snapshot.name(key)}{equals}{measure}"
        for key, equals, measure in (spec.rpartition("=") for spec in options.measures)
        if not equals or key in snapshot.attributes
    ]
    ranked = ranker.rank(
        tables,
        labels,
        solutions,
        passed,
        {name: options.costs[key] for name, key in keys.items() if key in options.costs},
        measures,
        judge=lambda: evaluation,
        pace=_pace(ledger),
        budget=options.budget and options.budget - ledger.clock["spent"] / 60,
    )
    ranking: list[Json] = [
        {**{str(k): v for k, v in row.items()}, "key": keys[row["attribute"]]}
        for row in ranked.to_dict("records")
    ]
    best = recommended(ranking)
    row = next((row for row in ranking if row["key"] == cleaning), None) if cleaning else best
    if row is None:
        return {"ranking": ranking, "advice": None}
    attribute = snapshot.attribute(row["key"])
    return {
        "ranking": ranking,
        "advice": {
            "key": row["key"],
            "reason": advice.reason(row, row is best, int(labels["label"].sum()), solutions),
            "examples": advice.examples(tables, attribute, evaluation.pairs) if evaluation else [],
        },
    }


def _pace(ledger: Ledger) -> float:
    """Only a round whose work was done between its Start and its Done tells how long work takes."""
    return effort.pace(
        (turn.estimate, (turn.ended - turn.began) / 60)
        for turn in ledger.rounds
        if turn.estimate and turn.steps and min(turn.steps) > turn.after
    )
