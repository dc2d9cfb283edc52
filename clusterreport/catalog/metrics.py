"""The dissimilarities."""

METRICS = {
    "euclidean": "Straight-line distance.",
    "manhattan": "Sum of absolute differences.",
    "cosine": "One minus the cosine of the angle between two rows.",
    "correlation": "One minus the Pearson correlation of two rows.",
    "jaccard": "For 0/1 columns: the share of the items in either row that are not in both.",
    "hamming": "The share of columns in which two rows differ.",
    "gower": "Mean of range-scaled differences and category mismatches; missing values are skipped by pair.",
    "kulczynski": "For 0/1 columns: one minus the mean share of each row's items that the other row has.",
    "geco": "Kulczynski that also credits nearby regions (Hennig and Hausdorf 2006); needs their distances.",
    "precomputed": "The data is itself a square matrix of dissimilarities.",
}

SET_METRICS = ("jaccard", "kulczynski", "geco")
