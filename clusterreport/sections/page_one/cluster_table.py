"""The featured clusters in brief, for page one."""

import math
from typing import Any

import numpy as np

from clusterreport.disclosure.counts import ABOUT
from clusterreport.exhibits.blocks import Chart, Heading, footnote, hint, panel, panels
from clusterreport.exhibits.formats import as_share
from clusterreport.exhibits.tables import ARROWS, Bar, Cell, table
from clusterreport.exhibits.text import Text, join, muted, strong
from clusterreport.phrases import counted
from clusterreport.plotting.canvas import HALF, THIRD
from clusterreport.plotting.columns import stacked
from clusterreport.plotting.palette import colour
from clusterreport.profiling.breakdown import Statistic
from clusterreport.profiling.density import distribution
from clusterreport.profiling.traits import Trait
from clusterreport.sections.clusters.by_type import leading_picture
from clusterreport.sections.page_one.decided import is_crowded
from clusterreport.sections.page_one.outcomes import outcome_cell, outcome_header, outcomes
from clusterreport.sections.pictures.scatters import overview
from clusterreport.sections.wording.cluster_names import (
    cluster_label,
    cluster_legend,
    clusters_named,
    is_too_few,
    mark,
    noun,
    short_name,
)
from clusterreport.sections.wording.statistics import (
    on_marks,
    on_ratings,
    on_weights,
    value_of,
)
from clusterreport.sections.wording.structure import cluster_stability
from clusterreport.sections.wording.topics import in_figures, is_embedded, naming_words
from clusterreport.sections.wording.traits import level_phrase
from clusterreport.sections.wording.values import answer, in_unit, label, measure, middle_half, quoted
from clusterreport.study_view import StudyView

MOST_CLUSTERS_LISTED = 10
_NOTICEABLE_BLUR = 0.1  # of a share. Below it, such a figure as >92% needs no excuse.
_RELATIONS = {">": "over", "≥": "at least", "<": "under", "≤": "at most"}
FEWEST_DRAWN = 30  # rows
_MOST_CLUSTERS_IN_FULL = 6


def cluster_table(study: StudyView) -> list[Any]:
    """The largest clusters, each with its name, description, size and stability."""
    if not study.chosen:
        return []
    best, what = study.featured, noun(study)
    listed = largest(study)
    stability = study.stability
    has_columns = bool(study.clusters.profiles.features or study.data.typed)
    held_out = outcomes(study)
    rows: list[list[Any]] = []
    for code in listed:
        row: list[Any] = [
            strong(cluster_label(study, code)),
            Cell(strong(short_name(study, code)), _description(study, code)),
            size_cell(study, code),
        ]
        if stability:
            overlap = stability.jaccard[code]
            row.append(Cell(cluster_stability(study, code, overlap), join(as_share(overlap), "\u00a0stays")))
        rows.append([*row, *(outcome_cell(study, outcome, code) for outcome in held_out)])
    header: list[Any] = [what.capitalize(), "What sets it apart", "Size"]
    header += ["Stability"] if stability else []
    header += map(outcome_header, held_out)
    if noise := study.clusters.noise:
        text = Cell(strong("Noise"), f"Rows that fit no {what}; labels.csv gives them −1.")
        rows.append([mark(-1), text, size_cell(study, -1), *[""] * (len(header) - 3)])
    if not has_columns and not noise:
        header, *rows = [row[:1] + row[2:] for row in [header, *rows]]
    traits = [trait for code in listed for trait in _listed_traits(study, code)]
    medians = [each.column for each in traits if each.kind in ("high", "low") and not _top_two(study, each)]
    is_rough = any(study.clusters.profiles.numbers(column).is_rough for column in medians)
    has_small_cluster = study.data.disclosure.is_few(_NOTICEABLE_BLUR * study.clusters.sizes[listed]).any()
    has_ranges = any(trait.is_spread or trait.kind == "around" for trait in traits)
    has_arrows = any(isinstance(cell, Cell) and cell.sign for row in rows for cell in row)
    cards = table(header, rows, density="cards")
    return [
        cards,
        footnote(
            f"These are the {len(listed)} largest of {best.k} {what}s." if len(listed) < best.k else None,
            f"Values are {'rounded ' if is_rough else ''}medians." if medians else None,
            "A range holds the middle half of the rows." if has_ranges else None,
            on_ratings(study, (_top_two(study, trait) for trait in traits)),
            f"{ARROWS[1]} and {ARROWS[-1]} mark a difference from the other {what}s that is beyond chance."
            if has_arrows
            else None,
            on_marks(study, cards) if held_out or has_small_cluster else None,
            on_weights(study),
            f"Stability is how much of a {what} stays the same in repeats on part of the rows."
            if stability
            else None,
        ),
    ]


def largest(study: StudyView, most: int = MOST_CLUSTERS_LISTED) -> list[int]:
    return sorted(np.argsort(-study.clusters.weighted_sizes, kind="stable")[:most].tolist())


