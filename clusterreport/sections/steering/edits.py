"""The analyst's merges and splits: on page one, as a tree, and by what each cost or gained."""

from typing import Any

import numpy as np

from clusterreport.exhibits.blocks import Chart, Heading, bullets, footnote, hint
from clusterreport.exhibits.formats import Format, Number, as_count, as_score, fixed
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import join, strong
from clusterreport.methods.pool import Candidate
from clusterreport.phrases import counted, listing
from clusterreport.plotting import contents
from clusterreport.plotting.edit_tree import drawn_styles, edit_tree, end_label
from clusterreport.plotting.palette import HIGH_SHADE, LOW_SHADE
from clusterreport.sections.steering.account import Account
from clusterreport.sections.wording.candidates import index_name, objection
from clusterreport.sections.wording.cluster_names import by_names, clusters_named, noun
from clusterreport.sections.wording.index_tables import CENTROID_NOTE
from clusterreport.sections.wording.sentences import capitalised
from clusterreport.steering.changes import GROUPS_INSIDE, refit_agreements, stages
from clusterreport.steering.edits import EditStep, descendants, edit_steps
from clusterreport.study_view import StudyView

_MOST_TOLD = 3  # edits, one by one on page one
_ASPECTS = 7
_FULL_SHADE = 2.0  # a change in standard deviations


def account(study: StudyView) -> Account | None:
    steps = edit_steps(study.steps)
    if not steps:
        return None
    silhouettes = stages(steps)["silhouette"]
    before, after = fixed(silhouettes.iloc[0]), fixed(silhouettes.iloc[-1])
    change = f"stays at {after}" if before == after else f"goes from {before} to {after}"
    found = [
        _origin(study, steps[0].parent),
        *_groups_inside(study),
        f"How well the rows fit their own {noun(study)} {change}, out of 1."
        if silhouettes.notna().all()
        else None,
    ]
    return Account(what_was_done(study), join(found, between=" "))


def what_was_done(study: StudyView) -> str:
    """In one sentence, with numbers as they were at each edit."""
    steps = edit_steps(study.steps)
    deeds = ", then ".join(_deed(study, step) + _new_name(study, step) for step in steps)
    if len(steps) > _MOST_TOLD:
        splits = sum(step.parts is not None for step in steps)
        counts = {"merge": len(steps) - splits, "split": splits}
        deeds = "made " + listing(counted(count, kind) for kind, count in counts.items() if count)
    start = steps[0].parent
    if start.kind == "derived":
        return f"The analyst then {deeds}."
    return f"Starting from {counted(start.k, noun(study))}, the analyst {deeds}."


def in_plain_words(study: StudyView) -> list[str]:
    """For the brief: which of the final clusters are the analyst's doing, and not the data's."""
    steps = edit_steps(study.steps)
    merged: set[str] = set()
    sliced: set[str] = set()
    split: set[str] = set()
    for step, final in zip(steps, descendants(steps), strict=True):
        if step.parts is None:
            merged.update(final)
        else:
            (split if step.parts.structure.level == "clear" else sliced).update(final)
    origins = {
        "by merging others": merged,
        "by splitting a larger one along groups in the data": split,
        "by splitting a larger one that had no clear groups in it": sliced,
    }
    own = steps[-1].candidate.cluster_names if steps else ()
    return [
        f"The analyst formed {clusters_named(study, sorted(map(own.index, names)))} {how}."
        for how, names in origins.items()
        if names
    ]


def _deed(study: StudyView, step: EditStep) -> str:
    edited = by_names(study, step.names_before)
    return f"split {edited} into {len(step.after)}" if step.parts else f"merged {edited}"


def _new_name(study: StudyView, step: EditStep) -> str:
    """Of merged clusters, where the report no longer shows their number."""
    is_shown = step.parts or step.names_after[0] in study.featured.cluster_names
    return "" if is_shown else f" (now in {_holders(study, step)})"


def _origin(study: StudyView, start: Candidate) -> str:
    if start.kind == "derived":
        return ""
    if start.name == study.verdict.recommended:
        return "The starting point is the recommendation." if study.has_rivals else ""
    if fault := objection(study, start.name):
        return f"The starting point could not be recommended, because {fault}."
    return "The starting point is the analyst’s choice, and not the recommendation."


def _holders(study: StudyView, step: EditStep) -> str:
    """The report's clusters that hold the rows which an edit touched."""
    steps = edit_steps(study.steps)
    final = descendants(steps)[steps.index(step)]
    return clusters_named(study, sorted(map(steps[-1].candidate.cluster_names.index, final)))


