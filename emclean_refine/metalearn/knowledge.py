"""What worked on other tables: a row of figures for each table and metric, and none of its data."""

import gzip
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from emclean_refine.files import reading, writing
from emclean_refine.metalearn import metafeatures
from emclean_refine.metalearn.examples import Examples
from emclean_refine.metalearn.metrics import METRICS
from emclean_refine.metalearn.probes import probe
from emclean_refine.metalearn.spaces import PLAIN, Space
from emclean_refine.metalearn.trials import Trials
from emclean_refine.model.errors import InputError
from emclean_refine.model.tables import Flags, Floats, Integers, Texts

SHIPPED = Path(__file__).parent / "known"
KEYS = ["table", "metric"]
FEATURE, PROBE = "feature: ", "probe: "  # the other columns are pipelines
DIGITS = 4


@dataclass(frozen=True, eq=False)
class Known:
    """The tables with a score for every pipeline of one space, by one metric."""

    names: Texts
    metafeatures: Floats
    probes: Floats
    scores: Floats

    def __getitem__(self, chosen: Flags | Integers) -> "Known":
        return Known(*(figures[chosen] for figures in vars(self).values()))

    @property
    def scaled(self) -> Floats:
        """From 0 for a table's worst pipeline to 1 for its best."""
        short = self.scores.max(axis=1, keepdims=True) - self.scores
        return np.asarray(1 - short / np.maximum(short.max(axis=1, keepdims=True), 1e-12))

    def apart_from(self, features: Mapping[str, float]) -> "Known":
        """Without the table itself, whose figures have seen the rows that will test the choice."""
        gaps = np.abs(self.metafeatures - list(features.values()))
        return self[gaps.max(axis=1) > 10.0**-DIGITS]


@dataclass(frozen=True, eq=False)
class Knowledge:
    figures: pd.DataFrame  # indexed by KEYS

    @classmethod
    def shipped(cls, name: str = "classification") -> "Knowledge":
        return cls.read(SHIPPED / f"{name}.csv.gz")

    @classmethod
    def read(cls, path: Path) -> "Knowledge":
        try:
            content = reading.read_bytes(path)
            content = gzip.decompress(content) if path.suffix == ".gz" else content
            cells = reading.parse(content, str(path), reading.Reading("utf-8")).set_index(KEYS)
            figures = np.where(cells == "", "nan", cells).astype(float)
        except (KeyError, ValueError, OSError, EOFError) as error:
            raise InputError(f"{path} is not knowledge that `pipelines --learn` wrote.") from error
        return cls(pd.DataFrame(figures, cells.index, cells.columns))

    @classmethod
    def learn(
        cls,
        name: str,
        examples: Examples,
        spaces: Sequence[Space],
        metrics: Iterable[str] = METRICS,
        seed: int = 0,
    ) -> "Knowledge":
        """Try every pipeline on one table."""
        features = {FEATURE + key: value for key, value in metafeatures.standard(examples).items()}
        examples = examples.searchable(seed)
        probed = probe(examples, [each for space in spaces for each in space.probes], seed)
        pipelines = list(dict.fromkeys(p for space in spaces for p in [*space.pipelines, PLAIN]))
        trials = Trials(examples, seed)
        rows = {
            (name, metric): {
                **features,
                **{PROBE + each.name: METRICS[metric](counts) for each, counts in probed.items()},
                **dict(
                    zip([p.name for p in pipelines], trials.scores(pipelines, metric), strict=True)
                ),
            }
            for metric in metrics
        }
        return cls(pd.DataFrame(rows).T.rename_axis(KEYS).round(DIGITS))

    @classmethod
    def joined(cls, parts: Iterable["Knowledge"]) -> "Knowledge":
        """A table replaces an earlier one of its name."""
        figures = pd.concat([part.figures for part in parts])
        return cls(figures[~figures.index.duplicated(keep="last")])

    def write(self, path: Path) -> None:
        content = writing.encode(self.figures.reset_index(), ".csv")
        with writing.replacing(path) as draft:
            draft.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)

    def about(self, space: Space, metric: str) -> Known:
        groups = [
            [column for column in self.figures.columns if column.startswith(FEATURE)],
            [PROBE + each.name for each in space.probes],
            [each.name for each in space.pipelines],
        ]
        rows = self.figures[self.figures.index.get_level_values("metric") == metric]
        parts = [rows.reindex(columns=group).to_numpy(float) for group in groups]
        known = Known(rows.index.get_level_values("table").to_numpy(object), *parts)
        return known[np.isfinite(np.hstack(parts)).all(axis=1)]
