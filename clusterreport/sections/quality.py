"""How good the candidates are: radar charts, the leaderboard, other aims, and other weights."""

import math
from typing import Any

from clusterreport.catalog.aims import AIMS
from clusterreport.catalog.indexes import INDEXES
from clusterreport.exhibits.blocks import Chart, Heading, footnote, hint, panel, panels, paragraph
from clusterreport.exhibits.formats import BLANK, Format, Number, as_count, as_score, as_share, fixed, percent
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.exhibits.text import Text, code, join, muted, strong
from clusterreport.plotting import contents
from clusterreport.plotting.canvas import HALF, THIRD
from clusterreport.plotting.palette import HIGH_SHADE, LOW_SHADE
from clusterreport.plotting.radar import radar
from clusterreport.sections.reasons.why import passed_over
from clusterreport.sections.wording.candidates import (
    candidate_label,
    index_name,
    ineligibility,
    mention,
    title_of,
)
from clusterreport.sections.wording.cluster_names import sampled
from clusterreport.sections.wording.index_tables import score_notes, score_rows
from clusterreport.sections.wording.overall_score import is_weighted, overall_of, score_note, score_of
from clusterreport.sections.wording.sentences import capitalised
from clusterreport.sections.wording.views import views_note
from clusterreport.selection.policy import WEIGHT_FACTOR
from clusterreport.selection.wording import rule_text
from clusterreport.study_view import StudyView

_LEADERS = 10
_MOST_USER_LABELS = 16
_NOTABLE_WINS = 0.05
_FARTHEST_FACTOR = 10
_EVIDENCE_NOTE = (
    "Methods counts the kinds of method that find nearly this clustering. Apart is the distance of the "
    "closest two clusters in standard deviations, and Valley how far the rows thin out at the weakest border."
)
_FINALISTS = {
    "weights": "the best two and the winners under other aims",
    "expected_ari": "the best and the likeliest alternatives to it",
}
_BY_K = "the best at different numbers of clusters"


def quality_section(study: StudyView) -> Section:
    """Why the recommendation wins, and what would change that."""
    return Section(
        Heading("Quality profiles"),
        paragraph(rule_text(study.evidence, study.choice)),
        of=study,
        leaderboard=_leaderboard,
        radars=_radars,
        winners=_winners,
        weights=_sensitivity,
    )


def _leaders(study: StudyView) -> list[str]:
    """The best that have a score, and all that the reasons may speak of, in the order of the ranking."""
    candidates, overall = study.candidates, study.choice.overall
    scored = [name for name in study.contenders if not math.isnan(overall[name])]
    wanted = {study.featured.name, *scored[:_LEADERS], *study.verdict.finalists}
    wanted.update(passed_over(study)[:3])
    for kind, most in (("user", _MOST_USER_LABELS), ("truth", 3), ("supervised", 1)):
        wanted.update([name for name in overall.index if candidates[name].kind == kind][:most])
    return [name for name in overall.index if name in wanted]


def _evidence(study: StudyView, names: list[str]) -> dict[str, list[Number]]:
    """Columns for what the ranking score rests on."""
    if study.choice.basis != "expected_ari" or study.evidence.expected_ari is None:
        return {}
    facts = study.evidence.expected_ari.facts.loc[names]
    return {
        "Methods": [as_count(count) for count in facts["agreeing"]],
        "Apart": [as_score(distance, 1) for distance in facts["apart"]],
        "Valley": [as_share(depth) for depth in facts["depth"]],
    }


def _leaderboard(study: StudyView) -> list[Any]:
    names, overall, weights = _leaders(study), study.choice.overall, study.choice.weights
    evidence = _evidence(study, names)
    keys = contents.aspects(study, 5 if evidence else 8)
    low, high = overall[study.choice.eligible or names].min(), overall[names].max()
    lengths = (overall.fillna(low) - low) / (high - low) if high > low else overall.notna().astype(float)
    rows: list[list[Any]] = []
    indexes = score_rows(study, names, keys, shade=True)
    for name, *facts, cells in zip(names, *evidence.values(), indexes, strict=True):
        fault = ineligibility(study, name)
        label = candidate_label(study, name)
        title = Cell(strong(label) if name in study.verdict.finalists else label, fault)
        score = Cell(score_of(study, name), bar=Bar(lengths[name], "#a3abb5" if fault else ""))
        rows.append([title, score, *facts, *cells])
    header = [
        Cell("Clustering", fit="wide"),
        Cell(overall_of(study).label, "Weights:" if is_weighted(study) else ""),
        *(Cell(label, fit="tight") for label in evidence),
    ]
    for key in keys:
        weight = as_share(weights.get(key, math.nan)) if is_weighted(study) else ""
        header.append(Cell(index_name(key, short=len(keys) > 9), weight, fit="tight"))
    groups = ["", "", *["Evidence"] * len(evidence), *(INDEXES[key].aim for key in keys)]
    calibrated = sampled(study, study.evidence.calibration.rows)
    return [
        Heading("Leaderboard", 3),
        hint(
            "Higher is better, and each index runs from 0 to 1.",
            f"{HIGH_SHADE.capitalize()} beats a typical clustering of these rows; {LOW_SHADE} trails it.",
            None if is_weighted(study) else "The indexes describe the clusterings, and do not rank them.",
        ),
        table(header, rows, groups=groups, density="compact"),
        score_notes(
            keys,
            f"{score_note(study)} Its bar starts at the lowest eligible score.",
            _EVIDENCE_NOTE if evidence else None,
            views_note(study, names),
            f"Calibration, which gives the colours, uses {calibrated}." if calibrated else None,
            f"Finalists are {_FINALISTS.get(study.choice.basis, _BY_K)}, without near-copies."
            if len(study.verdict.finalists) > 2
            else None,
            f"scores.csv has {len(overall) - len(names):,} more." if len(overall) > len(names) else None,
            "The appendix defines each index.",
        ),
    ]


