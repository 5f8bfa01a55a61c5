"""The links as the table that a user asked for."""

import numpy as np
import pandas as pd

from emclean_refine.files.records import Records
from emclean_refine.matching.linking import Linking
from emclean_refine.model.job import Side
from emclean_refine.model.linking import Shape


def deliver(linking: Linking, records: dict[Side, Records], shape: Shape) -> pd.DataFrame:
    """One table joined with itself is its clusters."""
    if shape == "links":
        return linking.links().reset_index(drop=True)
    if shape == "joined" and "right" in records:
        return joined(linking.links(), records)
    return _clusters(linking, records)


def joined(links: pd.DataFrame, records: dict[Side, Records]) -> pd.DataFrame:
    """The left rows in their order, each beside its partners; then the unmatched right rows."""
    left, right = records["left"], records["right"]
    table = _prefixed(left, "left").merge(links, "left", "left_id", sort=False)
    partners = _prefixed(right, "right")
    table = table.astype({"right_id": object}).merge(partners, "left", "right_id", sort=False)
    table = pd.concat([table, partners[~partners["right_id"].isin(links["right_id"])]])
    table = table[[*links.columns, *table.columns.difference(links.columns, sort=False)]]
    return _blanked(table.assign(status=table["status"].fillna("unmatched")))


def _prefixed(records: Records, side: Side) -> pd.DataFrame:
    key = f"{side}_id"
    data = records.data.add_prefix(f"{side}_").rename(columns={key: f"{key} column"})
    return data.assign(**{key: pd.Series(data.index, data.index, object)}).reset_index(drop=True)


def _clusters(linking: Linking, records: dict[Side, Records]) -> pd.DataFrame:
    """Every row with its cluster's number and size, the rows of a cluster together."""
    tables, sizes = linking.roster.all, np.bincount(linking.groups)
    partners = {attribute.right: attribute.left for attribute in tables.attributes}
    parts = []
    for side, own in records.items():
        ids = (tables.left if side == "left" else tables.right).index
        groups = linking.groups[
            ids.get_indexer(own.cells.index) + (side == "right") * len(tables.left)
        ]
        added = {"cluster": groups, "cluster_size": sizes[groups], "id": own.cells.index}
        if not tables.single:
            added["table"] = side
        # A right column stands under its partner, and never under another left column.
        names = {
            name: partners.get(name) or (f"{name} (right)" if name in tables.left else name)
            for name in own.data.columns
            if side == "right"
        }
        data = own.data.rename(columns=names).rename(columns={n: f"{n} column" for n in added})
        parts.append(pd.concat([pd.DataFrame(added), data.reset_index(drop=True)], axis=1))
    return _blanked(pd.concat(parts).sort_values("cluster", kind="stable"))


def _blanked(table: pd.DataFrame) -> pd.DataFrame:
    texts = [name for name in table.columns if name not in ("score", "cluster", "cluster_size")]
    return (
        table.astype(dict.fromkeys(texts, object))
        .fillna(dict.fromkeys(texts, ""))
        .reset_index(drop=True)
    )
