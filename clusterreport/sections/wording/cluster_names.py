"""What the clusters are called, in the same way throughout the report."""

import math
from collections.abc import Iterable, Sequence
from string import ascii_uppercase

import numpy as np

from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.lazy import resolve
from clusterreport.exhibits.blocks import Key, Legend
from clusterreport.exhibits.tables import Bar
from clusterreport.exhibits.text import Span, join
from clusterreport.methods.pool import Candidate
from clusterreport.phrases import listing
from clusterreport.plotting.palette import FEW_COLOURS, colour, glyph, look
from clusterreport.profiling.traits import Trait
from clusterreport.sections.wording.sentences import grade
from clusterreport.sections.wording.traits import name_of_traits
from clusterreport.study_view import StudyView

_LONGEST_NAME, _LONGEST_PAIR = 60, 80  # letters, with three traits and with two
_NOTHING_STANDS_OUT = "No column stands out"
_LABELLED_SHARE = 0.06
_ROOM_FOR_NAMES = 72  # letters


def noun(study: StudyView) -> str:
    """Without structure, the parts of a clustering are only slices, unless segments were asked for."""
    if study.clusters.is_segmentation:
        return "segment"
    return "slice" if study.verdict.structure == "none" else "cluster"


def mark(style: int) -> Span:
    return Span((glyph(style),), "mark", colour=colour(style))


def stacked_bar(clusters: Candidate, code: int, share: float) -> Bar:
    """A cluster's part of a stack. Among many colours it bears its number or marker, if there is room."""
    own, name = look(clusters, code), clusters.cluster_names[code]
    if clusters.k <= FEW_COLOURS or share < _LABELLED_SHARE or code < 0:
        return Bar(share, own.colour)
    return Bar(share, own.colour, name if name.isdigit() and len(name) < 3 else own.glyph)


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
    """Such as "High flipper length and body mass, Biscoe island"."""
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
    if study.clusters.is_remainder[code] and not study.pool.view.is_mostly_embedding:  # `topic` words those
        return "A remainder of scattered rows with little in common"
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
    naming = study.clusters.naming_traits
    rivals = [c for c, own in enumerate(naming) if c != code and own and own[0].column == traits[0].column]
    names = [_names(study, each) for each in (code, *rivals)]
    distinct = (own for own, *others in zip(*names, strict=True) if own not in others)
    return next(distinct, names[0][-1])


def _names(study: StudyView, code: int) -> list[str]:
    """From the shortest that will do, to one that has every trait of most of the cluster's rows."""
    description = study.clusters
    traits = description.naming_traits[code]
    compared = {
        trait: f" than {clusters_named(study, [trait.than])}"
        for trait in traits
        if trait.than is not None and trait.kind in ("high", "low")
    }
    needed = {trait: than for trait, than in compared.items() if not _holds_overall(study, code, trait)}
    short = name_of_traits(study, code, traits, needed)
    for idle in reversed(traits[1:]):
        rest = [trait for trait in traits if trait is not idle]
        keys = {trait.key for trait in rest}
        fits_others = sum(keys <= {trait.key for trait in own} for own in description.traits) > 1
        is_long = len(short) > (_LONGEST_NAME if len(rest) > 1 else _LONGEST_PAIR)
        if is_long and idle.than is None and (len(rest) > 1 or not fits_others):
            traits, short = rest, name_of_traits(study, code, rest, needed)
    traits = description.naming_traits[code]
    named = {trait.column for trait in traits}
    further = [trait for trait in description.traits[code] if trait.is_typical and trait.column not in named]
    return [short, *(name_of_traits(study, code, traits + further[:n], compared) for n in range(4))]


def _holds_overall(study: StudyView, code: int, trait: Trait) -> bool:
    """Whether what parts a cluster from its sibling also parts its median from that of all rows."""
    own, overall = study.clusters.profiles.numbers(trait.column).quartiles[[code, -1], 1]
    return bool(own > overall if trait.kind == "high" else own < overall)


def is_too_few(study: StudyView, code: int) -> bool:
    """Whether describing a featured cluster would tell of its single rows."""
    return not study.data.disclosure.allows(study.clusters.profiles.sizes[code])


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
