"""How often --like reports a change rightly: python benchmarks/waves.py [FIRST_SEED] [POPULATIONS].

A population has 3 to 5 segments in the columns of drift.py, and a wave is a fresh sample of 600 rows under
default options. It counts if the first wave's clusters are its segments (ARI 0.8). The earlier data is not
at hand.
"""

import contextlib
import copy
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from drift import Population
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.bundle.config import write_config
from clusterreport.bundle.manifest import CONFIG, LABELS, MANIFEST, Manifest, write_record
from clusterreport.bundle.results import findings, write_results
from clusterreport.files import hash_file

ROWS = 600
SPREAD = 2.5  # of the segments' centres, in standard deviations within one
PARTS_APART = 6
EXPECTED = {"new": ["new"], "gone": ["gone"], "split": ["split"], "merged": ["merged"]}


def changed(population: Population, change: str) -> tuple[Population, list[int]]:
    """The next wave's population, and the segments that have no one heir in it. The last is the odd one."""
    after, rng, k = copy.copy(population), population.rng, population.k
    means, shares, ended = population.means.copy(), population.shares.copy(), []
    if change == "shifted sizes":
        shares[-1] /= 2
    elif change == "new":
        means = np.vstack([means, rng.normal(0, SPREAD, means.shape[1])])
        shares = np.append(shares, rng.uniform(0.1, 0.25))
    elif change == "gone":
        shares[-1], ended = 0, [k - 1]
    elif change == "split":
        step = np.zeros(means.shape[1])
        is_number = [kind == "measurement" for kind in population.kinds]
        step[is_number] = rng.normal(size=sum(is_number))
        step *= PARTS_APART / 2 / np.linalg.norm(step)
        means = np.vstack([means[:-1], means[-1] + step, means[-1] - step])
        shares, ended = np.append(shares[:-1], [shares[-1] / 2] * 2), [k - 1]
    elif change == "merged":
        other = int(np.linalg.norm(means[:-1] - means[-1], axis=1).argmin())
        means[[other, -1]], ended = means[[other, -1]].mean(axis=0), [other, k - 1]
    after.means, after.shares, after.k = means, shares / shares.sum(), len(shares)
    return after, ended


def wave(population: Population) -> tuple[pd.DataFrame, np.ndarray]:
    segments = population.rng.choice(population.k, ROWS, p=population.shares)
    return population.rows_of(segments), segments


def save(study: cr.Study, folder: Path) -> Path:
    """The files of a bundle that --like reads, without the time that its report takes."""
    folder.mkdir(exist_ok=True)
    write_results(study.view, folder)
    write_config(study.options, folder / CONFIG)
    fields = {"generator": "clusterreport", "side_files": {}, "fingerprint": ""}
    manifest = Manifest(
        **dict(findings(study.view, "")), **fields, files={LABELS: hash_file(folder / LABELS)}
    )
    write_record(folder / MANIFEST, manifest.model_dump())
    return folder


def trial(population: Population, change: str, bundle: Path, names: pd.Series) -> dict:
    after, ended = changed(population, change)
    rows, segments = wave(after)
    study = cr.analyze(rows, like=bundle, jobs=1)
    if study.chosen is None:
        return {"change": change, "right": False, "names": 0.0}
    found, labels = study.view.comparison, study.chosen.labels.astype(str).to_numpy()
    fates = [size.fate for size in found.sizes if size.fate != "same"]
    moved = [size.present[0].name for size in found.sizes if size.finding == "moved"]
    is_right = fates == EXPECTED.get(change, [])
    if change == "shifted sizes":
        is_right &= names.iloc[-1] in moved
    # A lasting segment's rows deserve its name, and a new one's deserve no old name.
    lasts = np.isin(segments, names.index.drop(ended))
    is_named_rightly = [labels[lasts] == names[segments[lasts]].to_numpy()]
    if change == "new":
        is_named_rightly.append(~np.isin(labels[~lasts], names))
    alarms = (
        {"false size": bool(moved), "false profile": bool(found.profiles)} if "unchanged" in change else {}
    )
    return {"change": change, "right": is_right, "names": np.concatenate(is_named_rightly).mean(), **alarms}


def trials(seed: int) -> list[dict]:
    rng = np.random.default_rng(seed)
    population = Population(rng)
    population.k = k = int(rng.integers(3, 6))
    population.shares = rng.dirichlet(np.full(k, 10))
    population.means = rng.normal(0, SPREAD, (k, len(population.kinds)))
    rows, segments = wave(population)
    study = cr.analyze(rows, jobs=1)
    clusters = study[next(iter(study))].labels.astype(str)
    names = clusters.groupby(segments).agg(lambda own: own.mode()[0])
    if (
        study.chosen is None
        or adjusted_rand_score(segments, clusters.fillna("")) < 0.8
        or not names.is_unique
    ):
        return []
    bundle = save(study, Path("first"))
    found = [trial(population, each, bundle, names) for each in ("unchanged", "shifted sizes", *EXPECTED)]
    bundle = save(study.merge(1, 2).split(3, k=2), Path("edited"))
    edited = cr.analyze(wave(population)[0], like=bundle, jobs=1).view.comparison
    is_found = edited is not None and all(size.fate == "same" for size in edited.sizes)
    return [each | {"seed": seed} for each in [*found, {"change": "edited, unchanged", "right": is_found}]]


def main(first: int = 3000, populations: int = 40) -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        results = pd.DataFrame([each for seed in range(first, first + populations) for each in trials(seed)])
    print(f"{results['seed'].nunique()} of {populations} populations count.")
    figures = results.drop(columns="seed").set_index("change").astype(float)
    print(figures.groupby("change", sort=False).mean().round(3))
    print("Wrong:", results[~results["right"]].groupby("change")["seed"].agg(list).to_dict())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
