"""The parts that pipelines are made of: each one's name, its words and its transformer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectPercentile, f_classif
from sklearn.impute import SimpleImputer
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import (
    Normalizer,
    OneHotEncoder,
    QuantileTransformer,
    SplineTransformer,
    StandardScaler,
)

from emclean_refine.metalearn.examples import MOST_CATEGORIES
from emclean_refine.metalearn.expansions import Landmarks, Products, Rules
from emclean_refine.metalearn.shapes import ClassShares, Clip, Log, Times, continuous
from emclean_refine.model.tables import Floats

KEPT_WEIGHT = 0.3  # of the columns that an expansion adds to


@dataclass(frozen=True)
class Step:
    words: str
    make: Callable[[int], Any]  # from a seed


def _encoding(encoder: Any) -> Any:
    parts = [
        ("numbers", "passthrough", make_column_selector(dtype_include="number")),
        ("categories", encoder, make_column_selector(dtype_exclude="number")),
    ]
    return ColumnTransformer(parts, verbose_feature_names_out=False)


def _category_name(column: str, category: str) -> str:
    special = {"": "is blank", "infrequent_sklearn": "is rare"}
    return f"{column} {special.get(category, f'= {category}')}"


def _one_hot(seed: int) -> Any:
    return _encoding(
        OneHotEncoder(
            sparse_output=False,
            handle_unknown="infrequent_if_exist",
            max_categories=MOST_CATEGORIES,
            feature_name_combiner=_category_name,
        )
    )


def _imputing(strategy: str, flags: bool = False) -> Callable[[int], Any]:
    return lambda _: SimpleImputer(strategy=strategy, add_indicator=flags, keep_empty_features=True)


def _on_numbers(*transformers: Any, others: str = "passthrough") -> Any:
    parts = [("numbers", make_pipeline(*transformers), continuous)]
    return ColumnTransformer(parts, remainder=others, verbose_feature_names_out=False)


def _ranks() -> Any:
    return QuantileTransformer(n_quantiles=50, subsample=None)


def f_statistic(rows: Floats, labels: Any) -> Floats:
    """Rounded, so that columns which say the same tie whatever the order of the sums."""
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(f_classif(rows, labels)[0], posinf=1e30), np.float32)


class Percentile(SelectPercentile):  # type: ignore[misc]
    """Keeps one column at least, where scikit-learn's may keep none."""

    def _get_support_mask(self) -> Any:
        kept = max(round(len(self.scores_) * self.percentile / 100), 1)
        return np.argsort(np.argsort(-self.scores_, kind="stable")) < kept


def _selecting(percent: int) -> Step:
    return Step(
        f"Keep the {percent}% of columns that differ most between the classes.",
        lambda _: Percentile(f_statistic, percentile=percent),
    )


def _times(factor: float, effect: str) -> Step:
    return Step(
        f"Multiply every column by {factor}, which makes the classifier {effect}.",
        lambda _: Times(factor),
    )


# Each with its weight, at which it neither drowns the other columns nor goes unheard.
EXPANSIONS: Mapping[str, tuple[Step, float]] = {
    "splines": (
        Step(
            "five splines for each number, so that its effect may bend",
            lambda _: _on_numbers(_ranks(), SplineTransformer(5, degree=1), others="drop"),
        ),
        0.55,
    ),
    "rules": (Step("rules of up to three conditions, found by small trees", Rules), 0.14),
    "products": (Step("products of the most useful columns", Products), 0.12),
    "landmarks": (Step("each row's likeness to a sample of rows", Landmarks), 2.0),
}


def _expanding(names: list[str]) -> Step:
    def make(seed: int) -> Any:
        return FeatureUnion(
            [("kept", Times(KEPT_WEIGHT)), *((n, EXPANSIONS[n][0].make(seed)) for n in names)],
            transformer_weights={name: EXPANSIONS[name][1] for name in names},
            verbose_feature_names_out=False,
        )

    return Step(f"Add {'; and '.join(EXPANSIONS[name][0].words for name in names)}.", make)


STEPS: Mapping[str, Step] = {
    "one-hot": Step("Give each category a column of 0 and 1.", _one_hot),
    "class-share": Step(
        "Replace each category by how often its rows are in each class.",
        lambda _: _encoding(ClassShares()),
    ),
    "mean": Step("Fill blank numbers with the column's mean.", _imputing("mean")),
    "mode": Step("Fill blank numbers with the commonest value.", _imputing("most_frequent")),
    "flag-blanks": Step(
        "Fill blank numbers with the median, and add a column that marks them.",
        _imputing("median", flags=True),
    ),
    "l1": Step("Scale each row so that its sizes add up to 1.", lambda _: Normalizer("l1")),
    "l2": Step("Scale each row to length 1.", lambda _: Normalizer("l2")),
    "standardise": Step("Standardise every column.", lambda _: StandardScaler()),
    "standardise-numbers": Step(
        "Standardise the numbers, and leave columns of two values alone.",
        lambda _: _on_numbers(StandardScaler()),
    ),
    "clip": Step(
        "Clip the lowest and highest 2% of each number, and standardise it.",
        lambda _: _on_numbers(Clip(), StandardScaler()),
    ),
    "log": Step(
        "Put far-out numbers on a log scale, and standardise them.",
        lambda _: _on_numbers(Log(), StandardScaler()),
    ),
    "quantile": Step(
        "Replace each number by its rank, and standardise it.",
        lambda _: _on_numbers(_ranks(), StandardScaler()),
    ),
    **{f"top-{percent}": _selecting(percent) for percent in (75, 50, 25)},
    "pca": Step(
        "Keep the principal components that hold 95% of the variance.",
        lambda _: PCA(0.95),
    ),
    "times-0.3": _times(0.3, "much more cautious"),
    "times-0.5": _times(0.5, "more cautious"),
    "times-2": _times(2, "bolder"),
}

# The classifier does these itself: a transformer cannot change the rows.
BALANCES: Mapping[str, str] = {
    "oversample": "When training, repeat rows of the rarer classes until all are as large.",
    "undersample": "When training, drop rows of the commoner classes until all are as small.",
    "resample": "When training, repeat or drop rows until every class has the mean size.",
}


def step(name: str) -> Step:
    """Expansions combine, as in `rules+products`."""
    return STEPS[name] if name in STEPS else _expanding(name.split("+"))
