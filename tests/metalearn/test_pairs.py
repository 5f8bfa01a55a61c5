import numpy as np
import pytest

import emclean_refine
from emclean_refine.metalearn.pairs import AutoPipeline
from emclean_refine.metalearn.spaces import PLAIN
from tests.metalearn.tables import rings


def test_it_matches_the_demo_on_held_out_labels(frames):
    left, right, labels = frames
    labels = labels.assign(split=np.where(np.arange(len(labels)) % 3, "train", "test"))
    assert emclean_refine.evaluate(left, right, labels, engine=AutoPipeline()).f1 > 0.6


@pytest.mark.parametrize(("rows", "searched"), [(6, False), (120, True)])
def test_it_searches_only_with_enough_labels(rows, searched):
    table = rings(rows)
    features = table[["x", "y", "size"]].assign(unknown=np.nan).to_numpy(np.float32)
    chooser = AutoPipeline().classifier.fit(features, (table["ring"] == "in").to_numpy(int))
    assert (chooser.chosen_ != PLAIN) == searched
    assert chooser.predict_proba(features).shape == (rows, 2)
