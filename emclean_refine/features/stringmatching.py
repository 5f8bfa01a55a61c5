"""The measures of py_stringmatching, which come with the `magellan` extra."""

import functools
import importlib
import importlib.util
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from emclean_refine.model.errors import InputError
from emclean_refine.model.tables import Floats, Texts

# By module, each measure's class and what it compares. Built-in namesakes are left out.
MEASURES = {
    "affine": ("Affine", "alignment"),
    "bag_distance": ("BagDistance", "characters"),
    "editex": ("Editex", "characters"),
    "generalized_jaccard": ("GeneralizedJaccard", "words"),
    "hamming_distance": ("HammingDistance", "places"),
    "monge_elkan": ("MongeElkan", "words"),
    "needleman_wunsch": ("NeedlemanWunsch", "alignment"),
    "partial_ratio": ("PartialRatio", "characters"),
    "partial_token_sort": ("PartialTokenSort", "characters"),
    "ratio": ("Ratio", "characters"),
    "smith_waterman": ("SmithWaterman", "alignment"),
    "soft_tfidf": ("SoftTfIdf", "corpus"),
    "soundex": ("Soundex", "characters"),
    "tfidf": ("TfIdf", "corpus"),
    "token_sort": ("TokenSort", "characters"),
    "tversky_index": ("TverskyIndex", "words"),
}

# Magellan's build needs pip and an old setuptools, and declares neither.
INSTALL = (
    "-m ensurepip",
    '-m pip install "setuptools<74" wheel',
    '-m pip install --no-build-isolation "emclean-refine[magellan]"',
)


def require_extra(module: str, wanted: str) -> None:
    if importlib.util.find_spec(module) is None:
        python = (subprocess.list2cmdline if os.name == "nt" else shlex.join)([sys.executable])
        advice = "It needs a C++ compiler, and brings older versions of numpy and pandas. Run:"
        if sys.version_info[:2] != (3, 11):
            python = "python"
            advice = f"Install emclean-refine under Python 3.11, and work there. {advice}"
        commands = "".join(f"\n  {python} {command}" for command in INSTALL)
        raise InputError(f"{wanted} is part of the magellan extra. {advice}{commands}")


def find(name: str) -> Callable[[Texts, Texts], Floats]:
    require_extra("py_stringmatching", f'The measure "{name}"')
    return functools.partial(_measure, name)


def _measure(name: str, left: Texts, right: Texts) -> Floats:
    title, kind = MEASURES[name]
    module = importlib.import_module(f"py_stringmatching.similarity_measure.{name}")
    corpus = [[text.split() for text in {*left, *right}]] if kind == "corpus" else []
    score = functools.cache(functools.partial(_score, getattr(module, title)(*corpus), kind))
    return np.clip(np.fromiter(map(score, left, right), np.float64, len(left)), 0, 1)


def _score(measure: Any, kind: str, left: str, right: str) -> float:
    longer = max(len(left), len(right))
    match kind:
        case "alignment":  # a raw score gains at most 1 a character
            return float(measure.get_raw_score(left, right) / longer)
        case "words" | "corpus":
            return float(measure.get_raw_score(left.split(), right.split()))
        case "places":
            return float(measure.get_sim_score(left.ljust(longer, "\0"), right.ljust(longer, "\0")))
    try:
        return float(measure.get_sim_score(left, right))
    except ValueError:  # Soundex has no code for text without Latin letters or digits
        return np.nan
