"""Every repair that might help, before any is measured."""

from collections.abc import Mapping, Sequence

from emclean_refine.model.tables import Pairs, Tables
from emclean_refine.proposals import catalogue, edits, learning, misplaced, tidying
from emclean_refine.proposals.subject import Candidate, Subject

Edits = Mapping[str, Sequence[edits.Edit]]  # by attribute


def candidates(tables: Tables, matches: Pairs, by_hand: Edits | None = None) -> list[Candidate]:
    """`matches` are the only labels that a candidate learns from."""
    subjects = [Subject(tables, attribute) for attribute in tables.attributes]
    subjects = [subject for subject in subjects if subject.sample]
    found: list[Candidate] = []
    for subject in subjects:
        found += edits.candidates(subject, (by_hand or {}).get(subject.name, ()))
        found += tidying.candidates(subject)
        found += catalogue.candidates(subject)
        found += learning.candidates(subject, matches)
    if subjects:
        found += [*misplaced.candidates(subjects), *catalogue.gathered(subjects)]
    return found
