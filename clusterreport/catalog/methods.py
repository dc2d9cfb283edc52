"""The clustering methods."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    key: str
    name: str


METHODS = {
    key: Method(key, key)
    for key in "kmeans pam ward average complete single centroid bisecting pddp gmm spectral hdbscan pdfcluster tree".split()
}