def _groups_inside(study: StudyView) -> list[str]:
    splits = [step for step in edit_steps(study.steps) if step.parts]
    levels = [step.parts.structure.level for step in splits if step.parts]
    if len(splits) > _MOST_TOLD:
        counts = f"{levels.count('clear')} had clear groups in them, and {levels.count('none')} had none"
        return [f"Of the {len(splits)} {noun(study)}s that were split, {counts}."]
    return [
        f"The former {by_names(study, step.names_before)} (now in {_holders(study, step)}) "
        f"{GROUPS_INSIDE[level]}."
        for step, level in zip(splits, levels, strict=True)
    ]


def tree(study: StudyView) -> list[Any]:
    steps, what = edit_steps(study.steps), noun(study)
    if not steps:
        return []
    figure = edit_tree(steps, _ends(steps[0].parent), _ends(study.featured))
    left_out = len(set(study.featured.styles) - set(drawn_styles(steps)))
    return [
        Heading("Edits", 3),
        hint(
            f"From the {what}s before the edits, on the left, to those of this report. Rows are in brackets."
        ),
        Chart(figure, f"Tree of the edits. {what_was_done(study)}", is_wide=True),
        footnote(f"Not drawn: {counted(left_out, what)} that no edit touched." if left_out else None),
    ]


def _ends(candidate: Candidate) -> dict[int, str]:
    sizes = np.bincount(candidate.codes + 1, minlength=candidate.k + 1)[1:]
    return dict(zip(candidate.styles, map(end_label, candidate.cluster_names, sizes), strict=True))


def quality(study: StudyView) -> list[Any]:
    steps = edit_steps(study.steps)
    if not steps:
        return []
    values, spreads = stages(steps), study.evidence.calibration.reference.values.std()
    keys = [*(key for key in contents.aspects(study, _ASPECTS) if key in values), "silhouette"]
    values["stability"] = refit_agreements(steps)
    keys += ["stability"] if values["stability"].notna().any() else []
    changes = values[keys].diff()
    shades = changes / (_FULL_SHADE * spreads.where(spreads > 0))
    rows: list[list[Any]] = [
        ["Before the edits", as_count(steps[0].parent.k), *map(as_score, values.loc[0, keys])]
    ]
    for number, step in enumerate(steps, 1):
        cells = [Cell(_change(changes.at[number, key]), shade=shades.at[number, key]) for key in keys]
        rows.append([f"{number}. {capitalised(_deed(study, step))}", as_count(step.candidate.k), *cells])
    rows.append(
        [strong("After the edits"), as_count(study.featured.k), *map(as_score, values[keys].iloc[-1])]
    )
    header: list[Any] = [
        Cell("Edit", fit="wide"),
        "k",
        *(Cell(index_name(key, short=len(keys) > 9), fit="tight") for key in keys),
    ]
    return [
        Heading("What each edit cost or gained", 3),
        hint(
            "Higher is better.",
            f"{HIGH_SHADE.capitalize()} is a gain and {LOW_SHADE} a loss, deeper the larger it is beside the "
            "differences among clusterings of these rows.",
        ),
        table(header, rows, density="compact"),
        footnote(
            "For stability, the method is refitted on subsamples and the edits are made again in each."
            if "stability" in keys
            else None,
            CENTROID_NOTE,
            "The appendix defines each index.",
        ),
    ]


def sheet(study: StudyView) -> list[Any]:
    """The same table, with the findings of the splits as its notes."""
    return [*quality(study)[1:], footnote(*_groups_inside(study))]


def _change(value: float) -> Number:
    return Number(value, Format("fixed", 2, signed=True))


def splits(study: StudyView) -> list[Any]:
    items = []
    for number, step in enumerate(edit_steps(study.steps), 1):
        if parts := step.parts:
            view, count = parts.candidate.view, counted(len(step.after), "part")
            where = "" if view.key == "prepared" else f", on {view.title}"
            asked = "the analyst asked for" if "k" in step.edit else "the search recommends"
            cluster = capitalised(by_names(study, step.names_before))
            lead = f"Edit {number}: {cluster} {GROUPS_INSIDE[parts.structure.level]}. "
            found = f"The {count} that {asked} come from {parts.candidate.source}{where}."
            items.append(join(strong(lead), parts.structure.reason, " ", found))
    lead_in = hint(f"Each split {noun(study)} was searched and tested as a table of its own.")
    return [Heading("Groups inside", 3), lead_in, bullets(items)] if items else []