def size_cell(study: StudyView, code: int, cases: str = "rows") -> Cell:
    """The weighted share and the real rows of a cluster or, for -1, of the noise."""
    description = study.clusters
    rows, share = description.noise if code < 0 else int(description.sizes[code]), description.shares[code]
    return Cell(
        as_share(share),
        counted(rows, cases.removesuffix("s")),
        bar=Bar(share, colour(study.featured.style(code))),
    )


def _description(study: StudyView, code: int) -> Text:
    """A cluster's traits in figures, in the data's own units, each beside that of the other rows."""
    if is_too_few(study, code):
        return f"Values of {study.data.disclosure.too_few()} are withheld."
    named_by = (naming_words(study, each, code) for each in study.data.typed if is_embedded(each))
    words = next(filter(None, named_by), [])[: 2 if _listed_traits(study, code) else None]
    texts, previous = [in_figures(words, says_others=True)], ""
    for trait in _listed_traits(study, code):
        subject, own, others = _in_figures(study, code, trait)
        if others and str(others) == str(own):
            continue
        whose = "all" if _top_two(study, trait) else "others"
        whose = whose if trait.than is None else f"{clusters_named(study, [trait.than])}:"
        beside = others and join("\u00a0(", whose != previous and f"{whose}\u00a0", others, ")")
        texts.append(join(subject, "\u00a0", strong(own), beside))
        previous = whose if others else previous
    return join(texts, between=" · ")


def _top_two(study: StudyView, trait: Trait) -> Statistic | None:
    is_rating = trait.column in study.data.scales and not trait.is_spread
    return study.clusters.breakdown.find(trait.column, "top") if is_rating else None


def _in_figures(study: StudyView, code: int, trait: Trait) -> tuple[str, Text, Text | None]:
    """What is measured, the cluster's value, and that of the other rows if it adds anything."""
    column, name = trait.column, quoted(study, trait.column, with_unit=False)
    if top := _top_two(study, trait):
        other = -1 if trait.than is None else trait.than
        return f"{name} top\u00a0two", value_of(study, top, code), value_of(study, top, other)
    is_known = not math.isnan(trait.others)
    if trait.kind == "level":
        subject = f"{level_phrase(study, column, trait.level)} in"
        summary = study.clusters.profiles.categories(column)
        cell = code, summary.levels.index(trait.level)
        share = as_share(summary.tally.shown[cell], summary.tally.marks[cell])
        if math.isnan(share.value):  # too few rows for a bound that says anything
            share = as_share(trait.value, ABOUT)
        return subject, share, as_share(trait.others, trait.others_mark) if is_known else None
    numbers = study.clusters.profiles.numbers(column)
    if trait.is_spread or trait.kind == "around":
        return quoted(study, column), middle_half(study, column, code), None
    medians = (trait.value, trait.others) if trait.than is None else numbers.quartiles[[code, trait.than], 1]
    own, others = (in_unit(study, column, answer(study, column, value)) for value in medians)
    if str(own) == str(others) and trait.tail:
        cut = (
            own if isinstance(own, str) else in_unit(study, column, measure(numbers, trait.value, digits=15))
        )
        subject = f"{name} {_RELATIONS[trait.tail.relation]}\u00a0{cut} in"
        return subject, as_share(trait.tail.share), as_share(trait.tail.others)
    return name, own, others if is_known else None


def _listed_traits(study: StudyView, code: int) -> list[Trait]:
    description, tabled = study.clusters, {outcome.column for outcome in outcomes(study)}
    own = {trait.column: trait for trait in description.naming_traits[code]}
    own |= {trait.column: trait for trait in description.traits[code] if trait.column not in own}
    unclustered = [trait for trait in description.other_traits[code] if trait.column not in tabled][:1]
    most = 3 if unclustered or description.candidate.k > _MOST_CLUSTERS_IN_FULL else None
    traits = [*own.values()][:2] if is_crowded(study) else [*own.values()][:most] + unclustered
    return [trait for trait in traits if not math.isnan(trait.value)]


def at_a_glance(study: StudyView) -> list[Any]:
    """The distributions of the columns that differ most or, where those would show nothing, a map."""
    what = noun(study)
    best = study.featured
    if not 1 < best.k <= _MOST_CLUSTERS_IN_FULL:
        return []
    if picture := leading_picture(study):
        return [Heading("At a glance", 3), picture]
    profiles = study.clusters.profiles
    columns = profiles.telling if len(profiles.codes) >= FEWEST_DRAWN else []
    found = profiles.axis_ranges(3, columns) if columns else {}
    if not found:
        view = overview(study)
        return [Heading("At a glance", 3), view] if view else []
    per_row, width = (3, THIRD) if len(found) == 3 else (2, HALF)
    figures = []
    for column, axis in found.items():
        figure = stacked(distribution(profiles, column, axis), width, study.featured.styles)
        caption = join(profiles.label(column).with_unit, muted(" · log scale") if axis.bend else None)
        figures.append(panel(caption, Chart(figure, f"Distribution of {label(study, column)}, by {what}.")))
    return [
        Heading("At a glance", 3),
        hint(f"How many rows lie at each value, stacked by {what}, in the columns that differ most."),
        cluster_legend(study),
        panels(figures, per_row),
    ]