def _radars(study: StudyView) -> list[Any]:
    shown = [candidate.name for candidate in study.shown]
    z = contents.radar_values(study, shown)
    if z.shape[1] < contents.FEWEST_SPOKES:
        return []
    spokes = [index_name(key) for key in z]
    reach = contents.radar_reach(z)
    # One row of charts never breaks across pages. If it is full, the described one is in each as the outline.
    per_row, width = (3, THIRD) if len(shown) > 2 else (2, HALF)
    figures = []
    for name, scores in z.tail(per_row).iterrows():
        reference = None if name == shown[0] else z.iloc[0].to_numpy()
        alt = (
            f"Radar chart of {title_of(study, name)}: strongest on {index_name(scores.idxmax())}, "
            f"weakest on {index_name(scores.idxmin())}."
        )
        figure = radar(spokes, scores.to_numpy(), reference, reach, width)
        figures.append(panel(title_of(study, name), Chart(figure, alt)))
    calibration = study.evidence.calibration
    return [
        Heading("Strengths and weaknesses", 3),
        hint(
            "Further out is better. The grey core is a typical clustering.",
            join("The dashed outline is ", candidate_label(study, shown[0]), ".") if len(shown) > 1 else None,
        ),
        panels(figures, per_row),
        footnote(
            "Each index is calibrated: it is shown in standard deviations from the mean of the candidates "
            f"and {calibration.draws:,} random clusterings of {calibration.rows:,} rows. The rim is at "
            f"+{reach:g} and the centre at −{reach:g}."
        ),
    ]


def _winners(study: StudyView) -> list[Any]:
    ranking, best = study.ranking, study.verdict.recommended
    if best is None or len(study.evidence.eligible) < 2:
        return []
    rows: list[list[Any]] = []
    for key, winner in ranking.winners.items():
        aim = AIMS.get(key, study.choice.aim)
        name = strong(key) if key == study.choice.aim.key else key
        agreement = as_score(study.agreement(winner, best))
        is_sliced = aim.follows == "expected_ari" and study.verdict.structure == "none"
        purpose = "compact slices, since there are no groups to match" if is_sliced else aim.purpose
        rows.append([name, capitalised(purpose), title_of(study, winner), agreement])
    return [
        Heading("The winner under each aim", 3),
        hint(
            "No clustering is best for every purpose.",
            join("If another aim is closer to yours, run again with ", code("--aim"), "."),
        ),
        table(["Aim", "Looks for", "Winner", "Agreement"], rows, density="compact"),
        footnote(
            "Agreement is the adjusted Rand index with the recommendation: 1 is identical, 0 is unrelated.",
            "A run with another aim also refits its winner, and may pass it over if it dissolves.",
            views_note(study, list(ranking.winners.values()), beyond=_leaders(study)),
        ),
    ]


def _sensitivity(study: StudyView) -> list[Any]:
    ranking, best = study.ranking, study.verdict.recommended
    can_change = len(study.choice.eligible) > 1 and len(study.choice.weights) > 1
    if best is None or not can_change or ranking.sensitivity is None:
        return []
    wins = ranking.sensitivity.wins
    text = (
        f"When every weight is changed at random by up to a factor of {WEIGHT_FACTOR:g}, the recommendation "
        f"stays first in {percent(wins.get(best, 0))} of trials."
    )
    rival = next((name for name in wins if name != best), None)
    if rival and wins[rival] >= _NOTABLE_WINS:
        text += (
            f" Of the others, {mention(study, rival)} wins most often ({percent(wins[rival])}); its "
            f"agreement with the recommendation is {fixed(study.agreement(rival, best))}."
        )

    def past(factor: float, winner: str) -> Text:
        if not 1 / _FARTHEST_FACTOR <= factor <= _FARTHEST_FACTOR:
            return muted(BLANK)
        times = Number(factor, Format(digits=2 if abs(factor - 1) > 0.1 else 3))
        return join("×\u00a0", times, muted(f": {title_of(study, winner)}"))

    limits = ranking.sensitivity.limits
    near = limits[(limits["low"] >= 1 / _FARTHEST_FACTOR) | (limits["high"] <= _FARTHEST_FACTOR)]
    weights = study.choice.weights
    rows: list[list[Text]] = [
        [index_name(key), as_share(weights[key]), past(row.low, row.below), past(row.high, row.above)]
        for key, row in near.iterrows()
    ]
    reading = "The table shows how far one weight alone can move, and which clustering then wins."
    firm = f"change of one weight by up to a factor of {_FARTHEST_FACTOR} gives another winner."
    return [
        Heading("How much the weights matter", 3),
        paragraph(text, " ", reading if rows else f"No {firm}"),
        table(["Index", "Weight", "If lowered past", "If raised past"], rows, density="compact"),
        footnote(f"No other {firm}" if rows else None),
    ]
