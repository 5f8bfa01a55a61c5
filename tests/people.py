"""Invented people, and copies of them with slips."""

import random

import pandas as pd

SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "ar", "en")]


def invent(count, seed=0):
    rng = random.Random(seed)

    def word(length):
        return "".join(rng.choices(SYLLABLES, k=length)).title()

    towns = [word(3) for _ in range(12)]
    rows = [
        {
            "id": f"p{seed}-{at}",
            "name": f"{word(2)} {word(3)}",
            "street": f"{rng.randrange(1, 200)} {word(2)} Road",
            "city": rng.choice(towns),
            "born": f"{rng.randrange(1930, 2000)}-{rng.randrange(1, 13):02}"
            f"-{rng.randrange(1, 29):02}",
        }
        for at in range(count)
    ]
    return pd.DataFrame(rows, dtype=object)


def slipped(table, mark="c", seed=0):
    """Each row again, under its id after `mark`, with a letter missing from one of its cells."""
    rng = random.Random(seed)
    rows = table.to_dict("records")
    for row in rows:
        column = rng.choice([name for name in row if name != "id"])
        at = rng.randrange(len(row[column]))
        row[column] = row[column][:at] + row[column][at + 1 :]
        row["id"] = mark + row["id"]
    return pd.DataFrame(rows, dtype=object)


def linked(count=150, shared=100):
    """Two tables that have `shared` people in common, and the true pairs."""
    left = invent(count)
    right = pd.concat([slipped(left[:shared]), invent(count - shared, 1)], ignore_index=True)
    return left, right.sample(frac=1, random_state=0), {(i, "c" + i) for i in left["id"][:shared]}


def pairs_of(links):
    return set(zip(links["left_id"], links["right_id"], strict=True))


def labelled(pairs, label):
    return pd.DataFrame(
        [(*pair, label) for pair in pairs], columns=["left_id", "right_id", "label"]
    )
