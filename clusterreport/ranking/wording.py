"""The reasons of a choice, in words."""

import math

from clusterreport.catalog.indexes import INDEXES
from clusterreport.data.names import counted
from clusterreport.ranking import policy
from clusterreport.ranking.choice import Choice
from clusterreport.ranking.eligibility import Fault
from clusterreport.ranking.evidence import Evidence

_MOST_GROUPS_LISTED = 5


def fault_text(fault: Fault) -> str:
    """A clause that can follow "because"."""
    match fault.kind:
        case "truth":
            return "it is the known classes"
        case "supervised":
            return "it has seen the target"
        case "one_cluster":
            return "it has only one cluster"
        case "noise":
            return f"it calls {fault.value:.0%} of the rows noise"
        case "dominant":
            return f"one cluster holds {math.floor(100 * fault.value)}% of the clustered rows"
        case "other_k":
            return "it has another number of clusters than was asked for"
        case "small":
            return f"a cluster has only {counted(int(fault.value), 'row')}, and {fault.limit:,.0f} are needed"
        case "unstable":
            return f"refits agree with it only at {fault.value:.2f}"


def notes(evidence: Evidence, choice: Choice) -> list[str]:
    """What else a reader should know about the choice."""
    found, texts = evidence.eligibility, []
    if found.relaxed:
        texts.append("No clustering asked for meets the usual limits on sizes, so they were relaxed.")
    if sizes := found.small_groups:
        about = "about " if evidence.pool.is_sampled else ""
        shown = ", ".join(about + counted(size, "row") for size in sizes[:_MOST_GROUPS_LISTED])
        many = "A small group stands" if len(sizes) == 1 else f"{len(sizes)} small groups stand"
        texts.append(f"{many} apart from all other rows, with too few rows for a cluster ({shown}).")
    unused = [INDEXES[key].name for key in choice.aim.weights if key not in choice.weights]
    return texts + [f"{name} is undefined for some candidates, so it counts for none." for name in unused]


def rule_text(evidence: Evidence, choice: Choice) -> str:
    """How the recommendation is chosen, in three sentences."""
    measures = ", ".join(
        f"{INDEXES[key].name.lower()} ({weight:.0%})" for key, weight in choice.weights.items()
    )
    scale = "runs from 0 to 1, "
    if choice.aim.scale != "raw":
        scale = f"is first set against {evidence.calibration.draws:,} random clusterings of the same rows, "
        if evidence.calibration.steps_filled:
            scale += "without credit for the gaps between ratings, counts or categories, "
    dissolved = any(fault.kind == "unstable" for fault in choice.faults.values())
    refits = " among those not passed over for dissolving when refitted" if dissolved else ""
    return (
        "A clustering qualifies if it has no tiny cluster and none with over "
        f"{policy.LARGEST_SHARE:.0%} of the rows (unless a small group stands well apart), and calls at "
        f"most {policy.MOST_NOISE:.0%} noise. "
        f"Those that qualify are ranked by a weighted mean of {measures}. Each measure {scale}"
        f"and the highest mean wins{refits}."
    )
