"""The analyst's names go with their clusters through edits."""

from collections.abc import Mapping
from typing import Any

from clusterreport.methods.pool import Candidate
from clusterreport.steering.edits import EditStep, code_of, numbered_parts
from clusterreport.values.labeling import label_text


def own_name(candidate: Candidate, names: Mapping[str, str], cluster: Any) -> str:
    """What the candidate itself calls a cluster that is given by that name or by one of `names`."""
    own, given = candidate.cluster_names, label_text(cluster)
    shown = tuple(names.get(name, name) for name in own)
    return given if given in own and given not in shown else own[code_of(shown, given)]


def names_after(step: EditStep, names: Mapping[str, str]) -> dict[str, str]:
    """Merged clusters join their names, and the parts of a named one are numbered."""
    kept = {cluster: name for cluster, name in names.items() if cluster not in step.names_before}
    if len(kept) == len(names):
        return kept
    name = " + ".join(names.get(cluster, cluster) for cluster in step.names_before)
    given = numbered_parts(name, len(step.after), tuple(kept.values())) if step.parts else [name]
    return kept | dict(zip(step.names_after, given, strict=True))
