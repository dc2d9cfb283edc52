"""What clusters, candidates and indexes are called, in the same way throughout the report."""

import math
import re
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from clusterreport.catalog.indexes import INDEXES
from clusterreport.catalog.methods import METHODS
from clusterreport.explain.profiles import Numbers, Trait
from clusterreport.figures.palette import colour, glyph
from clusterreport.methods.pool import Candidate
from clusterreport.sections.blocks import join, muted, tag
from clusterreport.sections.words import count, number
from clusterreport.study import Study

_ADJECTIVES = {"high": "high", "low": "low", "middle": "mid-range", "extreme": "extreme"}
_MOST_IN_A_LEGEND = 20


def noun(study: Study) -> str:
    """Without structure, the parts of a clustering are only slices."""
    return "slice" if study.verdict.structure == "none" else "cluster"


def mark(style: int) -> Markup:
    return tag("span", glyph(style), cls="mark", style=f"color:{colour(style)}")


def cluster_label(study: Study, code: int) -> Markup:
    """A featured cluster's marker and number, or the name that the user gave it."""
    return join(mark(code), "\u00a0", study.explanation.featured.cluster_names[code])


def legend(names: Sequence[str], styles: Iterable[int]) -> Markup | None:
    entries = (tag("span", mark(style), "\u00a0", name) for name, style in zip(names, styles, strict=True))
    return tag("div", entries, cls="legend") if len(names) <= _MOST_IN_A_LEGEND else None


def cluster_legend(study: Study) -> Markup | None:
    featured = study.explanation.featured
    return legend(featured.cluster_names, range(featured.k))


def short_name(study: Study, code: int) -> str:
    """Such as "High flipper_length_mm, island = Biscoe"."""
    traits = study.explanation.naming_traits[code]
    if not traits:
        return "No column stands out" if study.explanation.profiles.features else ""
    name = ", ".join(map(_trait_name, traits))
    return name if name.startswith(traits[0].column + " =") else name[0].upper() + name[1:]


def _trait_name(trait: Trait) -> str:
    if trait.kind != "level":
        return f"{_ADJECTIVES[trait.kind]} {trait.column}"
    often = "" if trait.value >= 0.9 else "mostly " if trait.value > 0.5 else "often "
    return f"{often}{trait.column} = {trait.level}"


def measure(column: Numbers, value: float, digits: int | None = None) -> str:
    """A value of one of the data's columns."""
    text = number(value, digits) if digits else number(round(float(value), column.decimals), column.digits)
    return text.replace(",", "") if column.could_be_years else text


def method_name(method: str) -> str:
    return METHODS[method].name if method in METHODS else method


def source_name(candidate: Candidate) -> str:
    """The method, or the column that a clustering was brought in."""
    return candidate.name if candidate.kind in ("brought", "truth") else method_name(candidate.method)


def title_of(study: Study, name: str) -> str:
    return re.sub(r"(?<=\d )cluster(?=s?( \(\w+\))?$)", noun(study), study.pool.candidates[name].title)


def mention(study: Study, name: str) -> str:
    """A candidate inside a sentence: "Ward (3 clusters)"."""
    candidate = study.pool.candidates[name]
    return f"{source_name(candidate)} ({count(candidate.k, noun(study))})"


def candidate_label(study: Study, name: str) -> Markup:
    """A candidate's title, and its standing."""
    standing = "finalist" if name in study.verdict.finalists else ""
    standing = "recommended" if name == study.verdict.recommended else standing
    return join(title_of(study, name), [" ", muted(f"·\u00a0{standing}")] if standing else None)


def index_name(key: str, *, short: bool = False) -> str:
    """A dagger marks an index that favours centroid methods."""
    index = INDEXES[key]
    name = index.name
    if short:
        is_acronym = len(key) <= 4 and index.family != "profile" and key != name.lower()
        name = key.upper() if is_acronym else re.sub(r"(\w{4}[^aeiou\W]?)\w{3,}", r"\1.", name)
    return name + ("" if index.across_methods else "†")


def firmness(overlap: float) -> str:
    """Hennig's (2007) reading of a mean overlap between refits."""
    if math.isnan(overlap):
        return "Unknown"
    return (
        "High" if overlap >= 0.85 else "Fair" if overlap >= 0.75 else "Doubtful" if overlap >= 0.6 else "Low"
    )


def sampled(study: Study, rows: int) -> str:
    """ "a sample of 3,000 rows", or nothing if those are all the rows."""
    total = len(study.data.rows)
    return f"a random sample of {rows:,} of the {total:,} rows" if rows < total else ""
