"""Refill the generated tables of the docs from the catalog and the options: python docs/generate.py"""

import re
from pathlib import Path

from clusterreport.catalog.aims import AIMS, QUESTIONS
from clusterreport.catalog.indexes import INDEXES
from clusterreport.catalog.lazy import resolve
from clusterreport.catalog.methods import METHODS
from clusterreport.catalog.metrics import METRICS
from clusterreport.cli.parser import CONFIG_ONLY, option_groups
from clusterreport.option_help import default_text, describe
from clusterreport.options import flag

DOCS = Path(__file__).parent


def table(header, rows):
    return "\n".join("| " + " | ".join(cells) + " |" for cells in [header, ["---"] * len(header), *rows])


def indexes(family):
    def row(index):
        definition = " ".join(resolve(index.function).__doc__.split()) if index.function else ""
        low, high = (f"{end:g}".replace("inf", "∞") for end in index.range)
        best = f"{low} to {high}, {'high' if index.higher_is_better else 'low'} is good"
        marks = " †" * (not index.across_methods) + " ‡" * (not index.across_k)
        return [f"`{index.key}`{marks}", index.reading, definition, best, index.source]

    chosen = [index for index in INDEXES.values() if index.family == family]
    return table(["Key", "Reading", "Definition", "Range", "Source"], map(row, chosen))


def differences(catalog):
    keys = {}
    for entry in catalog.values():
        keys.setdefault(entry.difference, []).append(f"`{entry.key}`")
    return table(["Key", "Difference"], [[", ".join(names), text] for text, names in keys.items() if text])


def methods():
    rows = [
        [
            f"`{m.key}`",
            m.description,
            m.needs,
            "all rows" if m.refine else "sample",
            m.family,
            m.new_rows,
            m.source,
        ]
        for m in METHODS.values()
    ]
    return table(["Key", "What it does", "Needs", "Fitted on", "Family", "A new row goes to", "Source"], rows)


FOLLOWS = {
    "expected_ari": "The [selector's score](natural.md)",
    "segments": "[Breadth and the selector's score](#segments)",
    "bic": "[BIC](#gaussian-mixtures); the weights with categories, or if no mixture ran",
}


def aims():
    rows = [
        [
            f"`{aim.key}`",
            aim.purpose.capitalize().replace("hennig", "Hennig"),
            ", ".join(f"`{key}` {weight:g}" for key, weight in aim.weights.items()),
            FOLLOWS.get(aim.follows) or ("Raw weights" if aim.scale == "raw" else "Calibrated weights"),
        ]
        for aim in AIMS.values()
    ]
    return table(["Aim", "Looks for", "Weights", "Ranks by"], rows)


def questions():
    rows = [[f"`{q.key}`", q.text, ", ".join(f"`{key}`" for key in q.indexes)] for q in QUESTIONS.values()]
    return table(["Key", "Question", "Its weight goes to"], rows)


def options():
    def row(name):
        spelling = f"`{name}` (no flag)" if name in CONFIG_ONLY else f"`{flag(name)}`"
        return [spelling, describe(name).replace("<", "&lt;"), default_text(name)]

    return "\n\n".join(
        f"## {heading.capitalize()}\n\n" + table(["Option", "Meaning", "Default"], map(row, names))
        for heading, names in option_groups().items()
    )


TABLES = {
    "profile": lambda: indexes("profile"),
    "classic": lambda: indexes("classic"),
    "external": lambda: indexes("external"),
    "index differences": lambda: differences(INDEXES),
    "methods": methods,
    "method differences": lambda: differences(METHODS),
    "metrics": lambda: table(["Key", "Meaning"], [[f"`{m.key}`", m.description] for m in METRICS.values()]),
    "aims": aims,
    "questions": questions,
    "options": options,
}


def refilled(text):
    return re.sub(
        r"(<!-- generated: ([a-z ]+) -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{TABLES[found[2]]()}\n{found[3]}",
        text,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        if (text := refilled(old := page.read_text("utf-8"))) != old:
            page.write_text(text, "utf-8")
