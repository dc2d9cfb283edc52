"""How well the portable rule agrees with the recommended clustering: python benchmarks/portable.py FOLDER.

Each table is analysed without a seeded fifth of its rows, and without its `label` column. `new` compares the
portable rule with the clustering's own rule on that fifth. `reported` is the figure in the report: a
stand-in's cross-validated agreement with the labels, or that of the clustering's own rule. `drift` is whether
the fifth was taken for drift.
"""

import argparse
import pickle
import time
from pathlib import Path

import pandas as pd

import clusterreport as cr
from clusterreport.assigning.drift import DriftMonitor


def measure(path: Path, cache: Path | None) -> dict:
    table = pd.read_csv(path).drop(columns="label", errors="ignore")
    new = table.sample(frac=0.2, random_state=0)
    kept = None if cache is None else cache / f"{path.stem}.pickle"
    if kept is not None and kept.exists():
        study = pickle.loads(kept.read_bytes())
    else:
        study = cr.analyze(table.drop(new.index), jobs=1)
        if kept is not None:
            kept.write_bytes(pickle.dumps(study))
    chosen = study.chosen or study[next(iter(study))]
    own, monitor = chosen.assign(new), DriftMonitor(study.analysis.summary, chosen.model)
    monitor.add(new, own)
    start = time.process_time()
    portable, _ = chosen.portable, chosen.short_forms
    return {
        "table": path.stem,
        "clustering": chosen.name,
        "rule": portable.rule.kind,
        "seconds": time.process_time() - start,
        "new": (chosen.assign(new, portable=True)["cluster"] == own["cluster"]).mean(),
        "reported": portable.held_out_agreement or portable.self_agreement,
        "drift": monitor.drift().has_moved,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, help="A folder in which to keep the studies.")
    arguments = parser.parse_args()
    results = pd.DataFrame(
        [measure(path, arguments.cache) for path in sorted(arguments.folder.glob("*.csv"))]
    )
    print(results.round(3).to_string(index=False))
    for title, rows in (("All", results), ("Stand-ins", results[results["rule"] == "landmarks"])):
        new, reported = rows["new"].mean(), rows["reported"].mean()
        print(f"{title}: {len(rows)} tables; new {new:.1%}; reported {reported:.1%}")
    print(f"False alarms of drift: {results['drift'].sum()}")


if __name__ == "__main__":
    main()
