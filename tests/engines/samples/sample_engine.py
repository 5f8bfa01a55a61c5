"""Plug-in engines, as another package would ship them."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from emclean_refine.features.measures import similarity


class Nearest:
    def __init__(self, measure="trigram"):
        self.measure = measure

    def prepare(self, tables, pairs, seed):
        columns = [similarity(self.measure, *tables.values(a, pairs)) for a in tables.attributes]
        features = np.nan_to_num(np.column_stack(columns))

        def matcher(train, labels, asked):
            model = KNeighborsClassifier(3).fit(features[train], labels)
            return model.predict_proba(features[asked])[:, 1]

        return matcher


class Bare(Nearest):
    def __init__(self):
        super().__init__()
