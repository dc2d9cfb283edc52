"""Merge clusters, or split one. The others keep their rows, names, order and styles."""

from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np

from clusterreport.analysis import Analysis
from clusterreport.catalog.aims import Aim
from clusterreport.catalog.limits import MAX_K
from clusterreport.edit_syntax import Edit
from clusterreport.errors import InputError
from clusterreport.methods.pool import Candidate
from clusterreport.phrases import listed
from clusterreport.selection.derived import DerivedEvidence
from clusterreport.selection.evidence import Evidence
from clusterreport.steering.new_rows import merged_rule, split_rule
from clusterreport.steering.parts import Parts, find_parts
from clusterreport.steering.replay import replay_merge, replay_split
from clusterreport.steering.step import Step, derive
from clusterreport.values.labeling import NOISE
from clusterreport.waves.numbering import inherited_names, unused_styles
from clusterreport.waves.summary import Wave

_MOST_LISTED = 15


@dataclass(frozen=True, eq=False)
class EditStep(Step):
    edit: Edit
    parent: Candidate
    evidence_before: Evidence  # which has the parent
    before: list[int]  # the codes of the parent's clusters that were edited
    after: list[int]  # and of what became of them
    parts: Parts | None = None  # of a split

    @property
    def names_before(self) -> list[str]:
        return [self.parent.cluster_names[code] for code in self.before]

    @property
    def names_after(self) -> list[str]:
        return [self.candidate.cluster_names[code] for code in self.after]

    @property
    def styles_before(self) -> list[int]:
        return [self.parent.styles[code] for code in self.before]

    @property
    def styles_after(self) -> list[int]:
        return [self.candidate.styles[code] for code in self.after]


def edit_steps(steps: list[Step]) -> list[EditStep]:
    return [step for step in steps if isinstance(step, EditStep)]


def descendants(steps: list[EditStep]) -> list[list[str]]:
    """For each edit, the final clusters that hold the rows which it touched."""
    found: list[set[str]] = []
    for step in steps:
        before, after = set(step.names_before), set(step.names_after)
        found = [clusters - before | after if clusters & before else clusters for clusters in found] + [after]
    return [sorted(clusters) for clusters in found]


def apply_edit(analysis: Analysis, before: Evidence, parent: Candidate, edit: Edit, aim: Aim) -> EditStep:
    if analysis.earlier:
        numbers = {name: own for own, name in inherited_names(parent, analysis.earlier).items()}
        if "merge" in edit:
            edit = {"merge": [numbers.get(cluster, cluster) for cluster in edit["merge"]]}
        else:
            edit = edit | {"split": numbers.get(edit["split"], edit["split"])}
    if "merge" in edit:
        return _merge(analysis, before, parent, edit)
    return _split(analysis, before, parent, edit, aim)


def code_of(cluster_names: tuple[str, ...], cluster: str) -> int:
    if cluster in cluster_names:
        return cluster_names.index(cluster)
    cause = "Noise is no cluster" if cluster == str(NOISE) else f"There is no cluster '{cluster}'"
    raise InputError(f"{cause} to edit. At this point there are {listed(cluster_names, _MOST_LISTED)}.")


def _merge(analysis: Analysis, before: Evidence, parent: Candidate, edit: Edit) -> EditStep:
    """The first of them in the present order takes in the others."""
    first, *others = merged = sorted(code_of(parent.cluster_names, cluster) for cluster in edit["merge"])
    if len(merged) == parent.k:
        raise InputError(
            f"Merging {listed(edit['merge'])} would leave a single cluster. Leave at least one out of it."
        )
    kept = [code for code in range(parent.k) if code not in others]
    recode = np.array([kept.index(first if code in others else code) for code in range(parent.k)] + [NOISE])
    names = [parent.cluster_names[code] for code in kept]
    joined = [parent.cluster_names[code] for code in merged]
    if not all(name.isdecimal() for name in joined):
        names[first] = " + ".join(joined)
    evidence = _edited(
        analysis,
        parent,
        names,
        view=parent.view,
        codes=recode[parent.codes],
        rule=merged_rule(parent, recode),
        refit=partial(replay_merge, parent, merged) if parent.can_refit else None,
        styles=tuple(parent.styles[code] for code in kept),
    )
    return EditStep(evidence, edit, parent, before, merged, [first])


def _split(analysis: Analysis, before: Evidence, parent: Candidate, edit: Edit, aim: Aim) -> EditStep:
    """The largest part takes the cluster's place, and the others go last."""
    code, k = code_of(parent.cluster_names, edit["split"]), edit.get("k")
    is_member = parent.codes == code
    search = partial(find_parts, analysis.evidence, np.flatnonzero(is_member), edit["split"], k, aim)
    parts = analysis.once(("parts", np.packbits(is_member).tobytes(), k, repr(aim)), search)
    added = parts.candidate.k - 1
    if parent.k + added > MAX_K:
        raise InputError(
            f"This split would give over {MAX_K} clusters. Give a smaller k, or merge some first."
        )
    wave = analysis.earlier.wave if analysis.earlier else None
    after = [code, *range(parent.k, parent.k + added)]
    codes = parent.codes.copy()
    codes[is_member] = np.array(after)[parts.codes]
    names, (own_name, *new_names) = list(parent.cluster_names), _part_names(parent, code, added, wave)
    names[code] = own_name
    used = max(style for each in _ancestry(parent) for style in each.styles)
    styles = unused_styles(wave, added, used) if wave else range(used + 1, used + 1 + added)
    view, rule = split_rule(parent, code, parts.codes, analysis.evidence)
    if rule.needs_rows and not np.isin(after, codes[view.sample]).all():
        raise InputError(
            f"Cluster '{edit['split']}' cannot be split: a part would have no row among the "
            f"{len(view.sample):,} that place new rows. Give a smaller k, or a larger --sample."
        )
    can_refit = parent.can_refit and parts.candidate.can_refit
    evidence = _edited(
        analysis,
        parent,
        names + new_names,
        view=view,
        codes=codes,
        rule=rule,
        refit=partial(replay_split, parent, code, parts.candidate) if can_refit else None,
        styles=(*parent.styles, *styles),
    )
    return EditStep(evidence, edit, parent, before, [code], after, parts)


def _part_names(parent: Candidate, code: int, added: int, wave: Wave | None) -> list[str]:
    """A number is never used again for other rows."""
    name = parent.cluster_names[code]
    if not name.isdecimal():
        return numbered_parts(name, added + 1, parent.cluster_names)
    last = max(int(used) for each in _ancestry(parent) for used in each.cluster_names if used.isdecimal())
    last = max(last, wave.highest_number if wave else 0)
    return [name, *(str(last + number) for number in range(1, added + 1))]


def numbered_parts(name: str, parts: int, taken: tuple[str, ...]) -> list[str]:
    """Such as "Loyal 1" and "Loyal 2"."""
    numbered = (f"{name} {number}" for number in count(1))
    return list(islice((each for each in numbered if each not in taken), parts))


def _ancestry(candidate: Candidate) -> list[Candidate]:
    return [candidate, *(_ancestry(candidate.parent) if candidate.parent else [])]


def _edited(analysis: Analysis, parent: Candidate, names: list[str], **fields: Any) -> DerivedEvidence:
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"This edit would give two clusters called '{twice}'. Rename one in your labels.")
    source = f"{parent.original.source}, edited"
    return derive(
        analysis.evidence, name="edited", source=source, cluster_names=tuple(names), parent=parent, **fields
    )
