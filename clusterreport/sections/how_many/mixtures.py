"""The Gaussian mixtures' own criteria, for those who choose by BIC."""

from typing import Any

import pandas as pd

from clusterreport.exhibits.blocks import Chart, Heading, footnote, hint, panel, panels
from clusterreport.exhibits.formats import as_score, fixed
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import muted
from clusterreport.methods.mixture import FORMS
from clusterreport.phrases import counted
from clusterreport.plotting.canvas import HALF
from clusterreport.plotting.over_k import LINES, curves
from clusterreport.sections.wording.candidates import ineligibility
from clusterreport.sections.wording.cluster_names import sampled
from clusterreport.sections.wording.sentences import capitalised
from clusterreport.study_view import StudyView

_CRITERIA = ("bic", "icl")


def _by_components(study: StudyView) -> pd.DataFrame:
    """The best mixture's criteria, covariance form and candidate, from one cloud on."""
    fits = [fit for fit in study.pool.fits if "bic" in fit.details]
    rows = {fit.details["components"]: fit.details | {"candidate": fit.candidate} for fit in fits}
    rows[1] = fits[0].details["one_cloud"] | {"candidate": ""}
    return pd.DataFrame.from_dict(rows, orient="index")[[*_CRITERIA, "covariance", "candidate"]].sort_index()


def one_cloud_is_best(study: StudyView) -> bool:
    return study.choice.basis == "bic" and _by_components(study)["bic"].idxmin() == 1


def by_bic(study: StudyView) -> list[str]:
    """Sentences on the recommended mixture."""
    name = study.featured.name
    own, gain = study.pool.mixtures[name], study.choice.overall[name]
    standing = "Of the eligible mixtures, it has the lowest BIC,"
    if len(study.choice.eligible) == 1:
        standing = "It is the only eligible mixture, and has a BIC"
    side = "below" if gain > 0 else "above"
    by_icl = _by_components(study)["icl"].idxmin()
    favoured = "a single cloud" if by_icl == 1 else counted(by_icl, "component")
    return [
        f"{standing} {fixed(abs(gain), 1)} {side} that of a single cloud.",
        f"It fits {FORMS[own['covariance']]}.",
        "ICL, which also charges for overlap, "
        + ("agrees." if by_icl == own["components"] else f"favours {favoured}."),
    ]


def criteria(study: StudyView) -> list[Any]:
    found, featured = _by_components(study), study.featured
    marked = study.pool.mixtures.get(featured.name, {}).get("components", featured.k)
    figures, best = [], found[list(_CRITERIA)].idxmin()
    for key in _CRITERIA:
        figure = curves(found[[key]], {key: LINES[0]}, marked, HALF)
        alt = f"{key.upper()} from 1 to {found.index[-1]} components; lowest at {best[key]}."
        figures.append(panel(key.upper(), Chart(figure, alt)))
    rows: list[list[Any]] = []
    for k, row in found.iterrows():
        form = capitalised(FORMS[row.covariance]) if k != 1 else "A single cloud"
        values = (Cell(as_score(row[key], 1), emphasis="best" if k == best[key] else "") for key in _CRITERIA)
        remark = ineligibility(study, row.candidate) if row.candidate else ""
        rows.append([str(k), form, *values, muted(remark) if remark else ""])
    sample = sampled(study, study.pool.space.n)
    return [
        Heading("BIC and ICL of the Gaussian mixtures", 3),
        hint("Lower is better. BIC decides; ICL also charges for overlap, so it favours distinct clouds."),
        panels(figures),
        table(["Components", "Best form", "BIC", "ICL", ""], rows, density="compact"),
        footnote(
            "BIC is −2 times the log-likelihood, plus log(rows) for each parameter. Bold marks the lowest.",
            f"Both are computed on {sample}." if sample else None,
        ),
    ]
