"""The dissimilarities, with what each needs and offers."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Dissimilarity:
    key: str
    name: str  # inside a sentence
    description: str
    is_given: bool = False  # the table holds the dissimilarities, and so no columns
    of_sets: bool = False  # compares which items two rows have
    codes_categories: bool = False  # takes one code per category column, in place of indicators
    by_column: bool = True  # two rows differ by what their columns differ, each column by itself
    of_amounts: bool = False  # grows with the difference between two numbers in a column
    needs_regions: bool = False

    @property
    def counts_columns(self) -> bool:
        """Whether it counts matches by column."""
        return self.codes_categories or self.of_sets


# fmt: off
_ALL = (
    Dissimilarity("euclidean", "Euclidean", "Straight-line distance.", of_amounts=True),
    Dissimilarity("manhattan", "Manhattan", "Sum of absolute differences.", of_amounts=True),
    Dissimilarity("cosine", "cosine", "One minus the cosine of the angle between two rows.", by_column=False),
    Dissimilarity("correlation", "correlation", "One minus the Pearson correlation of two rows.",
                  by_column=False),
    Dissimilarity("jaccard", "Jaccard",
                  "For 0/1 columns: the share of the items in either row that are not in both.",
                  of_sets=True),
    Dissimilarity("hamming", "Hamming", "The share of columns in which two rows differ.",
                  codes_categories=True),
    Dissimilarity("gower", "Gower",
                  "Mean of range-scaled differences and category mismatches; missing values are skipped by "
                  "pair.", codes_categories=True, of_amounts=True),
    Dissimilarity("kulczynski", "Kulczynski",
                  "For 0/1 columns: one minus the mean share of each row's items that the other row has.",
                  of_sets=True),
    Dissimilarity("geco", "geco",
                  "Kulczynski that also credits nearby regions (Hennig and Hausdorf 2006); needs their "
                  "distances.", of_sets=True, by_column=False, needs_regions=True),
    Dissimilarity("precomputed", "given", "The data is itself a square matrix of dissimilarities.",
                  is_given=True, by_column=False),
)
# fmt: on

METRICS = {metric.key: metric for metric in _ALL}
SET_METRICS = tuple(metric.key for metric in _ALL if metric.of_sets)
