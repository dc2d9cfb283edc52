"""What the methods and meta-features gave when the network was last trained, or found to be still good.

python -m training.fingerprint

This records them anew, as training the shipped network does. A test compares them with the record.
"""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from clusterreport.geometry.threads import computing
from clusterreport.indexes.external import adjusted_rand
from clusterreport.methods.fit import Fit
from clusterreport.methods.sampling import sampled
from clusterreport.methods.search import Search, search
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.selection.learned.candidate_set import CandidateSet
from clusterreport.selection.learned.network import trained_network

RECORD = Path(__file__).with_name("fingerprint.json")
# Rounding can send a few of a method's fits to another optimum, which moves their means by less than this.
TOLERANCE = 0.02


def tables() -> dict[str, tuple[pd.DataFrame, np.ndarray]]:
    """Four groups that touch, in tables that between them need every view and every method."""
    rng = np.random.RandomState(0)  # whose stream no version of NumPy changes
    truth = rng.choice(4, 240, p=[0.4, 0.3, 0.2, 0.1])
    points = (rng.normal(size=(240, 4)) + 3.5 * np.eye(4)[truth]) @ (np.eye(4) + rng.uniform(size=(4, 4)))
    numbers = pd.DataFrame(points).add_prefix("x")
    mixed = numbers.assign(
        irrelevant=rng.normal(size=240),
        visits=rng.poisson(1 + truth),
        kind=np.array(list("abc"))[(truth + (rng.uniform(size=240) < 0.3)) % 3],
        shop=rng.choice(["north", "south"], 240),
    )
    return {"numbers": (numbers, truth), "mixed": (mixed, truth)}


def fingerprint() -> dict[str, float]:
    values = {}
    for name, (table, truth) in tables().items():
        with computing(1):
            view = sampled(load(table, Options()), Options())[0]
            found, truth = search(view, Options()), truth[view.sample]
            parts = _of_methods(found, truth) | _of_meta_features(found, truth)
        values |= {f"{name}: {key}": round(float(value), 3) for key, value in parts.items()}
    return values


def _of_methods(found: Search, truth: np.ndarray) -> dict[str, float]:
    """For each method of the reference ensemble in each view: its fits' mean ARI and largest share."""
    measures = defaultdict(list)
    for trial in filter(lambda trial: trial.is_reference, found.trials):
        labels, name = trial.fit.labels + 1, f"{trial.method.key} in {trial.view_name}"
        measures[f"{name}, ARI"].append(adjusted_rand(labels, truth))
        measures[f"{name}, largest"].append(np.bincount(labels).max() / len(labels))
    return {name: np.mean(values) for name, values in measures.items()}


def _of_meta_features(found: Search, truth: np.ndarray) -> dict[str, float]:
    """Each input's mean in the network's units, over partitions that no method's rounding can change."""
    features, rng = found.view.space.features, np.random.RandomState(0)
    partitions = [truth, truth // 2, truth % 2, truth.clip(max=2), truth.clip(min=1) - 1]
    for k in range(2, 9):
        centres = features[rng.choice(len(features), k, replace=False)]
        partitions.append(np.square(features[:, None] - centres).sum(axis=2).argmin(axis=1))
    sources = {(trial.view_name, trial.method.key): trial for trial in found.trials if trial.is_reference}
    trials = [
        replace(trial, fit=Fit(partitions[place % len(partitions)]))
        for place, trial in enumerate(sources.values())
    ]
    candidate_set, network = CandidateSet.of(replace(found, trials=trials)), trained_network()
    assert candidate_set is not None
    spreads = pd.Series(network.spreads, network.inputs)
    return (candidate_set.inputs.abs().mean() / spreads).to_dict()


def changes() -> list[str]:
    """What is new, gone, or beyond rounding."""
    recorded, now = pd.Series(json.loads(RECORD.read_bytes())), pd.Series(fingerprint())
    is_same = (now - recorded).abs() <= TOLERANCE
    return list(is_same.index[~is_same])


def record() -> None:
    RECORD.write_text(json.dumps(fingerprint(), indent=0) + "\n", encoding="utf-8")


if __name__ == "__main__":
    record()
