"""The verdict on the clusters that are shown, in plain words."""

from clusterreport.phrases import counted, listing
from clusterreport.sections.wording.cluster_names import clusters_named, noun, stability_grade
from clusterreport.sections.wording.sentences import capitalised
from clusterreport.study_view import StudyView

_FINDINGS = {
    "clear": "The data has clear groups.",
    "weak": "The data shows only weak signs of groups.",
    "none": "The data shows no natural groups.",
}
_MOST_BORDERS_NAMED = 2


def finding(study: StudyView) -> str:
    structure = study.structure
    if structure.continuum:
        return "The data is a continuum, with no natural groups."
    if structure.chance_borders:
        touching = {code for pair in structure.chance_borders for code in pair}
        which = "these" if len(touching) == study.featured.k else "some of these"
        return f"The data has groups, but {which} {noun(study)}s shade into each other."
    if structure.level == "none" and not structure.tests:
        return "The data is too small to show natural groups."
    return _FINDINGS[structure.level]


def reason(study: StudyView) -> str:
    return f"{study.structure.reason} {chance_borders(study)}".rstrip()


def chance_borders(study: StudyView) -> str:
    """Why the verdict is not clear though the data's is; empty if there is no such difference."""
    pairs = study.structure.chance_borders
    if not pairs:
        return ""
    if len(pairs) > _MOST_BORDERS_NAMED:
        among = clusters_named(study, sorted({code for pair in pairs for code in pair}))
        return f"But chance could have drawn {counted(len(pairs), 'border')}, among {among}."
    between = listing(f"between {clusters_named(study, pair)}" for pair in pairs)
    return f"But chance could have drawn the border{'s' if len(pairs) > 1 else ''} {between}."


def cluster_stability(study: StudyView, code: int, overlap: float) -> str:
    """A remainder comes back whenever the others do, so its overlap earns no grade."""
    return "Remainder" if study.clusters.is_remainder[code] else stability_grade(overlap)


def hidden_split(study: StudyView) -> str:
    codes = study.evidence.with_split_inside(study.featured.name)
    if not codes:
        return f"No clear split was found inside a {noun(study)}."
    has = "has" if len(codes) == 1 else "each have"
    which = capitalised(clusters_named(study, codes))
    return f"{which} {has} a clear split inside, which a finer clustering would follow."
