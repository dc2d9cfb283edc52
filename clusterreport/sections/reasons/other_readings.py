"""The other finalists as readings of the same rows: coarser, finer, or cut another way."""

from typing import Any

from clusterreport.exhibits.blocks import Heading, footnote
from clusterreport.exhibits.formats import as_score, percent
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.methods.pool import Candidate
from clusterreport.phrases import listing
from clusterreport.profiling.overlap import composition, refinement
from clusterreport.sections.reasons.why import trade_off
from clusterreport.sections.wording.candidates import candidate_label
from clusterreport.sections.wording.cluster_names import clusters_named, noun, stacked_bar
from clusterreport.sections.wording.overall_score import overall_of, score_of
from clusterreport.sections.wording.sentences import capitalised, sentence
from clusterreport.sections.wording.values import quoted
from clusterreport.sections.wording.views import views_note
from clusterreport.study_view import StudyView
from clusterreport.values.labeling import NOISE

_ROUGHLY = 0.8  # the share of each cluster that a finer clustering must keep from the others
_MOST_CHANGES_NAMED, _MOST_MERGED_NAMED = 2, 5
_GAP, _ALL_GAPS = 0.02, 0.2  # of a bar's length
_THINNEST = 0.004


def readings(study: StudyView) -> list[Any]:
    what = noun(study)
    featured, *rivals = study.shown
    if not (rivals and study.chosen):
        return []
    rows: list[list[Any]] = [
        [
            candidate_label(study, each.name),
            Cell(_relation(study, each), _remark(study, each))
            if each is not featured
            else "Described in this report",
            Cell(stack=_bar(featured, each)),
            as_score(study.agreement(each.name, featured.name)),
            score_of(study, each.name),
        ]
        for each in study.shown
    ]
    header = [Cell("Clustering", width=34), Cell("Reading", fit="wide"), Cell("How they nest", width=16)]
    return [
        Heading("Other readings", 3),
        table([*header, "Agreement", overall_of(study).label], rows, density="compact"),
        footnote(
            "The others rank lower, but may suit another level of detail."
            if study.choice.basis == "expected_ari" and not study.overrules
            else None,
            f"Each block of a bar is a {what}, in the colours of the described {what}s that its rows are in.",
            views_note(study, [each.name for each in study.shown]),
            "labels.csv has every reading.",
        ),
    ]


def _relation(study: StudyView, rival: Candidate) -> str:
    featured, what = study.featured, noun(study)
    for degree, limits in (("", {}), ("roughly ", {"least": _ROUGHLY})):
        if parts := refinement(featured.labels, rival.labels, **limits):
            cuts = [f"{clusters_named(study, [home])} into {len(own)}" for home, own in parts.items()]
            many = f"every {what}" if len(cuts) == featured.k else f"{len(cuts)} of the {what}s"
            change = listing(cuts) if len(cuts) <= _MOST_CHANGES_NAMED else many
            return f"Finer: {degree}splits {change}"
        if wholes := refinement(rival.labels, featured.labels, **limits):
            change = ", and ".join(clusters_named(study, own) for own in wholes.values())
            sizes = [len(own) for own in wholes.values()]
            if len(sizes) > _MOST_CHANGES_NAMED or max(sizes) > _MOST_MERGED_NAMED:
                change = f"{sum(sizes)} {what}s into {len(sizes) if len(sizes) > 1 else 'one'}"
            return f"Coarser: {degree}merges {change}"
    borders = "other borders"
    if rival.k != featured.k:
        borders = f"{'more' if rival.k > featured.k else 'fewer'} {what}s, with other borders"
    return capitalised(borders)


def _remark(study: StudyView, rival: Candidate) -> str:
    """What a finer reading adds if it holds up, or else what it gains and loses on the weighted indexes."""
    finer = study.finer if study.verdict.structure != "none" else None
    if finer and finer.name == rival.name:
        overlap = "full" if finer.overlap == 1 else f"at least {percent(min(finer.overlap, 0.99))}"
        whose = "They" if len(finer.parts) == 1 else f"Those of {clusters_named(study, [min(finer.parts)])}"
        columns = listing(quoted(study, column) for column in finer.columns)
        differences = f" {whose} differ most in {columns}." if columns else ""
        return f"The parts come back in refits ({overlap} overlap).{differences}"
    if trade := trade_off(*study.against(rival.name, study.featured.name)):
        return sentence(trade)
    noise = (rival.labels == NOISE).mean()
    return f"It calls {percent(noise)} of the rows noise." if noise else ""


def _bar(featured: Candidate, candidate: Candidate) -> tuple[Bar, ...]:
    shares = composition(featured.labels, candidate.labels)
    gap = min(_GAP, _ALL_GAPS / len(shares))
    room = 1 - gap * (len(shares) - 1)
    bars = []
    for cluster in shares:
        shown = [code for code, share in enumerate(cluster) if share >= min(_THINNEST, cluster.max())]
        bars += [
            Bar(gap, "transparent"),
            *(stacked_bar(featured, code, room * cluster[code]) for code in shown),
        ]
    return tuple(bars[1:])
