"""Why page one recommends this clustering, and which others deserve a look."""

from typing import Any

from markupsafe import Markup

from clusterreport.catalog.indexes import INDEXES
from clusterreport.sections.blocks import code, paragraph, strong
from clusterreport.sections.guard import guarded
from clusterreport.sections.naming import clusters_named, mention
from clusterreport.sections.words import fixed, listing, percent
from clusterreport.study import Study

_CLOSER_BY, _FAIR_MATCH = 0.2, 0.5
_PLAIN = {
    **dict.fromkeys(("within_distance", "diameter", "centroid_fit", "medoid_fit"), "tightness"),
    **dict.fromkeys(("separation", "min_separation", "centroid_separation"), "separation"),
    **dict.fromkeys(("gap", "widest_gap"), "continuity"),
    "gamma": "keeping similar rows together",
    "parsimony": "simplicity",
    "density": "clean borders",
    "normality": "bell-like shape",
}


def reasons(study: Study) -> list[Any]:
    why = paragraph(strong("Why this one. "), _why(study))
    return [why, _runner_up(study), _finer(study), _closer_match(study)]


def _why(study: Study) -> str:
    ranking = study.ranking
    aim, eligible = ranking.aim, len(ranking.eligible)
    wanted = "by your own weights" if aim.key == "custom" else f"for the aim “{aim.key}”: {aim.purpose}"
    if eligible == 1:
        text = f"It is the only eligible clustering. It was scored {wanted}."
    else:
        text = f"Of {eligible:,} eligible clusterings, it scores highest {wanted}."
    if passed_over := study.explanation.passed_over:
        name = passed_over[0]
        text += f" One that scores higher, {mention(study, name)}, is out because {ranking.ineligible[name]}."
    return text


def _runner_up(study: Study) -> Markup | None:
    if len(study.verdict.finalists) < 2:
        return None
    best, second = study.verdict.finalists[:2]

    def aspects(name: str, over: str) -> str:
        keys = study.explanation.advantages(name, over)
        return listing([*dict.fromkeys(_PLAIN.get(key, INDEXES[key].name.lower()) for key in keys)][:2])

    own, leading = (fixed(study.scores.at[name, "overall"], 3) for name in (second, best))
    scale = "out of\u00a01" if study.ranking.aim.scale == "raw" else "0\u00a0is typical"
    text = (
        f"The best clustering that really differs is {mention(study, second)}. It scores {own} against "
        f"{leading} ({scale})"
    )
    gains, losses = aspects(second, best), aspects(best, second)
    trade = f": {f'better on {gains}, but ' if gains else ''}worse on {losses}." if losses else "."
    return paragraph(strong("Runner-up. "), text, trade)


@guarded("the search for finer clusters")
def _finer(study: Study) -> Markup | None:
    finer = study.explanation.finer() if study.verdict.structure != "none" else None
    if finer is None:
        return None
    cuts = [f"{clusters_named(study, [home])} into {len(parts)}" for home, parts in finer.parts.items()]
    whose = "The parts" if len(cuts) == 1 else f"The parts of {clusters_named(study, [min(finer.parts)])}"
    return paragraph(
        strong("For more detail. "),
        f"The finalist {mention(study, finer.name)} keeps these borders and splits {listing(cuts, 3)}, "
        f"stably (at least {percent(finer.overlap)} overlap).",
        f" {whose} differ most in {listing(finer.columns)}." * bool(finer.columns),
        " It is the column ",
        code(finer.name),
        " of labels.csv.",
    )


def _closer_match(study: Study) -> Markup | None:
    """The known classes may be in the data although the recommendation is not them."""
    if not study.data.truths:
        return None
    matches = study.scores.loc[study.ranking.eligible, "ari"].dropna()
    own = matches.get(study.explanation.featured.name, 1)
    if not matches.max() >= max(own + _CLOSER_BY, _FAIR_MATCH):
        return None
    return paragraph(
        strong("Known classes. "),
        f"The choice was made without {next(iter(study.data.truths))}. The eligible clustering closest to it "
        f"is {mention(study, matches.idxmax())}, with an agreement of {fixed(matches.max())}.",
    )
