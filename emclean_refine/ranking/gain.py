"""The strategy `gain`: the F1 that cleaning an attribute is expected to add, for each minute."""

from collections.abc import Mapping

import numpy as np

from emclean_refine.features.measures import similarity
from emclean_refine.ranking import effort, evidence
from emclean_refine.ranking.strategies import Basic, Forecast, Situation

WORTH = 0.002  # of F1


class Gain:
    """Shares out the F1 that is missing by each attribute's relevance times its dirt."""

    def forecasts(self, situation: Situation) -> Mapping[str, Forecast]:
        tables, labels, evaluation = situation.tables, situation.labels, situation.judge()
        matches, relevance = tables.locate(labels[labels["label"]]), Basic().scores(situation)
        missing, found = 1 - evaluation.f1 if evaluation else 0.1, {}
        for attribute in tables.attributes:
            if (name := attribute.name) in situation.candidates:
                alike = similarity(
                    "trigram", *map(evidence.spelt, tables.values(attribute, matches))
                )
                dirty = float(np.mean(~(alike > 0.75))) / 2
                gain = missing * relevance[name] * dirty
                estimate = effort.minutes(dirty * len(tables.left), 0)
                minutes = situation.costs.get(name, estimate * situation.pace)
                found[name] = Forecast(gain, 0, 2 * gain, minutes, estimate, dirty, gain > WORTH)
        return found
