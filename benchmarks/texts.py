"""Texts: the time of a report beside that of embedding, and the agreement with known topics.

python benchmarks/texts.py              2,000 generated messages, with an empty cache of embeddings each time
python benchmarks/texts.py FILE ...     CSV files with the columns `text` and `label`, under default options
"""

import os
import runpy
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_rand_score
from timing import checked, compare

import clusterreport as cr
from clusterreport.sections.wording.cluster_names import short_name
from clusterreport.selection.learned.candidate_set import without_noise

MESSAGES = Path(__file__).resolve().parents[1] / "examples" / "make_messages.py"
EMBEDDING = """
import sys
import pandas as pd
from clusterreport.catalog.limits import TEXT_MODEL
from clusterreport.columns.embedding_cache import embed
from clusterreport.columns.sentence_model import find_model

embed(list(pd.read_csv(sys.argv[1])["message"]), find_model(TEXT_MODEL))
"""


def timed(*command):
    """The least seconds on the clock and of CPU in two runs, each with an empty cache."""
    times = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as cache:
            os.environ["CLUSTERREPORT_CACHE"] = cache
            start, before = time.perf_counter(), os.times()
            checked(*command)
            after = os.times()
        times.append((time.perf_counter() - start, sum(after[2:4]) - sum(before[2:4])))
    return [min(each) for each in zip(*times, strict=True)]


def speed():
    messages = runpy.run_path(str(MESSAGES))["messages"](4000).drop_duplicates("message").head(2000)
    with tempfile.TemporaryDirectory() as folder:
        messages[["message"]].to_csv(path := Path(folder, "messages.csv"))
        embedding = timed(sys.executable, "-c", EMBEDDING, path)
        report = timed("clusterreport", "run", path, "--out", Path(folder, "bundle"))
    for kind, ours, theirs in zip(("clock", "CPU"), report, embedding, strict=True):
        compare(f"Report on 2,000 texts, {kind}", ours, "embedding them", theirs)


def quality(paths):
    """Noise rows join the nearest cluster."""
    rows = {}
    for path in map(Path, paths):
        table = pd.read_csv(path)
        study = cr.analyze(table[["text"]]).view
        truth = table["label"].to_numpy()[study.data.rows[study.pool.sample]]
        aris = {
            name: adjusted_rand_score(truth, without_noise(each.view.space, each.labels))
            for name, each in study.candidates.items()
        }
        name = study.featured.name
        rows[path.name] = [len(set(truth)), study.featured.k, aris[name], max(aris.values())]
        print(path.name, name, *(short_name(study, code) for code in range(study.featured.k)), sep="\n  ")
    found = pd.DataFrame.from_dict(rows, orient="index", columns=["topics", "clusters", "ARI", "best ARI"])
    print(pd.concat([found, found.mean().to_frame("mean").T]).round(3).to_string())


if __name__ == "__main__":
    quality(sys.argv[1:]) if sys.argv[1:] else speed()
