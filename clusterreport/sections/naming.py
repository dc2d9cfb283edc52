"""What clusters, candidates and indexes are called, in the same way throughout the report."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from clusterreport.catalog.indexes import INDEXES
from clusterreport.catalog.methods import method_name
from clusterreport.data.names import counted
from clusterreport.data.privacy import FEWEST_ROWS
from clusterreport.exhibits.blocks import Key, Legend
from clusterreport.exhibits.formats import Format, Number
from clusterreport.exhibits.text import Span, Text, badge, join
from clusterreport.explain.profiles import Numbers
from clusterreport.explain.traits import Trait
from clusterreport.figures.palette import colour, glyph
from clusterreport.methods.pool import Candidate
from clusterreport.ranking.wording import fault_text
from clusterreport.sections.words import grade, listing, span
from clusterreport.study import Study

_ADJECTIVES = {"high": "high", "low": "low", "middle": "mid-range", "extreme": "widely spread"}
_MOST_IN_A_LEGEND = 20
_SHORT_NAMES = {
    **{key: key.upper() for key in ("sse", "ccc", "ari", "nmi", "ami", "mi", "vi", "rwi", "vin")},
    "within_distance": "Within dist.",
    "diameter": "Diam.",
    "centroid_fit": "Centr. fit",
    "separation": "Separ.",
    "min_separation": "Least separ.",
    "centroid_separation": "Centr. separ.",
    "density": "Dens.",
    "evenness": "Even.",
    "normality": "Norm.",
    "uniformity": "Unif.",
    "parsimony": "Pars.",
    "coverage": "Cover.",
    "stability": "Stab.",
    "silhouette": "Silh.",
    "calinski_harabasz": "Calin.-Harab.",
    "davies_bouldin": "Davies-Boul.",
    "misclassification": "Miscl.",
    "pair_precision": "Pair prec.",
    "class_precision": "Class prec.",
}


def noun(study: Study) -> str:
    """Without structure, the parts of a clustering are only slices."""
    return "slice" if study.verdict.structure == "none" else "cluster"


def mark(style: int) -> Span:
    return Span((glyph(style),), "mark", colour=colour(style))


def cluster_label(study: Study, code: int) -> Span:
    """A featured cluster's marker and number, or the name that the user gave it."""
    return join(mark(code), "\u00a0", study.explanation.featured.cluster_names[code])


def legend(names: Sequence[str], styles: Iterable[int]) -> Legend | None:
    keys = [Key(join(mark(style), "\u00a0", name)) for name, style in zip(names, styles, strict=True)]
    return Legend(keys) if len(names) <= _MOST_IN_A_LEGEND else None


def cluster_legend(study: Study) -> Legend | None:
    featured = study.explanation.featured
    return legend(featured.cluster_names, range(featured.k))


def short_name(study: Study, code: int) -> str:
    """Such as "High flipper_length_mm and body_mass_g, island = Biscoe"."""
    traits = study.description.naming_traits[code]
    profiles = study.description.profiles
    if not profiles.features:
        return ""
    if is_too_few(study, code):
        return "Too few rows to describe"
    if len(profiles.codes) - profiles.sizes[code] < FEWEST_ROWS:
        return "All rows" if profiles.k == 1 and not study.description.noise else "The bulk of the rows"
    is_vague = not traits or traits[0].is_spread or traits[0].degree == "slightly"
    if is_vague and (place := _place_among_others(study, code)):
        return place
    if not traits:
        return "No column stands out"
    groups: dict[str, list[str]] = defaultdict(list)
    for trait in traits:
        groups[_adjective(trait)].append(
            f"{trait.column} = {trait.level}" if trait.kind == "level" else trait.column
        )
    name = ", ".join(f"{adjective} {listing(columns)}".lstrip() for adjective, columns in groups.items())
    # A capital would change a column's name.
    return name[0].upper() + name[1:] if _adjective(traits[0]) else name


def is_too_few(study: Study, code: int) -> bool:
    """Whether describing a featured cluster would tell of its single rows."""
    return bool(study.description.profiles.sizes[code] < FEWEST_ROWS)


def _adjective(trait: Trait) -> str:
    if trait.kind == "level":
        return "" if trait.value >= 0.9 else "mostly" if trait.value > 0.5 else "often"
    return f"{trait.degree} {_ADJECTIVES[trait.kind]}".lstrip()


def _place_among_others(study: Study, code: int) -> str:
    """For rings and shells, which no single column describes."""
    surrounds = study.description.surrounds
    inner, outer = (
        clusters_named(study, np.flatnonzero(row)) for row in (surrounds[code], surrounds.T[code])
    )
    if inner:
        return f"Surrounds {inner}, inside {outer}" if outer else f"Surrounds {inner}"
    return f"Core, inside {outer}" if outer else ""


def clusters_named(study: Study, codes: Iterable[int]) -> str:
    """Such as "clusters 1 and 3"."""
    names = [study.explanation.featured.cluster_names[code] for code in codes]
    names = [name if name.isdigit() else f"“{name}”" for name in names]
    return f"{noun(study)}{'s' if len(names) > 1 else ''} {listing(names, 4)}" if names else ""


def measure(column: Numbers, value: float, digits: int | None = None) -> Number:
    """A value of one of the data's columns."""
    decimals = None if digits else column.decimals
    return Number(
        value, Format("significant", digits or column.digits, decimals, grouped=not column.could_be_years)
    )


def source_name(candidate: Candidate) -> str:
    """The method, or the column that a clustering was brought in."""
    return candidate.name if candidate.kind in ("brought", "truth") else method_name(candidate.method)


def title_of(study: Study, name: str) -> str:
    return re.sub(r"(?<=\d )cluster(?=s?( \(\w+\))?$)", noun(study), study.pool.candidates[name].title)


def mention(study: Study, name: str) -> str:
    """A candidate inside a sentence: "Ward (3 clusters)"."""
    candidate = study.pool.candidates[name]
    source = f"“{name}”" if candidate.kind == "brought" else source_name(candidate)
    return f"{source} ({counted(candidate.k, noun(study))})"


def candidate_label(study: Study, name: str) -> Span:
    """A candidate's title, and its standing."""
    standing = "finalist" if name in study.verdict.finalists else ""
    standing = "recommended" if name == study.verdict.recommended else standing
    standing = "chosen" if study.overrules and name == study.explanation.featured.name else standing
    return join(title_of(study, name), badge(standing) if standing and study.explanation.has_rivals else None)


def objection(study: Study, name: str) -> str:
    """Why a candidate cannot be recommended, as a clause; nothing if it can."""
    return fault_text(study.choice.faults[name]) if name in study.choice.faults else ""


def index_name(key: str, *, short: bool = False) -> str:
    """A dagger marks an index that favours centroid methods."""
    index = INDEXES[key]
    name = _SHORT_NAMES.get(key, index.name) if short else index.name
    return name + ("" if index.across_methods else "†")


def firmness(overlap: float) -> str:
    """Hennig's (2007) reading of a mean overlap between refits."""
    if math.isnan(overlap):
        return "Unknown"
    return grade(overlap, {0.85: "High", 0.75: "Fair", 0.6: "Doubtful"}, "Low")


def middle_half(column: Numbers, code: int) -> Text:
    return span(*(measure(column, value) for value in column.quartiles[code, [0, 2]]))


def sampled(study: Study, rows: int) -> str:
    """ "a sample of 3,000 rows", or nothing if those are all the rows."""
    total = len(study.data.rows)
    return f"a random sample of {rows:,} of the {total:,} rows" if rows < total else ""
