"""The known rows: what they led to, how well they predict each other, and which the data contradicts."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from scipy.stats import binomtest

from clusterreport.exhibits.blocks import Fact, Heading, footnote, hint, paragraph
from clusterreport.exhibits.formats import as_count, percent
from clusterreport.exhibits.tables import table
from clusterreport.exhibits.text import Text, code, join, strong
from clusterreport.phrases import counted, listing
from clusterreport.sections.steering.account import Account
from clusterreport.steering.known_rows import FOLDS, MOST_LEFT_OUT_SINGLY, KnownRows, known_among
from clusterreport.study_view import StudyView

_COVERAGE = 0.9
_SETTLED = 0.95  # the held-out accuracy from which more labels gained next to nothing in the benchmark
_MOST_IDS = 12


def account(study: StudyView) -> Account | None:
    if (step := known_among(study.steps)) is None:
        return None
    checks, unnamed = step.checks, step.candidate.k - step.known.k
    decided = f"The analyst put {counted(len(step.answers), 'row')} into {step.known.k} named groups."
    others = len(study.data.rows) - step.clustered
    further = f", and found {counted(unnamed, 'group')} that nobody named" if unnamed else ""
    placed = f"The data placed the other {counted(others, 'row')}{further}."
    found = [
        placed if others else "No row was left for the data to place.",
        f"It places {_score(checks)} known rows rightly when their own label is hidden.",
    ]
    if contradicted := int(checks["contradicted"].sum()):
        found.append(f"It contradicts {counted(contradicted, 'label')}.")
    return Account(decided, join(found, between=" "))


def known_rows(study: StudyView) -> list[Any]:
    if (step := known_among(study.steps)) is None:
        return []
    return [
        Heading("Known rows", 3),
        hint(
            "The clusterings of the search passed each known group on to the rows beside it, and those that "
            "fit the known rows best counted most. A known row keeps its label."
        ),
        _by_group(study, step),
        footnote(*_remarks(study, step)),
        paragraph(strong("Accuracy. "), _accuracy(step.checks)),
        paragraph(strong("Would more labels help? "), _outlook(step)),
        _contradictions(study, step.checks[step.checks["contradicted"]]),
    ]


def in_plain_words(study: StudyView) -> str | None:
    """For readers of the brief and the workbook."""
    if (step := known_among(study.steps)) is None:
        return None
    return (
        f"The analyst named the groups of {counted(len(step.answers), 'example')}, and the data placed the "
        f"rest. In a test, it placed {_score(step.checks)} examples rightly."
    )


def accuracy(step: KnownRows) -> Fact:
    return Fact("Known rows", _score(step.checks), "Placed rightly with the label hidden")


def _score(checks: pd.DataFrame) -> str:
    return f"{int(checks['right'].sum()):,} of {len(checks):,}"


def _remarks(study: StudyView, step: KnownRows) -> Iterator[str]:
    if (step.checks["group"].value_counts() == 1).any():
        yield "A group’s only known row counts as placed rightly if it falls into no other named group."
    if len(step.checks) < step.clustered:
        yield f"A random {len(step.checks):,} of the known rows steered, and were checked."
    if unclustered := len(step.answers) - step.clustered:
        yield f"For want of values or weight, {counted(unclustered, 'known row')} got no cluster."
    yield "For stability, a few of those clusterings vote again on part of the rows and of the labels."
    if study.options.edit:
        yield "All this is before the edits."


def _called(study: StudyView, name: str) -> str:
    """Under any new name, unless edits have changed what that means."""
    return name if study.options.edit else study.options.names.get(name, name)


def _by_group(study: StudyView, step: KnownRows) -> Any:
    candidate = step.candidate
    by_group = step.checks.groupby("group")
    counts = pd.concat([by_group.size(), by_group[["right", "contradicted"]].sum()], axis=1)
    counts = counts.reindex(candidate.cluster_names)
    rows: list[list[Any]] = [
        [_called(study, name), as_count(size), *map(as_count, counts.loc[name])]
        for name, size in zip(candidate.cluster_names, candidate.sizes(weighted=False), strict=True)
    ]
    header = ["Group", "Rows", "Known", "Placed rightly when hidden", "Contradicted"]
    return table(header, rows, density="compact")


def _accuracy(checks: pd.DataFrame) -> str:
    right, count = int(checks["right"].sum()), len(checks)
    low, high = binomtest(right, count).proportion_ci(_COVERAGE, "wilson")
    how = "leave-one-out" if count <= MOST_LEFT_OUT_SINGLY else f"{FOLDS}-fold cross-validated"
    return (
        f"The {how} accuracy is {percent(right / count)}. If the known rows were drawn at random, that of "
        f"the other rows is likely between {percent(low)} and {percent(high)} (a {percent(_COVERAGE)} "
        "interval). Rows that were asked for are unlike each other, so this figure tends to be too low for "
        "them. Rows that were picked as typical may make it too high."
    )


def _outlook(step: KnownRows) -> Text:
    ask = code("clusterreport ask --known")
    if step.candidate.k > step.known.k:
        return join("Yes: no known row is in an unnamed group. ", ask, " offers new cases.")
    if step.checks["right"].mean() >= _SETTLED:
        return "Probably not. Where the known rows predicted each other this well, more seldom gained much."
    return join(
        "They may. On tables where the known rows predicted each other no better, twenty more gave a small "
        "gain on average, and often none. ",
        ask,
        " offers new cases.",
    )


def _contradictions(study: StudyView, doubted: pd.DataFrame) -> list[Any]:
    if doubted.empty:
        return []
    shows_ids, ids = study.options.show_ids, study.data.ids
    rows: list[list[Any]] = []
    for (group, predicted), alike in doubted.groupby(["group", "predicted"]):
        which = alike.index + 1 if ids is None else ids.iloc[alike.index]
        named = [listing(map(str, which), _MOST_IDS)] if shows_ids else []
        rows.append([_called(study, group), _called(study, predicted), as_count(len(alike)), *named])
    last = ["Row" if ids is None else str(ids.name)] if shows_ids else []
    return [
        paragraph(
            strong("Labels to check. "),
            "These rows look like another group, whether or not their own label is hidden. That may be a "
            "slip, or something that the columns do not show.",
        ),
        table(["Labelled", "Looks like", "Rows", *last], rows, density="compact"),
        footnote(None if shows_ids else join(code("--show-ids"), " says which rows they are.")),
    ]
