"""Train the network of the selector, from generated tables and any folders of labelled ones.

python -m training.train [FOLDER ...] [--folds 4 --out FOLDER]
python -m training.train --embeddings

A labelled table is a CSV file with a column `label`, in which 0 is noise. With --folds, each network that
is written has not seen the tables listed beside it; benchmarks/quality.py takes that folder.
"""

import argparse
import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from clusterreport.selection.learned.network import EMBEDDING_WEIGHTS, WEIGHTS
from training import fingerprint
from training.descent import fit
from training.examples import embedded, example, generated, variations

_VARIATIONS, _VARIATIONS_OF_SHAPES = 14, 3
_EMBEDDINGS, _UNITS_FOR_EMBEDDINGS = 360, 8


def recipes(folders, count):
    for path in (path for folder in folders for path in sorted(folder.glob("*.csv"))):
        is_low_dimensional = pd.read_csv(path, nrows=0).shape[1] <= 4
        yield from variations(path, _VARIATIONS_OF_SHAPES if is_low_dimensional else _VARIATIONS)
    yield from generated(count)


def folds_of(folders, count):
    """Tables go round the folds. Two whose names end alike, such as wdbc and uci_wdbc, share one."""
    names = [path.stem for folder in folders for path in sorted(folder.glob("*.csv"))]
    homes = {name: next((n for n in names if name.endswith(f"_{n}")), name) for name in names}
    order = list(dict.fromkeys(homes.values()))
    return [[name for name in names if order.index(homes[name]) % count == fold] for fold in range(count)]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--generated", type=int, default=2080, help="the number of generated tables")
    parser.add_argument("--embeddings", action="store_true", help="train the network for texts and vectors")
    parser.add_argument("--folds", type=int)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--cache", type=Path, help="keeps the rated tables between runs")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(arguments.jobs, get_context("spawn")) as pool,
    ):
        cache = arguments.cache or Path(scratch)
        cache.mkdir(exist_ok=True)
        tables = recipes(arguments.folders, arguments.generated)
        tables = embedded(_EMBEDDINGS) if arguments.embeddings else tables
        examples = [each for each in pool.map(partial(example, cache=cache), tables) if each]
    if arguments.embeddings:
        fit(examples, units=_UNITS_FOR_EMBEDDINGS).save(EMBEDDING_WEIGHTS)
        return
    if not arguments.folds:
        fit(examples).save(arguments.out)
        if arguments.out == WEIGHTS:
            fingerprint.record()
        return
    arguments.out.mkdir(exist_ok=True)
    for fold, unseen in enumerate(folds_of(arguments.folders, arguments.folds)):
        network = fit([each for each in examples if each.source not in unseen])
        network.save(arguments.out / f"network{fold}.json")
        (arguments.out / f"unseen{fold}.json").write_text(json.dumps(unseen))


if __name__ == "__main__":
    main()
