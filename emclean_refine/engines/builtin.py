"""The default engine: vectorised similarities and a regularised logistic regression."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from emclean_refine.features.cache import ContentCache
from emclean_refine.features.measures import similarity
from emclean_refine.features.tokens import NUMBER, WORD, Overlap, each, fold, trigrams
from emclean_refine.model.tables import Flags, Floats, Integers, Matcher, Pairs, Tables, Texts


class Builtin:
    def __init__(self) -> None:
        self._attribute = ContentCache(_attribute_features)

    def prepare(self, tables: Tables, pairs: Pairs, seed: int) -> Matcher:
        values = [tables.values(attribute, pairs) for attribute in tables.attributes]
        records = (
            np.array([" ".join(cells) for cells in zip(*side, strict=True)], object)
            for side in zip(*values, strict=True)
        )
        blocks = [self._attribute(*both) for both in values]
        blocks.append(_token_features(*(each(fold, side) for side in records)))
        features = _centred(np.hstack(blocks))

        def matcher(train: Integers, labels: Flags, asked: Integers) -> Floats:
            model = LogisticRegression(C=0.3, solver="newton-cholesky").fit(features[train], labels)
            return np.asarray(model.predict_proba(features[asked])[:, 1])

        return matcher


def _attribute_features(left: Texts, right: Texts) -> Floats:
    left, right = each(fold, left), each(fold, right)
    return np.column_stack(
        [
            _token_features(left, right),
            Overlap.of(left, right, trigrams, idf=True).cosine(),
            *(similarity(name, left, right) for name in ("exact", "levenshtein", "number")),
        ]
    )


def _token_features(left: Texts, right: Texts) -> Floats:
    words = Overlap.of(left, right, WORD.findall, idf=True)
    numbers = Overlap.of(left, right, NUMBER.findall, idf=True)
    return np.column_stack([words.cosine(), words.containment(), numbers.cosine()])


def _centred(features: Floats) -> Floats:
    """Standardised, with an unknown at the mean, where it is evidence for neither answer."""
    known = np.ma.masked_invalid(features)
    return np.asarray(((known - known.mean(axis=0)) / (known.std(axis=0) + 0.05)).filled(0))
