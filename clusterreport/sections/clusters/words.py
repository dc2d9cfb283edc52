"""The telling words of each cluster's texts and, if asked for, typical texts."""

import math
from typing import Any

from clusterreport.columns.types.base import TypedColumn
from clusterreport.exhibits.blocks import Heading, bullets, footnote, hint
from clusterreport.exhibits.formats import as_share
from clusterreport.exhibits.tables import Bar, Cell, TableBlock, table
from clusterreport.exhibits.text import code, join, muted, strong
from clusterreport.plotting.palette import FAINT, look
from clusterreport.sections.wording.cluster_names import cluster_label, cluster_title, noun
from clusterreport.sections.wording.statistics import on_marks
from clusterreport.sections.wording.topics import in_figures
from clusterreport.sections.wording.values import label
from clusterreport.study_view import StudyView

_LETTERS_QUOTED = 300


def telling_words(study: StudyView, column: TypedColumn) -> list[Any]:
    name, what, disclosure = column.encoder.name, noun(study), study.data.disclosure
    rows = [
        [strong(cluster_label(study, place)), in_figures(words) or muted("No word stands out.")]
        for place, words in enumerate(study.clusters.keywords[name])
    ]
    words = table([Cell(what.capitalize(), width=14), "Words and phrases"], rows, density="compact")
    return [
        Heading(f"Telling words in {label(study, name)}", 3),
        hint(
            on_words(study),
            None if column.is_clustered else f"These texts were not used to form the {what}s.",
        ),
        words,
        footnote(
            None
            if disclosure.is_exact
            else f"Words that a {what} has in {disclosure.too_few()} are left out.",
            on_marks(study, words),
        ),
        _quotes(study, column) if study.options.quotes else None,
    ]


def on_words(study: StudyView) -> str:
    return f"The share of a {noun(study)}’s texts that have each, and in brackets that of the other texts."


def on_vectors(study: StudyView, column: TypedColumn) -> list[Any]:
    if study.clusters.keywords or not column.encoder.is_embedding:
        return []
    text = f"Vectors do not say what a {noun(study)} is about. To name each by its words, add their texts "
    return [hint(join(text, "as a column, and give it to ", code("--describe"), "."))]


def quotes_of(study: StudyView, column: TypedColumn, place: int) -> list[str]:
    texts = study.clusters.quotes(column.values, place, study.options.quotes)
    return [f"“{text[:_LETTERS_QUOTED]}{'…' if text[_LETTERS_QUOTED:] else ''}”" for text in texts]


def _quotes(study: StudyView, column: TypedColumn) -> list[Any]:
    rows: list[list[Any]] = [
        [Cell(strong(cluster_label(study, place)), emphasis="ditto" if number else ""), text]
        for place in range(study.featured.k)
        for number, text in enumerate(quotes_of(study, column, place))
    ]
    return [
        Heading(f"Typical texts in {label(study, column.encoder.name)}", 3),
        hint(f"Those of the rows nearest to the centre of each {noun(study)}. Each is one row’s own text."),
        table([Cell(noun(study).capitalize(), width=14), "Text"], rows, density="compact"),
    ]


def words_of_cluster(study: StudyView, place: int) -> list[Any]:
    """For a cluster's page in the brief."""
    blocks: list[Any] = []
    for column in study.data.typed:
        if column.encoder.name not in study.clusters.keywords:
            continue
        rows: list[list[Any]] = [
            [
                word.text,
                _with_bar(word.share, word.mark, look(study.featured, place).colour),
                _with_bar(word.others, word.others_mark, FAINT),
            ]
            for word in study.clusters.keywords[column.encoder.name][place]
        ]
        header = [Cell(width=48), Cell(f"This {noun(study)}", width=26), Cell("The others", width=26)]
        if words := table(header, rows, density="brief"):
            blocks += [Heading(f"Telling words in {label(study, column.encoder.name)}", 3), words]
        if quotes := bullets(quotes_of(study, column, place)):
            blocks += [Heading("Typical texts", 3), quotes]
    return blocks


def _with_bar(share: float, mark: str, bar_colour: str) -> Cell:
    return Cell(as_share(share, mark), bar=None if math.isnan(share) else Bar(share, bar_colour))


def table_of_words(study: StudyView) -> TableBlock | None:
    """For the workbook, with a line for each word."""
    rows = [
        [cluster_title(study, place), label(study, name), word.text]
        + [as_share(word.share, word.mark), as_share(word.others, word.others_mark)]
        for name, by_cluster in study.clusters.keywords.items()
        for place, words in enumerate(by_cluster)
        for word in words
    ]
    return table(
        [noun(study).capitalize(), "Column", "Word or phrase", "In its texts", "In the others"], rows
    )
