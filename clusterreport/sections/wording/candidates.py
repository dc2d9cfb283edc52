"""What candidates and indexes are called, and how they stand."""

import re

from clusterreport.catalog.indexes import INDEXES
from clusterreport.exhibits.text import Span, badge, join
from clusterreport.phrases import counted
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.study_view import StudyView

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


def title_of(study: StudyView, name: str) -> str:
    return re.sub(r"(?<=\d )cluster(?=s?( \([^()]+\))?$)", noun(study), study.candidates[name].title)


def mention(study: StudyView, name: str) -> str:
    """A candidate inside a sentence: "Ward (3 clusters)"."""
    candidate = study.candidates[name]
    source = f"“{name}”" if candidate.kind == "user" else candidate.source
    view = candidate.view
    columns = {"prepared": "", "selected": ", on selected columns"}.get(view.key, f", on {view.title}")
    return f"{source} ({counted(candidate.k, noun(study))}{columns})"


def standing_of(study: StudyView, name: str) -> str:
    """ "chosen", "recommended", "finalist" or nothing."""
    if study.overrules and name == study.featured.name:
        return "chosen"
    if name == study.verdict.recommended:
        return "recommended"
    return "finalist" if name in study.verdict.finalists else ""


def candidate_label(study: StudyView, name: str) -> Span:
    """A candidate's title, and its standing."""
    standing = standing_of(study, name)
    return join(title_of(study, name), badge(standing) if standing and study.has_rivals else None)


def objection(study: StudyView, name: str) -> str:
    """Why a candidate cannot be recommended, as a clause; nothing if it can."""
    return study.choice.faults[name].reason if name in study.choice.faults else ""


def ineligibility(study: StudyView, name: str) -> str:
    """The objection as a remark in a table; nothing if there is none."""
    if study.candidates[name].kind == "derived":
        return "Made by the analyst"
    return f"Not eligible: {fault}" if (fault := objection(study, name)) else ""


def index_name(key: str, *, short: bool = False) -> str:
    """A dagger marks an index that favours centroid methods."""
    index = INDEXES[key]
    name = _SHORT_NAMES.get(key, index.name) if short else index.name
    return name + ("" if index.across_methods else "†")
