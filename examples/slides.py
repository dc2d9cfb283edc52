"""Rebuild the four studies of Hennig's 2013 slides.

python examples/slides.py [--vowel FILE] [--out DIR]

FILE is the vowel data of "The Elements of Statistical Learning", training and test rows together, with the
class in a column `y` and the features in `x.1` to `x.10`. With --out, each study also gets a report.
"""

import argparse
from pathlib import Path

import clusterreport as cr

DATA = Path(__file__).parent / "data"


def studies(vowel):
    """Each study's file, options, and the indexes that its slide shows."""
    yield (
        DATA / "geyser.csv",
        {"labels": "mclust,pam,spectral,average,single,complete,kmeans,pdf3"},
        "within_distance separation density gap evenness gamma normality entropy overall",
    )
    yield (
        DATA / "snails.csv",
        {
            "metric": "geco",
            "region_distances": DATA / "snails_island_distances.csv",
            "methods": "gmm,average",
            "k": "2-5",
        },
        "within_distance gap density separation entropy normality uniformity",
    )
    yield (
        DATA / "crabs.csv",
        {
            "use": "FL,RW,CL,CW,BD",
            "truth": "group",
            "scale": "none",
            "methods": "gmm,spectral,kmeans",
            "k": 4,
        },
        "within_distance density gamma ari",
    )
    if vowel:
        yield (
            vowel,
            {"use": "x.*", "truth": "y", "scale": "none", "methods": "kmeans,spectral", "k": 11},
            "within_distance separation gamma entropy ari",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--vowel", type=Path, metavar="FILE")
    parser.add_argument("--out", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    for path, options, indexes in studies(arguments.vowel):
        scores = cr.analyze(path, aim="hennig2013", **options).scores
        print(f"\n{path.stem}\n{scores[indexes.split()].T.round(3).to_string()}")
        if arguments.out:
            print(cr.report(path, out=arguments.out / path.stem, aim="hennig2013", **options))
