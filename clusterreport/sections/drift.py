"""What the cells of a drift report display."""

from typing import Any

from clusterreport.assigning.record import ColumnChange, Drift
from clusterreport.exhibits.blocks import Answer, Fact, Facts, Heading, Title, footnote, hint
from clusterreport.exhibits.formats import as_share, number, percent
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.phrases import counted, listing
from clusterreport.sections.waves import changes, events, finding_of, movements

_MOST_CHANGES, _LEAST_CHANGES = 30, 5


def answer(drift: Drift) -> Section:
    """Whether the new rows are like those that were clustered."""
    if drift.moved_columns:
        line = "The new rows differ from those that were clustered."
        reason = (
            f"{counted(len(drift.moved_columns), 'column')} moved: {listing(drift.moved_columns)}. Check the "
            "units and coding before you use the clusters. If the change is real, cluster again."
        )
    elif drift.moved_segments:
        line = "The segments have changed in size."
        reason = "No single column has moved more than slightly."
    else:
        line = "The new rows look like those that were clustered."
        reason = f"No segment’s size or column has moved more than slightly. {drift.caveat}"
    reason = " ".join([reason.strip(), *events(drift.clusters), *movements(drift.clusters)])
    far_share = percent(drift.far / max(1, drift.assigned))
    facts = [
        Fact("New rows", f"{drift.rows:,}", f"against {drift.training_rows:,} that were clustered"),
        Fact("Assigned", f"{drift.assigned:,}", f"{drift.rows - drift.assigned:,} had too few values"),
        Fact("Far from every cluster", f"{drift.far:,}", f"{far_share} of those assigned"),
    ]
    return Section(
        Title("Drift report", drift.source),
        Answer([line], reason, "weak" if drift.has_moved else "clear"),
        Facts(facts),
        footnote(drift.rule),
    )


def clusters(drift: Drift) -> Section:
    """How the clusters' sizes, profiles and outcomes moved under the same rule, and who changed cluster."""
    return changes(drift.clusters)


def _shares(change: ColumnChange) -> list[Any]:
    bars = [Cell(as_share(share or 0), bar=Bar(share or 0)) for share in (change.then, change.now)]
    return [*bars, finding_of(change)]


def columns(drift: Drift) -> Section:
    """The columns that moved, each with its largest change."""
    moved = sum(change.finding == "moved" for change in drift.changes)
    shown = drift.changes[: min(_MOST_CHANGES, max(_LEAST_CHANGES, moved))]
    if not shown:
        return Section()
    return Section(
        Heading("Columns"),
        hint(
            "Each column’s values, missing values, categories and ties to other columns were compared.",
            "These changed most.",
        ),
        table(
            ["Column", "Rows with", "Then", "Now", "Finding"],
            ([each.column, _what(each), *_shares(each)] for each in shown),
        ),
        footnote(
            "A share is up or down if chance does not explain the change, and slightly so if it is small.",
            moved > len(shown) and f"The notebook lists {counted(moved - len(shown), 'more change')}.",
            f"Not compared, being absent or unreadable: {listing(drift.not_compared)}."
            if drift.not_compared
            else None,
        ),
    )


def _what(change: ColumnChange) -> Cell:
    match change.kind:
        case "above":
            return Cell(f"A value above {number(float(change.subject or 0), 4)}")
        case "level":
            return Cell(f"The category {change.subject}")
        case "rare":
            return Cell("A new or rare category", note=", ".join(change.unseen))
        case "partner":
            return Cell(f"The same half, high or low, as in {change.subject}")
    return Cell("No value")
