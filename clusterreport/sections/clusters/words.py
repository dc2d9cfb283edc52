"""The telling words of each cluster's texts and, if asked for, typical texts."""

from typing import Any

from clusterreport.columns.types.base import TypedColumn
from clusterreport.exhibits.blocks import Heading, footnote, hint
from clusterreport.exhibits.formats import as_share
from clusterreport.exhibits.tables import Cell, TableBlock, table
from clusterreport.exhibits.text import code, join, muted, strong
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
            f"The share of a {what}’s texts that have each, and in brackets that of the other texts.",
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


def on_vectors(study: StudyView, column: TypedColumn) -> list[Any]:
    if study.clusters.keywords or not column.encoder.is_embedding:
        return []
    text = f"Vectors do not say what a {noun(study)} is about. To name each by its words, add their texts "
    return [hint(join(text, "as a column, and give it to ", code("--describe"), "."))]


def _quotes(study: StudyView, column: TypedColumn) -> list[Any]:
    rows: list[list[Any]] = []
    for place in range(study.featured.k):
        for number, text in enumerate(study.clusters.quotes(column.values, place, study.options.quotes)):
            first = Cell(strong(cluster_label(study, place)), emphasis="ditto" if number else "")
            is_long = len(text) > _LETTERS_QUOTED
            rows.append([first, f"“{text[:_LETTERS_QUOTED].rstrip()}{'…' if is_long else ''}”"])
    return [
        Heading(f"Typical texts in {label(study, column.encoder.name)}", 3),
        hint(f"Those of the rows nearest to the centre of each {noun(study)}. Each is one row’s own text."),
        table([Cell(noun(study).capitalize(), width=14), "Text"], rows, density="compact"),
    ]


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
