"""The names of clusters of texts and vectors."""

import math

from clusterreport.columns.types.base import TypedColumn
from clusterreport.exhibits.formats import as_share
from clusterreport.exhibits.text import Span, join, strong
from clusterreport.profiling.keywords import Keyword
from clusterreport.sections.wording.sentences import capitalised
from clusterreport.sections.wording.values import quoted
from clusterreport.study_view import StudyView

_MOST_WORDS, _MOST_LETTERS = 4, 44
_RARE = 1 / 6  # of the share of the commonest word; a rarer one is an example, and no topic


def topic(study: StudyView, column: TypedColumn, code: int) -> str:
    """Such as "Refund, money back, returned"."""
    if not column.encoder.is_embedding:
        return ""
    words = [each.text for each in naming_words(study, column, code)]
    if study.pool.view.is_mostly_embedding and study.clusters.is_remainder[code]:
        return "A remainder of mixed topics" + (f", such as {', '.join(words[:2])}" if words else "")
    if words or not study.pool.view.is_mostly_embedding:
        return capitalised(", ".join(words))
    return f"Alike in {quoted(study, column.encoder.name)}"


def naming_words(study: StudyView, column: TypedColumn, code: int) -> list[Keyword]:
    """Vectors go by the words of a text that describes them."""
    by_column = study.clusters.keywords
    describing = [each.encoder.name for each in study.data.typed if not each.is_clustered]
    source = next((name for name in [column.encoder.name, *describing] if name in by_column), None)
    words = by_column[source][code] if source else []
    least = _RARE * max((each.share for each in words if each.share > 0), default=0)
    common = [each for each in words if not each.share < least]
    words = (common if len(common) > 1 else words[:2])[:_MOST_WORDS]
    while len(words) > 2 and len(", ".join(each.text for each in words)) > _MOST_LETTERS:
        words = words[:-1]
    return words


def is_embedded(column: TypedColumn) -> bool:
    return column.is_clustered and column.encoder.is_embedding


def in_figures(words: list[Keyword], *, says_others: bool = False) -> Span | None:
    """Each with its share of the cluster's texts, and that of the other texts."""
    parts: list[Span] = []
    for word in words:
        own = None if math.isnan(word.share) else strong(as_share(word.share, word.mark))
        whose = "others\u00a0" if says_others and not parts else ""
        others = join("(", whose, as_share(word.others, word.others_mark), ")")
        parts.append(join(word.text, own, None if math.isnan(word.others) else others, between="\u00a0"))
    return join(parts, between=" · ") if parts else None
