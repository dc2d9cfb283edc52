"""The reasons of a choice, in words."""

from clusterreport.catalog.indexes import INDEXES
from clusterreport.options import Options
from clusterreport.phrases import counted, listing
from clusterreport.selection import policy
from clusterreport.selection.aim_scores import unfit_for_segments
from clusterreport.selection.choice import Choice
from clusterreport.selection.evidence import Evidence

_MOST_GROUPS_LISTED = 5
_RANKINGS = {
    "expected_ari": "Those that qualify are ranked by a trained model of clusterreport’s own, which is no "
    "published index. It has learnt from simulated tables to look at how many kinds of method find the same "
    "clusters, how clear their weakest border is, and whether a cluster hides a clearer one.",
    "slices": "With no groups to match, the aim is few and compact parts. Those that qualify are ranked by "
    "the share of the variance that they explain, divided by their number. k-means also has to come back "
    "in refits.",
    "bic": "Of those that qualify, the Gaussian mixture with the lowest BIC wins. Its score is how far its "
    "BIC lies below that of a single cloud.",
}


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
    best = choice.recommended if choice.basis == "segments" else None
    if best and (fault := unfit_for_segments(evidence, best)):
        texts.append(f"No clustering meets all limits for segments, not even the best: {fault.reason}.")
    unused = [INDEXES[key].name for key in choice.aim.weights if key not in choice.weights]
    unused = unused if choice.basis == "weights" else []
    return texts + [f"{name} is undefined for some candidates, so it counts for none." for name in unused]


def rule_text(evidence: Evidence, choice: Choice) -> str:
    """How the recommendation is chosen, in three or four sentences."""
    if choice.basis == "segments":
        ranking = _as_segments(evidence.options, choice.stakes)
    else:
        ranking = _RANKINGS.get(choice.basis) or _by_weights(evidence, choice)
    return (
        "A clustering qualifies if it has no tiny cluster and none with over "
        f"{policy.LARGEST_SHARE:.0%} of the rows (unless a small group stands well apart), and calls at "
        f"most {policy.MOST_NOISE:.0%} noise. {ranking}"
    )


def _as_segments(options: Options, stakes: list[str]) -> str:
    """--k and --min-size each replace one of the usual limits."""
    limits = [] if options.k else [f"number {policy.SEGMENTS[0]} to {policy.SEGMENTS[-1]}"]
    limits += [] if options.min_size else [f"hold {policy.SMALLEST_SEGMENT:.0%} of the rows each"]
    demands = ", ".join([*limits, "and not"]) if limits else "not"
    in_stakes = f", by how far they differ in {listing(stakes)}," if stakes else ""
    return (
        f"Segments must also {demands} just restate one column. They are ranked by how widely they differ "
        f"across the columns{in_stakes} and by a trained model of clusterreport’s own, and the first that "
        "comes back in refits wins."
    )


def _by_weights(evidence: Evidence, choice: Choice) -> str:
    parts = [f"{INDEXES[key].name.lower()} ({weight:.0%})" for key, weight in choice.weights.items()]
    measures = listing(parts, len(parts))
    scale = "runs from 0 to 1, "
    if choice.aim.scale != "raw":
        scale = f"is first set against {evidence.calibration.draws:,} random clusterings of the same rows, "
        if evidence.calibration.steps_filled:
            scale += "without credit for the gaps between ratings, counts or categories, "
    dissolved = any(fault.kind == "unstable" for fault in choice.faults.values())
    refits = " among those not passed over for dissolving when refitted" if dissolved else ""
    return (
        f"Those that qualify are ranked by a weighted mean of {measures}. Each measure {scale}"
        f"and the highest mean wins{refits}."
    )
