"""Calibrate the stated match on real tables with known classes, which no network may have seen.

python -m benchmarks.quality FILE ... --save results.csv
python -m training.match results.csv

It prints how the statements hold in ten folds, and writes the numbers that it fits to all tables.
"""

import argparse
import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from sklearn.model_selection import KFold

from benchmarks.quality import stated_against_real
from clusterreport.selection.match import NUMBERS, MatchModel, confidence_of, log_odds

_FOLDS = 10


def fit(results: pd.DataFrame) -> MatchModel:
    """A logistic regression of the ARI. The precision is the one that gives its residuals their variance."""
    real, has_groups = results["recommended"].clip(lower=0), results["structure"] != "none"
    inputs = log_odds(results["score"].to_numpy())

    def loss(line):
        fitted = line[0] + line[1] * inputs
        return (np.logaddexp(0, fitted) - real * fitted).sum()

    without_groups = 0.01 if has_groups.all() else max(real[~has_groups].mean(), 0.01)
    model = MatchModel(*minimize(loss, [0, 1]).x, np.nan, without_groups)
    means = np.array(list(map(model.mean, results["score"], results["structure"])))
    return replace(model, precision=1 / np.mean((real - means) ** 2 / (means * (1 - means))) - 1)


def in_folds(results: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Each table with what is stated of it by a fit that has not seen it."""
    rows = []
    for seen, unseen in KFold(_FOLDS, shuffle=True, random_state=seed).split(results):
        model = fit(results.iloc[seen])
        for table in results.iloc[unseen].to_dict("records"):
            match = model.match(table["score"], table["structure"])
            rows.append(table | asdict(match) | {"confidence": confidence_of(match, table["structure"])})
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results")
    results = pd.read_csv(parser.parse_args().results).dropna(subset=["score", "recommended"])
    print(stated_against_real(in_folds(results)).round(3).to_string())
    numbers = {name: round(float(value), 2) for name, value in asdict(fit(results)).items()}
    NUMBERS.write_text(json.dumps(numbers) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
