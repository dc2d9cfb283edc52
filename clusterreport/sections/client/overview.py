"""The clusters together: what they are, how far they can be trusted, and how they compare."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from clusterreport.exhibits.blocks import Title
from clusterreport.exhibits.formats import percent
from clusterreport.exhibits.tables import Cell, TableBlock, table
from clusterreport.exhibits.text import Span, Text, join, muted
from clusterreport.phrases import counted
from clusterreport.plotting.palette import HIGH_SHADE, LOW_SHADE
from clusterreport.profiling.breakdown import Statistic
from clusterreport.sections.clusters.full_profile import ordered_columns
from clusterreport.sections.findings import NOTABLE, cases_of, finding
from clusterreport.sections.page_one.cluster_table import largest
from clusterreport.sections.page_one.outcomes import outcome_header, outcomes
from clusterreport.sections.steering import known_rows
from clusterreport.sections.steering.edits import in_plain_words
from clusterreport.sections.wording import structure
from clusterreport.sections.wording.cluster_names import clusters_named, noun
from clusterreport.sections.wording.sentences import starting
from clusterreport.sections.wording.statistics import cell_of, headline_of, on_ratings, top_answer, value_of
from clusterreport.sections.wording.traits import with_level
from clusterreport.selection import policy
from clusterreport.study_view import StudyView
from clusterreport.values.column_labels import is_abridged

MOST_PORTRAITS = 20
FULL_TEXTS = "What the labels stand for"
NO_DIVISION = "In every division tried, a group was too small or too large, or too much was left over."
_CERTAINTIES = {"high": "a well-supported way", "medium": "a reasonable way", "low": "one of several ways"}
_STRUCTURES = {
    "clear": "The data has real groups in it, and these {what}s are {certainty} to draw them.",
    "weak": "The {what}s may shade into each other, with some {cases} between two of them.",
    "none": "The data has no natural groups: these {what}s are a practical way to divide it.",
}


def title_of(study: StudyView) -> Title:
    """Without a title of the user's, such as "Customer segments" or, for any records, "Crabs: 4 clusters"."""
    case, text = cases_of(study).removesuffix("s"), study.title
    source = starting(re.sub(r"(\.[a-z]\w+)?(\.gz)?$", "", study.data.name or "").replace("_", " ").strip())
    if not study.options.title and case != "record":
        text = f"{case.capitalize()} {noun(study)}s"
    elif not study.options.title and source:
        text = f"{source}: {counted(study.featured.k, noun(study))}" if study.chosen else source
    size = counted(len(study.data.rows), case)
    return Title(text, f"{size} · {source}" if source and source not in text else size)


def failure(study: StudyView) -> str:
    return f"These {cases_of(study)} could not be divided in a useful way"


def nature(study: StudyView) -> str:
    """Whether the clusters are real groups."""
    if study.structure.chance_borders:
        return structure.finding(study)
    if study.structure.continuum:
        return f"{structure.finding(study)} These {noun(study)}s are a practical way to divide it."
    certainty = _CERTAINTIES[study.confidence] if study.confidence else "the analyst’s way"
    text = _STRUCTURES[study.verdict.structure]
    return text.format(what=noun(study), cases=cases_of(study), certainty=certainty)


def steering(study: StudyView) -> Span:
    return join(known_rows.in_plain_words(study), in_plain_words(study), between=" ")


def reliability(study: StudyView) -> str:
    stability, what = study.stability, noun(study)
    if stability is None:
        return ""
    is_stable = stability.jaccard.round(2) >= policy.STABLE_OVERLAP
    repeated = "When the analysis is repeated on parts of the data,"
    if is_stable.all():
        return f"{repeated} every {what} comes back."
    if not is_stable.any():
        return f"{repeated} the {what}s change, so treat them with care."
    if is_stable.mean() < 0.5:
        stable = clusters_named(study, np.flatnonzero(is_stable))
        come = "comes" if is_stable.sum() == 1 else "come"
        return f"{repeated} only {stable} {come} back, so treat the others with care."
    shaky = clusters_named(study, np.flatnonzero(~is_stable))
    return f"{repeated} all come back but {shaky}, which should be treated with care."


