"""Why page one recommends this clustering, and which others deserve a look."""

from collections import defaultdict
from typing import Any

from clusterreport.catalog.indexes import INDEXES
from clusterreport.exhibits.blocks import Paragraph, paragraph
from clusterreport.exhibits.formats import fixed, percent
from clusterreport.exhibits.guard import guarded
from clusterreport.exhibits.text import code, strong
from clusterreport.sections.naming import clusters_named, mention, objection
from clusterreport.sections.words import listing
from clusterreport.study import Study

_CLOSER_BY, _FAIR_MATCH = 0.2, 0.5
_MOST_OBJECTIONS = 2
_FAULTS = {
    "small": "a tiny cluster",
    "dominant": "one cluster with nearly all rows",
    "noise": "too much noise",
    "unstable": "dissolving in refits",
    "other_k": "another number of clusters",
}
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
    if len(study.explanation.contenders) < 2 and not study.overrules:
        return [_on_its_own(study)]
    if study.overrules:
        return [_against_the_recommendation(study), _finer(study), _closer_match(study)]
    why = paragraph(strong("Why this one. "), _why(study))
    return [why, _higher_scores(study), _runner_up(study), _finer(study), _closer_match(study)]


def _against_the_recommendation(study: Study) -> Paragraph:
    chosen, best = study.explanation.featured.name, study.verdict.recommended
    text = f"{mention(study, chosen)} was chosen by the analyst."
    if fault := objection(study, chosen):
        text += f" It could not be recommended, because {fault}."
    if best is None:
        return paragraph(strong("Why this one. "), text, " Nor could any other clustering that was tried.")
    return paragraph(
        strong("Why this one. "),
        f"{text} The recommendation is {mention(study, best)}, which scores {_score(study, best)} against "
        f"{_score(study, chosen)} ({_scale(study)}). Beside it, the chosen one is "
        f"{trade_off(*study.explanation.against(chosen, best)) or 'much the same on every measure'}.",
    )


def trade_off(better: list[str], worse: list[str]) -> str:
    """Indexes as qualities in plain words. A quality that they put on both sides is left out."""
    gains, losses = (
        [*dict.fromkeys(_PLAIN.get(key, INDEXES[key].name.lower()) for key in keys)]
        for keys in (better, worse)
    )
    sides = {
        "better": [quality for quality in gains if quality not in losses],
        "worse": [quality for quality in losses if quality not in gains],
    }
    return ", but ".join(
        f"{side} on {listing(qualities[:2])}" for side, qualities in sides.items() if qualities
    )


def passed_over(study: Study) -> list[str]:
    """The contenders that score higher than the recommendation, with the user's own first."""
    higher = [name for name in study.choice.passed_over if name in study.explanation.contenders]
    return sorted(higher, key=lambda name: study.pool.candidates[name].kind != "brought")


def _higher_scores(study: Study) -> Paragraph | None:
    by_objection: dict[str, list[str]] = defaultdict(list)
    for name in passed_over(study):
        by_objection[objection(study, name)].append(name)
    if not by_objection:
        return None
    texts, rest = [], []
    for place, (cause, names) in enumerate(by_objection.items()):
        if place >= _MOST_OBJECTIONS:
            rest += names
        elif len(names) == 1:
            texts.append(f"{mention(study, names[0])} scores higher, but {cause}.")
        else:
            others = listing(names[1:], 6)
            texts.append(f"{mention(study, names[0])} scores higher, but {cause}; likewise {others}.")
    if rest:
        causes = dict.fromkeys(_FAULTS.get(study.choice.faults[name].kind, "another limit") for name in rest)
        texts.append(f"Also out, for {listing(causes, last='or')}: {listing(rest, 6)}.")
    return paragraph(strong("Passed over. "), " ".join(texts))


def _on_its_own(study: Study) -> Paragraph:
    """With no rival, random clusterings are the yardstick."""
    name = study.explanation.featured.name
    sides = trade_off(*study.explanation.against_typical(name))
    return paragraph(
        strong("How good it is. "),
        f"It scores {_score(study, name)} ({_scale(study)}). Against random clusterings of the same rows, "
        f"it is {sides or 'neither better nor worse'}. To give it rivals, use ",
        code("--methods"),
        [" or ", code("--k")] if study.pool.fits else None,
        ".",
    )


def _score(study: Study, name: str) -> str:
    return fixed(study.scores.at[name, "overall"], 3)


def _scale(study: Study) -> str:
    if study.choice.basis == "bic":
        return "gain in BIC"
    is_share = study.choice.aim.scale == "raw" or study.choice.basis in ("likeness", "segments")
    return "out of\u00a01" if is_share else "0\u00a0is typical"


def _why(study: Study) -> str:
    aim, eligible = study.choice.aim, len(study.choice.eligible)
    wanted = "by your own weights" if aim.key == "custom" else f"for the aim “{aim.key}”: {aim.purpose}"
    if eligible == 1:
        return f"It is the only eligible clustering. It was scored {wanted}."
    return f"Of {eligible:,} eligible clusterings, it scores highest {wanted}."


def _runner_up(study: Study) -> Paragraph | None:
    if len(study.verdict.finalists) < 2:
        return None
    best, second = study.verdict.finalists[:2]

    text = (
        f"The best clustering that really differs is {mention(study, second)}. It scores "
        f"{_score(study, second)} against {_score(study, best)} ({_scale(study)})"
    )
    trade = trade_off(*study.explanation.against(second, best))
    return paragraph(strong("Runner-up. "), text, f": {trade}." if trade else ".")


@guarded("the search for finer clusters")
def _finer(study: Study) -> Paragraph | None:
    finer = study.explanation.finer() if study.verdict.structure != "none" else None
    if finer is None:
        return None
    cuts = [f"{clusters_named(study, [home])} into {len(parts)}" for home, parts in finer.parts.items()]
    overlap = "full" if finer.overlap == 1 else f"at least {percent(min(finer.overlap, 0.99))}"
    whose = "They" if len(cuts) == 1 else f"Those of {clusters_named(study, [min(finer.parts)])}"
    return paragraph(
        strong("For more detail. "),
        f"{mention(study, finer.name)}, also in labels.csv, keeps these borders and splits {listing(cuts, 3)}"
        f". The parts come back in refits ({overlap} overlap), but may touch.",
        f" {whose} differ most in {listing(finer.columns)}." if finer.columns else None,
    )


def _closer_match(study: Study) -> Paragraph | None:
    """The known classes may be in the data although the recommendation is not them."""
    if not study.data.truths:
        return None
    matches = study.scores.loc[study.choice.eligible, "ari"].dropna()
    own = matches.get(study.explanation.featured.name, 1)
    if not matches.max() >= max(own + _CLOSER_BY, _FAIR_MATCH):
        return None
    return paragraph(
        strong("Known classes. "),
        f"{mention(study, matches.idxmax())} matches {next(iter(study.data.truths))} better (agreement "
        f"{fixed(matches.max())}), but the classes play no part in the choice.",
    )
