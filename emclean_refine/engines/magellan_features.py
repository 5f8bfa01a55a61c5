"""Magellan's automatic features, cached by the content of each attribute."""

import functools
import logging
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from emclean_refine.features.cache import ContentCache
from emclean_refine.features.measures import filled
from emclean_refine.features.tokens import each
from emclean_refine.model.job import Attribute
from emclean_refine.model.tables import Floats, Pairs, Tables, Texts

Vector = Callable[[Any, Any], tuple[float, ...]]

TYPES = {
    "numeric": "numbers",
    "str_eq_1w": "single words",
    "str_bt_1w_5w": "texts of up to 5 words",
    "str_bt_5w_10w": "texts of 5 to 10 words",
    "str_gt_10w": "texts of over 10 words",
}
LEFT_OUT = 'Magellan leaves out "%s": it sees %s on the left and %s on the right.'
COLUMN = "a"  # Magellan writes a column's name into Python source, so it never sees the user's
NUMBER = re.compile(r"\s*[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)\s*", re.ASCII)
REMEMBERED = 100_000  # pairs of values, for each of Magellan's types

log = logging.getLogger(__name__)


class Features:
    """Magellan's own feature functions, called without its slow walk over a DataFrame's rows."""

    def __init__(self) -> None:
        self._type = ContentCache(_type)
        vectors = functools.cache(_vector_function)
        self._blocks = {
            kind: ContentCache(functools.partial(_block, vectors, kind)) for kind in TYPES
        }
        self._warn = functools.cache(log.warning)

    def of(self, tables: Tables, pairs: Pairs) -> Floats:
        blocks = [
            self._blocks[kind](*tables.values(attribute, pairs))
            for attribute, kind in self._types(tables, pairs).items()
        ]
        return np.hstack(blocks or [np.zeros((len(pairs), 1))])

    def _types(self, tables: Tables, pairs: Pairs) -> dict[Attribute, str]:
        """The attributes that Magellan compares: those whose two columns have one type."""
        rows = Pairs(np.unique(pairs.left), np.unique(pairs.right))
        values = {attribute: tables.values(attribute, rows) for attribute in tables.attributes}
        types = {attribute: list(map(self._type, both)) for attribute, both in values.items()}
        usable = {attribute: both for attribute, both in types.items() if all(both)}
        agreed = {attribute: left for attribute, (left, right) in usable.items() if left == right}
        if not agreed:  # Magellan would stop here, and advises giving both columns one type
            return {a: self._type(np.concatenate(values[a])) for a in usable}
        for attribute, (left, right) in usable.items():
            if left != right:
                self._warn(LEFT_OUT, attribute.name, TYPES[left], TYPES[right])
        return agreed


def _type(column: Texts) -> str:
    """Magellan's type for a column that was read from CSV; "" if it is empty."""
    import py_entitymatching as em

    values = column[filled(column)]
    if all(map(NUMBER.fullmatch, values)):
        return "numeric" if len(values) else ""
    return str(em.get_attr_types(pd.DataFrame({COLUMN: values}))[COLUMN])


def _block(vectors: Callable[[str], Vector], kind: str, left: Texts, right: Texts) -> Floats:
    known = filled(left) & filled(right)
    sides = [each(_number if kind == "numeric" else str, side[known]) for side in (left, right)]
    found = np.array(list(map(functools.cache(vectors(kind)), *sides)), np.float64)
    features = np.full((len(left), found.shape[1] if known.any() else 1), np.nan)
    features[known] = found.reshape(-1, features.shape[1])
    return features


def _number(text: str) -> float:
    return int(number) if (number := float(text)).is_integer() else number


def _vector_function(kind: str) -> Vector:
    """From two values to the features that Magellan generates for their type."""
    import py_entitymatching as em

    table = pd.DataFrame(columns=[COLUMN])
    types = {COLUMN: kind, "_table": table}
    tokenizers = {
        name: functools.lru_cache(REMEMBERED // 10)(tokenize)
        for name, tokenize in em.get_tokenizers_for_matching().items()
    }
    corresponding, measures = em.get_attr_corres(table, table), em.get_sim_funs_for_matching()
    generated = em.get_features(table, table, types, types, corresponding, tokenizers, measures)
    functions = list(generated["function"])

    # Remembered across versions of a column, so that an edit costs only the cells it changed.
    @functools.lru_cache(REMEMBERED)
    def vector(left: Any, right: Any) -> tuple[float, ...]:
        return tuple(function({COLUMN: left}, {COLUMN: right}) for function in functions)

    return vector
