"""One act of the analyst, and the candidate that it gives."""

from dataclasses import dataclass

import numpy as np

from clusterreport.geometry.view import View
from clusterreport.methods.assignment_rules import NearestRow, Rule
from clusterreport.methods.pool import Candidate, Refit
from clusterreport.methods.search import unique_name
from clusterreport.phrases import counted
from clusterreport.selection.derived import DerivedEvidence
from clusterreport.selection.evidence import Evidence


@dataclass(frozen=True, eq=False)
class Step:
    """A subclass adds what the report says of its kind of step."""

    evidence: DerivedEvidence

    @property
    def candidate(self) -> Candidate:
        return self.evidence.candidate


def derive(
    base: Evidence,
    *,
    name: str,
    source: str,
    view: View,
    codes: np.ndarray,
    cluster_names: tuple[str, ...],
    rule: Rule | None = None,
    refit: Refit | None = None,
    parent: Candidate | None = None,
    styles: tuple[int, ...] | None = None,
) -> DerivedEvidence:
    """The search's evidence with one more candidate, whose `codes` are those of all clustered rows.

    Its `rule` works in the `view`, and is by default the nearest row. `name` is also its method, and
    `source` stands where the report would name a method.
    """
    taken = {other for candidate in base.pool.candidates.values() for other in candidate.found_by}
    own_name, codes = unique_name(name, taken, "-"), codes.astype(np.int16)
    candidate = Candidate(
        own_name,
        f"{source}, {counted(len(cluster_names), 'cluster')}",
        name,
        "derived",
        view,
        codes[view.sample],
        cluster_names,
        [own_name],
        rule=rule or NearestRow(),
        all_labels=codes,
        refit=refit,
        parent=parent,
        own_styles=styles,
    )
    return DerivedEvidence.of(base, candidate)
