"""Example data: a library's catalogue, and a bookseller's list of some of the same books.

Both put notes in square brackets into their titles, and the notes name other books by the same
author. Removing them pays. The untidy publishers look worse, but make little difference.
"""

import csv
import random
from collections.abc import Sequence
from pathlib import Path

GIVEN = "Ada Bram Celia Dov Edith Farid Greta Hugo Ines Jonas Keiko Lars Mirela Noor Oskar Priya"
FAMILY = (
    "Achterberg Bellweather Castellan Dunmore Eskildsen Farrowby Galloway Hallström Ibarrola "
    "Jessamy Kovalenko Lindqvist Marchetti Nakagawa Okonedo Pellerin Quillfeather Rasmussen"
)
ADJECTIVES = (
    "Amber Bitter Broken Burning Copper Crooked Distant Drowned Empty Frozen Glass Hidden Hollow "
    "Iron Last Little Midnight Narrow Northern Paper Quiet Salt Silver Sleeping Stolen Winter"
)
NOUNS = (
    "Almanac Archive Bridge Cartographer Clock Crossing Daughter Ferry Garden Harbour Inheritance "
    "Island Kingdom Lantern Letter Meridian Mill Orchard Pilgrim River Road Season Tide Tower"
)
PUBLISHERS = [
    ["Harrow & Finch", "Harrow and Finch Ltd", "HARROW & FINCH", "H&F"],
    ["Lanternhouse Press", "Lanternhouse", "Lanternhouse Pr.", "LANTERNHOUSE PRESS"],
    ["Northgate Books", "Northgate Bks", "North Gate Books", "Northgate"],
    ["Tern Editions", "Tern Eds.", "Editions Tern", "TERN"],
]
CATALOGUE_NOTES = ["{title} [sequel to {other}]", "{title} [follows {other}]"]
SELLER_NOTES = [
    "{title} [by the author of {other}]",
    "[If you loved {other}] {title}",
    "{title} [with the first chapter of {other}]",
]
AUTHORS, BOOKS_EACH = 60, 4


def write(folder: Path, seed: int = 0) -> tuple[Path, Path, Path]:
    """Write the catalogue, the bookseller's list and the labels; return their paths."""
    rng = random.Random(seed)
    names = rng.sample([(g, f) for g in GIVEN.split() for f in FAMILY.split()], AUTHORS)
    titles = rng.sample(
        [f"The {a} {n}" for a in ADJECTIVES.split() for n in NOUNS.split()], AUTHORS * BOOKS_EACH
    )
    catalogue: list[list[object]] = []
    seller: list[list[object]] = []
    labels: list[list[object]] = []

    def noted(own: list[str], at: int, forms: list[str], share: float) -> str:
        form = rng.choice(forms) if rng.random() < share else "{title}"
        return form.format(
            title=own[at], other=own[at - 1 if forms is CATALOGUE_NOTES else (at + 1) % len(own)]
        )

    for number, (given, family) in enumerate(names):
        first = number * BOOKS_EACH
        own, year = titles[first : first + BOOKS_EACH], rng.randrange(1975, 2018)
        publisher = rng.choice(PUBLISHERS)
        for at in range(BOOKS_EACH):
            published, book = year + at // 2, first + at
            catalogue.append(
                [
                    f"C{1000 + book}",
                    noted(own, at, CATALOGUE_NOTES, 0.5),
                    f"{family}, {given}",
                    publisher[0] if rng.random() < 0.8 else rng.choice(publisher),
                    rng.choice([published, published, f"c{published}", f"[{published}?]"]),
                ]
            )
            seller.append(
                [
                    f"S{5000 + book * 37 % len(titles)}",
                    noted(own, at, SELLER_NOTES, 0.6),
                    rng.choice([f"{given} {family}"] * 3 + [f"{given[0]}. {family}".upper()]),
                    rng.choice(rng.choice([publisher] * 4 + PUBLISHERS)),
                    rng.choice([published, published, published + rng.randrange(1, 4), ""]),
                ]
            )
        for at in range(first, first + BOOKS_EACH):
            if rng.random() < 0.6:
                labels.append([catalogue[at][0], seller[at][0], 1])
            if at > first:
                labels.append([catalogue[at][0], seller[at - 1][0], 0])
            if first and rng.random() < 0.2:
                labels.append([catalogue[at][0], seller[rng.randrange(first)][0], 0])

    header = ["id", "title", "author", "publisher", "year"]
    files: dict[str, Sequence[Sequence[object]]] = {
        "catalogue.csv": [header, *catalogue],
        "bookseller.csv": [header, *sorted(seller, key=lambda row: str(row[0]))],
        "labels.csv": [["left_id", "right_id", "label"], *labels],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in files.items():
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    left, right, answers = (folder / name for name in files)
    return left, right, answers