def doubt_about(study: StudyView, code: int) -> str | None:
    """For beside a headline that names a cluster."""
    if study.stability is None or study.stability.jaccard[code].round(2) >= policy.STABLE_OVERLAP:
        return None
    name = clusters_named(study, [code])
    return f"Treat {name} with care: it changes when the analysis is repeated on parts of the data."


def outcome_headers(study: StudyView) -> list[Cell]:
    return [replace(outcome_header(each), note=join(each.overall, " overall")) for each in outcomes(study)]


def listed(study: StudyView, most: int) -> list[int]:
    """The largest clusters, and the one that the headline names."""
    named = finding(study).code
    return sorted({*largest(study, most), *([] if named is None else [named])})


def on_the_rest(study: StudyView, shown: Sequence[int]) -> list[str | None]:
    """The rows that are in none of the shown clusters."""
    what, noise = noun(study), percent(study.clusters.shares[-1])
    return [
        f"Not shown: {counted(rest, f'smaller {what}')}."
        if (rest := study.featured.k - len(shown))
        else None,
        f"Another {noise} of the {cases_of(study)} fit no {what}." if study.clusters.noise else None,
    ]


def compared(study: StudyView, most: int) -> list[Statistic]:
    """A figure for each of the most telling columns, if it differs. Those in a name are the last to go."""
    columns, naming = ordered_columns(study, clustered=True), study.clusters.naming_columns
    figures = (headline_of(study, column) for column in sorted(columns, key=lambda each: each not in naming))
    found = list(islice(filter(None, figures), max(0, most)))
    differing = [each for each in found if each.column in naming or (np.abs(each.effect) >= NOTABLE).any()]
    return sorted(differing or found, key=lambda each: columns.index(each.column))


def subject(study: StudyView, statistic: Statistic) -> Cell:
    """What a line is about. Only a percentage that is no share of the cases says what it is."""
    name = starting(with_level(study, statistic.column, statistic.level))
    is_mean_percentage = statistic.kind == "mean" and str(value_of(study, statistic, -1)).endswith("%")
    kind = "average" if is_mean_percentage else None
    if statistic.kind == "top":
        answer = top_answer(study, statistic.column)
        kind = answer if answer == "agree" else f"{answer}+" if answer else "top\u00a0two"
    return Cell(join(name, " ", muted("·\u00a0", kind)) if kind else name)


def on_tops(study: StudyView, shown: Sequence[Statistic]) -> str | None:
    return on_ratings(study, shown, "A rating’s percentage")


def on_figures(study: StudyView, shown: Sequence[Statistic]) -> Span:
    has_means = any(each.kind == "mean" for each in shown)
    return join(
        "Unless marked otherwise, numbers are averages." if has_means else None,
        on_tops(study, shown),
        between=" ",
    )


def full_texts(
    study: StudyView, tables: Iterable[TableBlock | None], headings: Iterable[Text] = ()
) -> TableBlock | None:
    """Of the shortened labels that are in these tables and headings."""
    cells = (cell.content for each in tables if each for row in [each.header, *each.rows] for cell in row)
    used, data = " | ".join(map(str, [*cells, *headings])).casefold(), study.data
    texts = {name: data.labels.get(name, name) for name in data.reworded}
    rows = (
        [data.label(name), text]
        for name, text in texts.items()
        if is_abridged(text, data.label(name)) and data.short_labels[name].text.casefold() in used
    )
    return table([Cell("Label", width=36), Cell("In the data", width=64)], rows, density="compact")


def across_clusters(study: StudyView, statistic: Statistic, codes: Sequence[int]) -> list[Cell]:
    """A line of a comparison, which ends with all rows."""
    return [subject(study, statistic), *(cell_of(study, statistic, c) for c in [*codes, study.featured.k])]


def on_shades(study: StudyView) -> str:
    return f"{HIGH_SHADE.capitalize()} is higher than among all {cases_of(study)}, and {LOW_SHADE} is lower."
