"""The rule behind a few hand edits, for all the other rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from emclean_refine.proposals.catalogue import ENTRIES
from emclean_refine.proposals.learning import mapping
from emclean_refine.proposals.subject import Candidate, Subject
from emclean_refine.proposals.tidying import SPACING
from emclean_refine.repairs import regex
from emclean_refine.repairs.primitives import Chain, Lower, Replace, Trim, run

FAMILY = "hand edits"
FEWEST = 2  # edits that a rule must reproduce
CUTS = (",", ";", ":", " - ", "/", "|")

Edit = tuple[str, str]  # a cell before and after


def candidates(subject: Subject, edits: Sequence[Edit]) -> Iterator[Candidate]:
    """The rule that reproduces the most edits to the letter, and of those the narrowest."""
    if len(edits) < FEWEST:
        return
    rules = list(_rules(subject.name, edits))
    fits = [sum(run(chain, old) == new for old, new in edits) for _, chain, _ in rules]
    if max(fits) >= FEWEST:
        doing, chain, discards = rules[fits.index(max(fits))]
        description = f"{doing}, as in {max(fits)} of your edits"
        for repair in (
            subject.derived(description, f"{subject.name} as edited", chain)
            if discards
            else [subject.rewritten(description, chain)]
        ):
            yield Candidate(repair, FAMILY, harmless=True)


def _rules(name: str, edits: Sequence[Edit]) -> Iterator[tuple[str, Chain, bool]]:
    """Each with whether it discards information."""
    changes = Counter(change for edit in edits for change in _changes(*edit))
    for (old, new), count in changes.most_common(3):
        if count >= FEWEST and new:
            yield f'Write "{new}" for "{old}" in {name}', mapping({old: new}, regex.word), False
        elif count >= FEWEST:
            yield f'Drop "{old}" from {name}', (*mapping({old: ""}, regex.word), *SPACING), True
    turned = Replace(regex.whole("([^,]+), ([^,]+)"), "$2 $1")
    yield f'Turn "Last, First" round in {name}', (turned,), False
    yield f"Write {name} in lower case", (Lower(),), True
    for cut in CUTS:
        chain = Replace(rf"{regex.literal(cut)}[\s\S]*"), Trim()
        yield f'Cut {name} at "{cut.strip()}"', chain, True
    for entry in ENTRIES:
        yield entry.description.format(name), entry.chain, True


def _changes(old: str, new: str) -> Iterator[Edit]:
    before, after = old.split(), new.split()
    for tag, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag in ("replace", "delete"):
            yield " ".join(before[a:b]), " ".join(after[c:d])
