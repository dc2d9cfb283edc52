"""Why this clustering is recommended, and why not one that scores higher."""

import math
from collections import defaultdict
from typing import Any

from clusterreport.catalog.indexes import INDEXES
from clusterreport.catalog.methods import method_name
from clusterreport.exhibits.blocks import Heading, Paragraph, paragraph
from clusterreport.exhibits.formats import fixed
from clusterreport.exhibits.text import code, join, strong
from clusterreport.phrases import listing
from clusterreport.sections.how_many.mixtures import by_bic
from clusterreport.sections.reasons.evidence import evidence_sentences
from clusterreport.sections.wording.candidates import mention, objection, title_of
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.sections.wording.overall_score import is_weighted, overall_of, score_of
from clusterreport.sections.wording.views import where_found
from clusterreport.steering.edits import EditStep
from clusterreport.study_view import StudyView

_CLOSER_BY, _FAIR_MATCH = 0.2, 0.5
_MOST_OBJECTIONS = 2
_MARKED_SHARE = 0.1
_FAULTS = {
    "small": "too small a cluster",
    "dominant": "one cluster with nearly all rows",
    "noise": "too much noise",
    "unstable": "dissolving in refits",
    **dict.fromkeys(("other_k", "segment_count"), "another number of clusters"),
    "forms": "following which questions were asked",
    "restates": "restating one column",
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


def reasons(study: StudyView) -> list[Any]:
    return [Heading("Why this clustering"), _identity(study), _of_the_choice(study) if study.chosen else None]


def _identity(study: StudyView) -> Paragraph:
    best, start = study.featured, study.start
    twins = dict.fromkeys(method_name(fit.method) for fit in study.pool.fits if fit.candidate == best.name)
    twins.pop(best.source, None)
    is_edited = study.steps and isinstance(study.steps[0], EditStep)
    return _lead(
        f"{title_of(study, best.name)}.",
        f"The edits start from {mention(study, start.name)}." if start and is_edited else None,
        f"It is also found by {listing(twins, 3)}." if twins else None,
        where_found(study),
    )


def _of_the_choice(study: StudyView) -> list[Any]:
    if study.overrules:
        return [_against_the_recommendation(study), _closer_match(study)]
    if len(study.contenders) < 2 and study.choice.basis != "bic":
        return [_on_its_own(study)]
    return [
        _lead("Why this one.", _why(study)),
        _higher_scores(study),
        _closer_match(study),
    ]


def _lead(title: str, *sentences: Any) -> Paragraph:
    return paragraph(strong(title, " "), join(sentences, between=" "))


def _against_the_recommendation(study: StudyView) -> Paragraph:
    chosen, best = study.featured.name, study.verdict.recommended
    texts = []
    if study.featured.kind != "derived" and (fault := objection(study, chosen)):
        texts.append(f"It could not be recommended, because {fault}.")
    if best is None:
        return _lead("The analyst’s choice.", texts, "No clustering that was tried can be recommended.")
    scores = f", which scores {score_of(study, best)} against {_scaled(study, chosen)}"
    has_score = not math.isnan(study.choice.overall[chosen])
    texts.append(f"The recommendation is {mention(study, best)}{scores if has_score else ''}.")
    texts.append(f"The two agree at an adjusted Rand index (ARI) of {fixed(study.agreement(best, chosen))}.")
    if trade := trade_off(*study.against(chosen, best)):
        texts.append(f"Beside it, the chosen one is {trade}.")
    return _lead("The analyst’s choice.", texts)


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
    phrases = [f"{side} on {listing(qualities[:2])}" for side, qualities in sides.items() if qualities]
    return ", but ".join(phrases)


def passed_over(study: StudyView) -> list[str]:
    """The contenders that score higher than the recommendation, with the user's own first."""
    higher = [name for name in study.choice.passed_over if name in study.contenders]
    return sorted(higher, key=lambda name: study.candidates[name].kind != "user")


def _higher_scores(study: StudyView) -> Paragraph | None:
    by_objection: dict[str, list[str]] = defaultdict(list)
    for name in passed_over(study):
        # The aim itself says how many segments there may be.
        if study.choice.faults[name].kind != "segment_count" or study.candidates[name].kind == "user":
            by_objection[objection(study, name)].append(name)
    if not by_objection:
        return None
    texts, rest = [], []
    for place, (cause, names) in enumerate(by_objection.items()):
        if place >= _MOST_OBJECTIONS:
            rest += names
        else:
            likewise = f"; likewise {listing(names[1:], 6)}" if len(names) > 1 else ""
            texts.append(f"{mention(study, names[0])} scores higher, but {cause}{likewise}.")
    if rest:
        causes = dict.fromkeys(_FAULTS.get(study.choice.faults[name].kind, "another limit") for name in rest)
        texts.append(f"Also out, for {listing(causes, last='or')}: {listing(rest, 6)}.")
    return paragraph(strong("Passed over. "), " ".join(texts))


def _on_its_own(study: StudyView) -> Paragraph:
    """With no rival, it is set against the evidence or random clusterings."""
    name = study.featured.name
    texts = [f"It scores {_scaled(study, name)}."]
    if is_weighted(study):
        sides = trade_off(*study.against_typical(name)) or "neither better nor worse"
        texts.append(f"Against random clusterings of the same rows, it is {sides}.")
    elif study.choice.basis == "expected_ari":
        texts = [*evidence_sentences(study), f"Its ranking score is {_scaled(study, name)}."]
    else:
        texts = [_breadth(study)]
    flags = [code("--methods"), [" or ", code("--k")] if study.pool.fits else None]
    return _lead("How good it is.", texts, join("To give it rivals, use ", flags, "."))


def _scaled(study: StudyView, name: str) -> str:
    return f"{score_of(study, name)} ({overall_of(study).scale})"


def _why(study: StudyView) -> list[str]:
    choice, eligible = study.choice, len(study.choice.eligible)
    if choice.basis == "bic":
        return by_bic(study)
    if choice.basis == "expected_ari":
        rank = f", the highest of {eligible:,} eligible clusterings" if eligible > 1 else ""
        return [
            *evidence_sentences(study),
            f"Its ranking score is {score_of(study, study.featured.name)}{rank}.",
        ]
    wanted = f"for the aim “{choice.aim.key}”: {choice.aim.purpose}"
    if choice.aim.key == "custom":
        wanted = "by your own weights"
    elif choice.basis == "slices":
        wanted = f"for compact {noun(study)}s, as few as will do"
    rank = f"Of {eligible:,} eligible clusterings, it scores highest {wanted}."
    if eligible == 1:
        rank = f"It is the only eligible clustering. It was scored {wanted}."
    return [rank, _breadth(study) if choice.basis == "segments" else ""]


def _breadth(study: StudyView) -> str:
    """How widely the segments differ."""
    shares = study.evidence.explained.loc[study.featured.name]
    if study.pool.space.uses_mds or len(shares) < 2:
        return ""
    return (
        f"The {noun(study)}s account for a tenth or more of the variance in "
        f"{(shares >= _MARKED_SHARE).sum():,} of the {len(shares):,} columns."
    )


def _closer_match(study: StudyView) -> Paragraph | None:
    """The known classes may be in the data although the recommendation is not them."""
    if not study.data.truths:
        return None
    matches = study.scores.loc[study.choice.eligible, "ari"].dropna()
    own = matches.get(study.featured.name, 1)
    if not matches.max() >= max(own + _CLOSER_BY, _FAIR_MATCH):
        return None
    return paragraph(
        strong("Known classes. "),
        f"{mention(study, matches.idxmax())} matches {study.data.label(next(iter(study.data.truths)))} "
        "better (agreement "
        f"{fixed(matches.max())}), but the classes play no part in the choice.",
    )
