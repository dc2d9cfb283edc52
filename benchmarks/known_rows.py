"""How well twenty labelled rows recover the classes of the others.

python -m benchmarks.known_rows [FILE ...] [--draws 5] [--stability] [--csv FILE]

Without files it takes the tables of labelled_tables.csv. A CSV file's column `label` holds the classes.
Every score is on the rows that were not labelled. A table of under 60 rows has a third of them labelled.
--stability also repeats the whole analysis on subsamples, to compare with the stability that is reported.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.semi_supervised import LabelSpreading

import clusterreport as cr
from benchmarks.labelled_tables import from_file, listed

LABELS, WRONG, SETTLED, RERUNS = 20, 2, 0.95, 4


def ari(labels, classes, left_out):
    rest = classes.drop(left_out)
    return adjusted_rand_score(rest, labels[rest.index].astype("str"))


def steered(study, answers):
    """With one group among the answers there is nothing to steer by, and the recommendation stands."""
    return study.choose(known=answers) if answers.nunique() > 1 else study


def peers(features, answers):
    codes = pd.Series(pd.factorize(answers)[0], answers.index).reindex(features.index, fill_value=-1)
    spreading = LabelSpreading(kernel="knn", n_neighbors=7, max_iter=1000).fit(features, codes)
    found = {"label spreading": spreading.transduction_, "logistic regression": np.zeros(len(features))}
    if answers.nunique() > 1:
        regression = LogisticRegression(max_iter=1000).fit(features.loc[answers.index], answers)
        found["logistic regression"] = regression.predict(features)
    return {name: pd.Series(labels, features.index) for name, labels in found.items()}


def measure(study, features, classes, answers):
    mine, rest = steered(study, answers), classes.drop(answers.index)
    labels = mine.chosen.labels.astype("str")
    found = {"clusterreport": ari(labels, classes, answers.index)}
    found |= {name: ari(each, classes, answers.index) for name, each in peers(features, answers).items()}
    if mine is study:
        return found
    checks, is_wrong = mine.known, answers != classes[answers.index]
    is_rightly_unnamed = ~labels[rest.index].isin(answers) & ~rest.isin(answers)
    found |= {
        "accuracy": ((labels[rest.index] == rest) | is_rightly_unnamed).mean(),
        "leave-one-out": checks["right"].mean(),
        "right labels doubted": checks["contradicted"][~is_wrong].mean(),
        "wrong labels doubted": checks["contradicted"][is_wrong].mean(),
        "has unnamed": not labels.dropna().isin(answers).all(),
    }
    if len(rest) > 3 * LABELS and not is_wrong.any():
        more = classes.reindex(mine.to_label(LABELS).index).dropna()
        both, again = answers.index.union(more.index), mine.choose(known=more).chosen.labels
        found["gain from more"] = ari(again, classes, both) - ari(labels, classes, both)
    return found


def rerun_stability(table, mine, answers):
    """The agreement with whole analyses of 80% of the rows, each with the known rows that are among them."""
    found = []
    for seed in range(RERUNS):
        part = table.sample(frac=0.8, random_state=seed)
        again = steered(cr.analyze(part), answers[answers.index.isin(part.index)]).chosen.labels.dropna()
        found.append(adjusted_rand_score(mine.chosen.labels[again.index].astype("str"), again.astype("str")))
    return {"stability": mine.scores.at["known", "stability"], "in reruns": np.mean(found)}


def trials(table, classes, draws, with_stability):
    study = cr.analyze(table)
    index = study.cases.index
    classes, features = classes[index].dropna().astype("str"), pd.DataFrame(study.pool.view.features, index)
    count = min(LABELS, len(classes) // 3)
    asked = classes.reindex(study.to_label(count).index).dropna()
    yield {"rows": "none", "clusterreport": ari(study.chosen.labels, classes, [])}
    stability = {}
    if with_stability and asked.nunique() > 1:
        stability = rerun_stability(table, study.choose(known=asked), asked)
    yield {"rows": "asked"} | measure(study, features, classes, asked) | stability
    for draw in range(draws):
        rng = np.random.default_rng([draw, len(classes)])
        answers = classes.sample(count, random_state=rng)
        yield {"rows": "random"} | measure(study, features, classes, answers)
        for row in answers.index[:WRONG]:
            answers[row] = rng.choice(np.setdiff1d(classes.unique(), [answers[row]]))
        yield {"rows": "random, 2 wrong"} | measure(study, features, classes, answers)


def summary(results):
    by_table = results.groupby(["rows", "table"]).mean()
    print(f"Means over {results['table'].nunique()} tables")
    print(by_table.groupby("rows").mean().T.round(3).to_string(na_rep=""))
    gains = results.dropna(subset="gain from more")
    outlook = np.where(gains["leave-one-out"] >= SETTLED, "settled", "may help")
    outlook = np.where(gains["has unnamed"] == 1, "unnamed group", outlook)
    print(f"\nThe gain in ARI from {LABELS} more rows that are asked for, by what the report says")
    print(gains.groupby(outlook)["gain from more"].describe().round(3).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--stability", action="store_true")
    parser.add_argument("--csv", type=Path, help="Write every trial here.")
    arguments = parser.parse_args()
    results = pd.DataFrame(
        {"table": each.name} | trial
        for each in (map(from_file, arguments.files) if arguments.files else listed())
        if each.classes is not None
        for trial in trials(each.table, each.classes, arguments.draws, arguments.stability)
    )
    results["has unnamed"] = results["has unnamed"].astype(float)
    if arguments.csv:
        results.to_csv(arguments.csv, index=False)
    summary(results)


if __name__ == "__main__":
    main()
