"""Pairwise F1 of whole tables against matches.csv, with no labels and after 100 true answers."""

import zlib

import numpy as np
import pandas as pd
from common import arguments, f1, header, load, pairs_of, row

from emclean_refine.engines.builtin import Builtin
from emclean_refine.files.records import identify
from emclean_refine.labelling import questions
from emclean_refine.matching.linker import Linker
from emclean_refine.model.linking import Policy
from emclean_refine.workflow.inputs import Task

SETS = [
    "abt-buy",
    "amazon-google",
    "walmart-amazon",
    "dblp-acm",
    "fodors-zagats",
    "chicago-early-childhood",
    "febrl3",
    "febrl4",
]
ANSWERS, AT_ONCE = 100, 5


def measure(folder, half):
    left, right, matches = load(folder, "matches")
    task = Task.of(identify(left, "left"), None if right is None else identify(right, "right"), [])

    def pairs(table):
        found = {tuple(sorted(pair)) if right is None else pair for pair in pairs_of(table)}
        return {pair for pair in found if half in (None, zlib.crc32(pair[0].encode()) % 2)}

    true = pairs_of(matches) | (
        {pair[::-1] for pair in pairs_of(matches)} if right is None else set()
    )
    labels = pd.DataFrame({"left_id": [], "right_id": []}, dtype=object).assign(label=False)
    linker = Linker(task.tables, labels, Builtin())
    linkings = [linking := linker.link(labels, Policy())]
    while len(labels) < ANSWERS:
        asked = questions(linking, AT_ONCE, labels, 0)[["left_id", "right_id"]]
        answers = [pair in true for pair in asked.itertuples(index=False, name=None)]
        labels = pd.concat([labels, asked.assign(label=answers)], ignore_index=True)
        linking = linker.link(labels, Policy())
    figures = [
        f"{f1(pairs(each.links()), pairs(matches)):.1f} "
        f"({100 * each.summary()['estimate']['f1']:.0f})"
        for each in (*linkings, linking)
    ]
    found = linker.scoring.candidates.pairs
    # Exact copies are one record to blocking, and are never lost.
    wanted = linker.roster.locate(matches)
    kept = np.isin(wanted.keys, found.keys) | ~wanted.present
    return *figures, f"{kept.mean():.1%}", f"{len(found) / min(linker.outline.sizes):.1f}"


parser = arguments(__doc__)
parser.add_argument("sets", nargs="*", default=SETS)
parser.add_argument(
    "--half", type=int, help="judge only left ids whose CRC-32 is even (0) or odd (1)"
)
given = parser.parse_args()
header(
    "Set",
    "No labels (estimate)",
    "100 answers (estimate)",
    "Matches kept by blocking",
    "Candidates a row",
)
for name in given.sets:
    row(name, *measure(given.data / name, given.half))
