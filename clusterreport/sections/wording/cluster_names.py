"""What the clusters are called, in the same way throughout the report."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_uppercase

import numpy as np

from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.lazy import resolve
from clusterreport.exhibits.blocks import Key, Legend
from clusterreport.exhibits.text import Span, join
from clusterreport.phrases import listing
from clusterreport.plotting.palette import colour, glyph
from clusterreport.profiling.traits import Trait
from clusterreport.sections.wording.sentences import capitalised, grade
from clusterreport.sections.wording.values import answer, is_reversed, quoted
from clusterreport.study_view import StudyView

_ADJECTIVES = {"high": "high", "low": "low", "middle": "mid-range", "extreme": "widely spread"}
_COMPARATIVES = {"high": "higher", "low": "lower"}
_OPPOSITES = {"high": "low", "low": "high"}
_NOTHING_STANDS_OUT = "No column stands out"
_ROOM_FOR_NAMES = 72  # letters


def noun(study: StudyView) -> str:
    """Without structure, the parts of a clustering are only slices, unless segments were asked for."""
    if study.clusters.is_segmentation:
        return "segment"
    return "slice" if study.verdict.structure == "none" else "cluster"


def mark(style: int) -> Span:
    return Span((glyph(style),), "mark", colour=colour(style))


def cluster_label(study: StudyView, code: int) -> Span:
    """A featured cluster's marker and number, or the name that the user gave it."""
    return join(mark(study.featured.style(code)), "\u00a0", study.featured.cluster_names[code])


def cluster_title(study: StudyView, code: int) -> str:
    """ "Segment 2", or the name that the user gave it."""
    name = study.featured.cluster_names[code]
    return f"{noun(study).capitalize()} {name}" if name.isdigit() else name


def across(study: StudyView) -> tuple[list[Span], Legend | None]:
    """The header of a column for each cluster. Names that leave no room give way to letters, and a legend."""
    names, styles = study.featured.cluster_names, study.featured.styles
    codes = range(len(names))
    if sum(max(map(len, name.split() or [""])) + 2 for name in names) <= _ROOM_FOR_NAMES:
        spaces = ["\u00a0" if name.isdigit() else " " for name in names]
        return [join(mark(styles[code]), spaces[code], names[code]) for code in codes], None
    keys = [f"{letter}: {name}" for letter, name in zip(ascii_uppercase, names, strict=False)]
    return [join(mark(styles[code]), "\u00a0", ascii_uppercase[code]) for code in codes], _legend(
        keys, styles
    )


def _legend(names: Sequence[str], styles: Sequence[int]) -> Legend:
    return Legend([Key(join(mark(style), "\u00a0", name)) for name, style in zip(names, styles, strict=True)])


def cluster_legend(study: StudyView) -> Legend:
    return _legend(study.featured.cluster_names, study.featured.styles)


def short_name(study: StudyView, code: int) -> str:
    """Such as "High flipper_length_mm and body_mass_g, island = Biscoe"."""
    profiles = study.clusters.profiles
    worded = [
        (resolve(phrase), column)
        for column in study.data.typed
        if column.is_clustered and (phrase := COLUMN_TYPES[column.encoder.tag].phrase)
    ]
    if not (profiles.features or worded):
        return ""
    if is_too_few(study, code):
        return "Too few rows to describe"
    if not profiles.is_comparable[code]:
        return "All rows" if profiles.k == 1 and not study.clusters.noise else "The bulk of the rows"
    phrases = [text for word, column in worded if (text := word(study, column, code))]
    if profiles.features and (study.clusters.naming_traits[code] or not phrases):
        phrases.append(_by_traits(study, code))
    return "; ".join(phrases) or _NOTHING_STANDS_OUT


def _by_traits(study: StudyView, code: int) -> str:
    traits = study.clusters.naming_traits[code]
    is_vague = not traits or traits[0].is_spread or traits[0].degree == "slightly"
    if is_vague and (place := _place_among_others(study, code)):
        return place
    if not traits:
        return _NOTHING_STANDS_OUT
    groups: dict[str, list[str]] = defaultdict(list)
    for trait in traits:
        if trait.than is None:
            groups[_adjective(study, trait)].append(_subject(study, trait))
    name = ", ".join(f"{adjective} {listing(columns)}".lstrip() for adjective, columns in groups.items())
    last = traits[-1]
    if last.than is not None and last.kind == "around":
        name += f", {_subject(study, last)}"
    elif last.than is not None:
        comparative = _COMPARATIVES.get(_kind(study, last), "more often")
        sibling = clusters_named(study, [last.than])
        name += f"; {comparative}{_on(study, last)} {_subject(study, last)} than {sibling}"
    return capitalised(name) if _adjective(study, traits[0]) else name


def _subject(study: StudyView, trait: Trait) -> str:
    column = quoted(study, trait.column)
    if trait.kind == "around":
        return f"{column} around {answer(study, trait.column, trait.value)}"
    return f"{column} = {trait.level}" if trait.kind == "level" else column


def _on(study: StudyView, trait: Trait) -> str:
    """One is high on a question, but has a high income."""
    return " on" if trait.column in study.data.scales and trait.column in study.data.labels else ""


def _kind(study: StudyView, trait: Trait) -> str:
    return _OPPOSITES.get(trait.kind, trait.kind) if is_reversed(study, trait.column) else trait.kind


def is_too_few(study: StudyView, code: int) -> bool:
    """Whether describing a featured cluster would tell of its single rows."""
    return not study.data.disclosure.allows(study.clusters.profiles.sizes[code])


def _adjective(study: StudyView, trait: Trait) -> str:
    if trait.kind == "around":
        return ""
    if trait.kind == "level":
        how_often = "mostly" if trait.value > 0.5 else "often"
        return how_often if trait.value < 0.9 else ""
    return f"{trait.degree} {_ADJECTIVES[_kind(study, trait)]}{_on(study, trait)}".lstrip()


def _place_among_others(study: StudyView, code: int) -> str:
    """For rings and shells, which no single column describes."""
    surrounds = study.clusters.surrounds
    inner = clusters_named(study, np.flatnonzero(surrounds[code]))
    outer = clusters_named(study, np.flatnonzero(surrounds[:, code]))
    if inner:
        return f"Surrounds {inner}, inside {outer}" if outer else f"Surrounds {inner}"
    return f"Core, inside {outer}" if outer else ""


def clusters_named(study: StudyView, codes: Iterable[int]) -> str:
    """Such as "clusters 1 and 3"."""
    return by_names(study, [study.featured.cluster_names[code] for code in codes])


def by_names(study: StudyView, clusters: list[str]) -> str:
    names = [name if name.isdigit() else f"“{name}”" for name in clusters]
    return f"{noun(study)}{'s' if len(names) > 1 else ''} {listing(names, 4)}" if names else ""


def stability_grade(overlap: float) -> str:
    """Hennig's (2007) reading of a mean overlap between refits."""
    if math.isnan(overlap):
        return "Unknown"
    return grade(overlap, {0.85: "High", 0.75: "Fair", 0.6: "Doubtful"}, "Low")


def sampled(study: StudyView, rows: int) -> str:
    """ "a sample of 3,000 rows", or nothing if those are all the rows."""
    total = len(study.data.rows)
    return f"a random sample of {rows:,} of the {total:,} rows" if rows < total else ""
