"""Proposals and findings as plain data, for the command line, Python and the panel."""

from collections.abc import Iterable
from dataclasses import asdict

import pandas as pd

from emclean_refine.model.job import Json
from emclean_refine.proposals.findings import Finding
from emclean_refine.proposals.search import Proposal, Search

COLUMNS = [
    *("description", "attribute", "verdict", "gain", "interval", "f1_before", "f1_after"),
    *("pairs", "fixed", "broken", "shared", "rows", "new_column", "grel", "preview"),
]


def of_search(search: Search, proposals: Iterable[Proposal]) -> Json:
    return {
        "f1": search.start and search.start.f1,
        "warning": search.warning,
        "repairs": list(map(of_proposal, proposals)),
        "findings": list(map(of_finding, search.findings())),
    }


def table(search: Search, proposals: Iterable[Proposal]) -> pd.DataFrame:
    """A row for each repair, and the rest in `.attrs`."""
    whole = of_search(search, proposals)
    repairs = pd.DataFrame(whole.pop("repairs"), columns=COLUMNS)
    repairs.attrs = dict(whole.items())
    return repairs


def of_proposal(proposal: Proposal) -> Json:
    repair, gain = proposal.repair, proposal.gain
    described = {
        "description": repair.description,
        "attribute": repair.attribute.name,
        "verdict": proposal.verdict,
        **({**asdict(gain), "gain": gain.change, "interval": list(gain.interval)} if gain else {}),
        "shared": proposal.shared,
        "rows": proposal.preview.rows,
        "new_column": repair.new,
        "grel": [
            {"table": side, "column": rule.column, "expression": rule.grel}
            for side, rule in repair.rules
        ],
        "preview": list(map(asdict, proposal.preview.examples)),
    }
    return {key: described.get(key) for key in COLUMNS}


def of_finding(finding: Finding) -> Json:
    return {
        "attribute": finding.repair.attribute.name,
        "pattern": finding.pattern,
        "wrong": finding.wrong,
        "rows": {side: int(rows.sum()) for side, rows in finding.preview.changed.items()},
        "remedy": finding.repair.description,
        "examples": list(map(asdict, finding.preview.examples)),
    }
