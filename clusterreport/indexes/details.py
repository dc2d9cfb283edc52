"""Index values for each row and each cluster of one clustering."""

import pandas as pd

from clusterreport.indexes.classic import silhouette_widths
from clusterreport.indexes.clusterings import Clusterings
from clusterreport.indexes.connectedness import is_border
from clusterreport.values.labeling import present_codes


def by_row(c: Clusterings, position: int) -> pd.DataFrame:
    """`cluster` is the code under which the row was scored, so noise is attached."""
    return pd.DataFrame(
        {
            "cluster": present_codes(c.given[position])[c.labels[position]],
            "silhouette": silhouette_widths(c)[position],
            "border": is_border(c)[position],
            "nearest_other": c.sweep.nearest_other[position],
        }
    )


def by_cluster(c: Clusterings, position: int) -> pd.DataFrame:
    """By code. `gap` (the longest spanning-tree edge), `separation` and `diameter` are dissimilarities."""
    clusters = slice(c.first_ids[position], c.first_ids[position] + c.k[position])
    rows = by_row(c, position).groupby("cluster")
    return pd.DataFrame(
        {
            "rows": rows.size(),
            "silhouette": rows["silhouette"].mean(),
            "border_share": rows["border"].mean(),
            "separation": rows["nearest_other"].min(),
            "gap": c.gaps[clusters],
            "diameter": [tree.diameter for tree in c.trees[clusters]],
        }
    )
