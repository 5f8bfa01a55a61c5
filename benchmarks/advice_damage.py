"""Ways to damage a cell. Each takes the value, the column's true values and a generator."""

import random
import re
import string
from collections.abc import Callable, Mapping, Sequence
from urllib.parse import quote

Damage = Callable[[str, Sequence[str], random.Random], str]


def _mistype(value, _, rng):
    letters = list(value)
    for _ in range(max(1, len(letters) // 5)):
        letters[rng.randrange(len(letters))] = rng.choice(string.ascii_lowercase)
    return "".join(letters)


def _remark(value, _, rng):
    remarks = ["(see notes for details)", "- NEW LISTING 2014", f"[ref {rng.randrange(9999)}]"]
    return f"{value} {rng.choice(remarks)}"


def _some(share, change, pattern=r"(?s)."):
    """Changes a share of the characters, or of whatever else the pattern finds."""
    return lambda value, _, rng: re.sub(
        pattern, lambda found: change(found[0], rng) if rng.random() < share else found[0], value
    )


def _shuffle(value, _, rng):
    return " ".join(rng.sample(value.split(), len(value.split())))


def _junk(value, _, rng):
    return "".join(rng.choices(string.ascii_uppercase + string.digits, k=rng.randint(4, 12)))


BASIC: Mapping[str, Damage] = {
    "blank": lambda value, *_: "",
    "case": lambda value, *_: value.lower() if value.isupper() else value.upper(),
    "remark": _remark,
    "truncate": lambda value, *_: value[: max(1, len(value) // 3)] + ".",
    "typo": _mistype,
}

# What `gain` learns from.
WIDE: Mapping[str, Damage] = {
    **BASIC,
    "abbreviate": _some(0.7, lambda word, rng: word[: rng.randint(1, 3)] + ".", r"\w{4,}"),
    "another row": lambda _, column, rng: rng.choice(column),
    "digits": _some(0.4, lambda _, rng: rng.choice(string.digits), r"\d"),
    "entities": _some(0.2, lambda letter, _: f"&#{ord(letter)};"),
    "junk": _junk,
    "lose letters": _some(0.2, lambda *_: ""),
    "lose words": _some(0.5, lambda *_: "", r" \S+"),
    "mention": lambda value, column, rng: f"{value} (also {rng.choice(column)[:60]})",
    "mojibake": _some(0.6, lambda vowel, _: f"Ã{chr(64 + ord(vowel))}", "[aeiou]"),
    "placeholder": lambda _, __, rng: rng.choice(["N/A", "unknown", "-", "0", "not given"]),
    "prefix": lambda value, _, rng: rng.choice(["Item: ", "** imported ** ", "copy of "]) + value,
    "run together": lambda value, *_: value.replace(" ", ""),
    "shuffle": _shuffle,
}

# Kept for judging it. The random kinds of `advice_columns` resemble some of them.
UNSEEN: Mapping[str, Damage] = {
    "cut start": lambda value, *_: value[len(value) // 2 :],
    "first word": lambda value, *_: value.split(" ")[0],
    "look-alikes": lambda value, *_: value.translate(
        str.maketrans("aceopxAE", "\u0430\u0441\u0435\u043e\u0440\u0445\u0410\u0415")
    ),
    "markup": lambda value, _, rng: f'<td class="c{rng.randrange(99)}"><b>{value}</b></td>',
    "neighbours swapped": _some(0.4, lambda two, _: two[::-1], r"\w\w"),
    "reversed": lambda value, *_: value[::-1],
    "scanned": lambda value, *_: value.translate(str.maketrans("loisebLOISB015", "10153610158OlS")),
    "url-encoded": lambda value, *_: quote(value),
}
