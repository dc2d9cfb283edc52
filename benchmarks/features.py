"""What follows an analysis, through Python and the command line, at a usual size and at ten times it.

python benchmarks/features.py

At these sizes a command runs the analysis again, so compare its time with that of the plain `run` above it.
"""

import contextlib
import tempfile
from io import BytesIO
from uuid import uuid4

import numpy as np
import pandas as pd
from reports import PENGUINS, table
from timing import checked, seconds

import clusterreport as cr


def in_python(data, bundle):
    study = cr.analyze(data)
    later = data.iloc[1:]
    plots = dict.fromkeys(
        ("profile", "distributions", "pairs", "canonical", "tsne", "silhouette"), study.chosen.plot
    )
    plots |= dict.fromkeys(("radar", "dendrogram", "over_k"), study.plot)
    answers = study.chosen.labels.dropna().sample(20, random_state=0)
    return {
        "cr.analyze": lambda: cr.analyze(data),
        "study.to_label": lambda: study.to_label(20),
        "study.choose, with known rows": lambda: study.choose(known=answers),
        "their leave-one-out check": lambda: study.choose(known=answers).known,
        "their stability": lambda: study.choose(known=answers).chosen.stability(),
        "study.to_label, again": lambda: study.choose(known=answers).to_label(20),
        "cr.analyze, with like": lambda: cr.analyze(later, like=bundle).changes,
        "study.choose, with names": lambda: study.choose("ward-4", names={1: "Loyal"}),
        "study.scores": lambda: study.scores,
        "study.choose, another aim": lambda: study.choose(aim="compact"),
        "study.merge, with its scores": lambda: study.choose("ward-4").merge(2, 4).scores,
        "study.split": lambda: study.split(1),
        "cr.analyze of that cluster": lambda: cr.analyze(data[(study.chosen.labels == 1).fillna(False)]),
        "stability after the split": lambda: study.split(1).chosen.stability(),
        "profile and rules": lambda: (study.chosen.profile(), study.chosen.rules()),
        **{
            f"plot.{name}": lambda n=name, o=owner: getattr(o, n)().savefig(BytesIO())
            for name, owner in plots.items()
        },
        "study.assign": lambda: study.assign(data),
    }


def commands(path):
    def command(*words):
        return lambda: checked("clusterreport", *words)

    run = "run", path, "--out", "bundle"
    return {
        "run": command(*run),
        "run --choose --names": command(*run, "--choose", "ward-4", "--names", "1=Loyal"),
        "run --edit --edit": command(*run, "--choose", "ward-4", "--edit", "merge=2,4", "--edit", "split=1"),
        "run --like": command("run", "later.csv", "--like", "bundle", "--out", "wave"),
        "run, with workbook and brief": command(*run, "--formats", "html,pdf,xlsx,brief"),
        "ask": command("ask", path, "--out", f"ask-{uuid4()}.csv"),
        "assign": command("assign", "bundle", path, "--out", "new.csv"),
        "assign --no-drift-report": command(
            "assign", "bundle", path, "--out", "new.csv", "--no-drift-report"
        ),
        "export": command("export", "bundle", "--sql"),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for task in in_python(
            pd.read_csv(PENGUINS), cr.report(PENGUINS, "first", formats=[])
        ).values():  # loads the libraries
            task()
        times = {}
        for n in (2000, 20_000):
            rows = table(n, 10, 23)
            rows["kind"] = np.where(rows["x0"] > 0, "a", "b")
            rows.to_csv("rows.csv", index=False)
            rows[1:].to_csv("later.csv", index=False)
            tasks = in_python(rows, cr.report("rows.csv", "first", formats=[])) | commands("rows.csv")
            times[f"{n:,} rows"] = {name: seconds(task, 1, warm=False)[0] for name, task in tasks.items()}
    print(pd.DataFrame(times).round(2).to_string())
