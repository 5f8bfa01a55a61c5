"""Repairs learnt from matched pairs and from a column's own values.

What is learnt from pairs must recur in several that share no record, so it is a rule for all rows
and never one partner's value.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product

from emclean_refine.model.errors import listed
from emclean_refine.model.tables import Pairs
from emclean_refine.proposals.catalogue import PLAIN, SQUASHED
from emclean_refine.proposals.subject import Candidate, Subject
from emclean_refine.proposals.tidying import MOST, SPACING
from emclean_refine.repairs import regex
from emclean_refine.repairs.primitives import Chain, Find, Replace, run

SUPPORT = 3  # matched pairs
NOISY = 0.8  # of the matches that have a noise word, those that have it on one side only
FEW_WORDS = 4  # that differ in a pair from which abbreviations are learnt
READ, LONGEST = 25_000, 30  # values in which alternatives are sought, and their words
ALTERNATING = 0.05  # of the values with such a word, the least share that has a variant
LETTERS = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?![\w-])")


def candidates(subject: Subject, matches: Pairs) -> Iterator[Candidate]:
    values = zip(
        *subject.tables.values(subject.attribute, _disjoint(subject, matches)), strict=True
    )
    pairs = [(left, right) for left, right in values if left and right]
    name = subject.name
    for pattern, doing, found, bounds in (
        ("variant spellings", "Unify the spellings of", _variants(subject), regex.whole),
        ("other names for one value", "Use one name for each", _synonyms(pairs), regex.whole),
        ("abbreviations", "Spell out abbreviations in", _abbreviations(pairs), regex.word),
    ):
        if found:
            old, new = next(iter(found.items()))
            description = f'{doing} {name}, such as "{new}" for "{old}"'
            yield Candidate(
                subject.rewritten(description, mapping(found, bounds)), pattern, pattern
            )
    if noise := _noise(pairs):
        chain = (*PLAIN, Replace(regex.word(regex.any_of(noise))), *SPACING)
        doing = f"Drop words such as {listed(noise[:3])} from {name}"
        for repair in subject.derived(doing, f"{name} without noise", chain):
            yield Candidate(repair, "noise")
    if subject.words > FEW_WORDS and (telling := _alternatives(subject)):
        chain = (*PLAIN, Find(regex.word(regex.any_of(telling)), "sorted"))
        doing = (
            f"Pick the words that tell variants apart, such as {listed(telling[:3])}, out of {name}"
        )
        for repair in subject.derived(doing, f"{name} variant", chain):
            yield Candidate(repair, "variant")


def mapping(found: dict[str, str], bounds: Callable[[str], str]) -> Chain:
    """Replacements of whole values or of words, with those that give one result together."""
    olds = defaultdict(list)
    for old, new in found.items():
        olds[new].append(old)
    return tuple(Replace.by_text(bounds(regex.any_of(olds[new])), new) for new in list(olds)[:MOST])


def _disjoint(subject: Subject, matches: Pairs) -> Pairs:
    seen: set[tuple[bool, int]] = set()
    kept = matches.present
    for at, (left, right) in enumerate(zip(matches.left, matches.right, strict=True)):
        records = {(True, left), (subject.tables.single, right)}
        kept[at] &= seen.isdisjoint(records)
        seen |= records
    return matches[kept]


def _variants(subject: Subject) -> dict[str, str]:
    """Values that differ only in case, spacing or punctuation, each with its commonest form."""
    if len(subject.counts) > subject.counts.total() / 2:
        return {}
    usual: dict[str, str] = {}
    found = {}
    for value, _ in subject.counts.most_common():
        # Punctuation tells 1.5 from 15, and C from C++, so numbers and short values stay.
        key = run(SQUASHED, value)
        common = usual.setdefault(key, value)
        if len(key) > 2 and not any(map(str.isdigit, key)) and common.split() != value.split():
            found[value] = common
    return found


def _steady(seen: Counter[tuple[str, str]], chances: Counter[str]) -> dict[str, str]:
    """Shorter forms, each with the longer that stands against it in most of its chances."""
    found: dict[str, str] = {}
    for (short, long), count in seen.most_common():
        taken = {*found, *found.values()}
        if count >= max(SUPPORT, 0.6 * chances[short]) and short not in taken and long not in found:
            found[short] = long
    return found


def _synonyms(pairs: list[tuple[str, str]]) -> dict[str, str]:
    seen = Counter(_by_length(*pair) for pair in pairs if pair[0].split() != pair[1].split())
    chances = Counter(value for pair in pairs for value in set(pair))
    # Each must mean the other, or the map would merge values that differ.
    mutual = Counter({pair: n for pair, n in seen.items() if n > chances[pair[1]] / 2})
    # A date or a number that recurs is no name: its map would only copy from partners.
    return {old: new for old, new in _steady(mutual, chances).items() if not re.search(r"\d", old)}


def _by_length(first: str, second: str) -> tuple[str, str]:
    return (first, second) if (len(first), first) < (len(second), second) else (second, first)


def _abbreviations(pairs: list[tuple[str, str]]) -> dict[str, str]:
    seen: Counter[tuple[str, str]] = Counter()
    chances: Counter[str] = Counter()
    for left, right in pairs:
        first, second = set(left.split()), set(right.split())
        chances.update(first ^ second)
        if max(len(first - second), len(second - first)) <= FEW_WORDS:
            both = product(sorted(first - second), sorted(second - first))
            seen.update(pair for words in both if _abbreviates(*(pair := _by_length(*words))))
    return _steady(seen, chances)


def _abbreviates(short: str, long: str) -> bool:
    short, long = short.lower().rstrip("."), long.lower().rstrip(".,")
    if short == "&":
        return long == "and"
    letters: Iterable[str] = iter(long)
    fits = 1 < len(short) < len(long) and short[0] == long[0] and long.isalpha()
    return fits and all(letter in letters for letter in short)


def _alternatives(subject: Subject) -> list[str]:
    """Words that take each other's place in values that are otherwise the same, as colours do."""
    values = {frozenset(LETTERS.findall(value.lower())) for value in islice(subject.counts, READ)}
    values = {words for words in values if FEW_WORDS <= len(words) <= LONGEST}
    places = defaultdict(list)
    for words in values:
        whole = sum(map(hash, words))
        for word in words:
            places[whole - hash(word)].append(word)
    swapped = Counter(word for words in places.values() if len(words) > 1 for word in words)
    held = Counter(word for words in values for word in words)
    found = [w for w, n in swapped.items() if n >= max(2 * SUPPORT, ALTERNATING * held[w])]
    return sorted(found, key=lambda word: (-swapped[word], word))[:MOST]


def _noise(pairs: list[tuple[str, str]]) -> list[str]:
    """Words that one record of a match often has, and both seldom."""
    alone: Counter[str] = Counter()
    shared: Counter[str] = Counter()
    for pair in pairs:
        first, second = (set(run(PLAIN, value).split()) for value in pair)
        if first & second:
            alone.update(sorted(first ^ second))
            shared.update(first & second)
    least = max(SUPPORT, 0.01 * len(pairs))
    common = alone.most_common()
    return [w for w, n in common if n >= max(least, NOISY * (n + shared[w])) and w.isalpha()][:MOST]
