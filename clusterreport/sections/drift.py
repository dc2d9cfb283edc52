"""What the cells of a drift report display."""

from typing import Any

from clusterreport.assigning.record import NOISE_LABEL, Change, ColumnChange, Drift
from clusterreport.exhibits.blocks import Answer, Fact, Facts, Heading, Title, footnote, hint, paragraph
from clusterreport.exhibits.formats import as_count, as_share, number, percent
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.tables import Bar, Cell, table
from clusterreport.exhibits.text import muted, strong
from clusterreport.phrases import counted, listing

_MOST_CHANGES, _LEAST_CHANGES = 30, 5
_MOST_IN_GRID, _MOST_MOVES = 12, 20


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
        reason = "No single column moved by more than chance explains."
    else:
        line = "The new rows look like those that were clustered."
        reason = f"No segment or column moved by more than chance explains. {drift.caveat}"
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


def _shares(change: Change) -> list[Any]:
    bars = [Cell(as_share(share), bar=Bar(share)) for share in (change.then, change.now)]
    return [*bars, strong("Moved") if change.has_moved else muted("Steady")]


def segments(drift: Drift) -> Section:
    """Each segment's share, then and now."""
    rows = ([_label(name), *_shares(change)] for name, change in drift.segments.items())
    return Section(
        Heading("Segments"),
        hint("The share of the assigned rows, by the same rule in both cases and without survey weights."),
        table(["Cluster", "Then", "Now", "Finding"], rows),
    )


def _label(name: str) -> str:
    return "Noise" if name == NOISE_LABEL else name


def columns(drift: Drift) -> Section:
    """The columns that moved, each with its largest change."""
    moved = sum(change.has_moved for change in drift.changes)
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
            "A share has moved if the change is more than trivial and more than chance explains.",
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


def migration(drift: Drift) -> Section:
    """Where the IDs that were clustered are now. Nothing, if none recurs."""
    moves = [(rows, then, now) for then, row in drift.migration.items() for now, rows in row.items()]
    if not moves:
        return Section()
    recurring, stayed = sum(move[0] for move in moves), sum(rows for rows, then, now in moves if then == now)
    involved = {name for _, then, now in moves for name in (then, now)}
    names = [name for name in dict.fromkeys([*drift.segments, NOISE_LABEL]) if name in involved]
    if len(names) <= _MOST_IN_GRID:
        rows = []
        for then, row in drift.migration.items():
            counts = [row.get(now, 0) for now in names]
            rows.append([Cell(_label(then)), *(Cell(as_count(n), shade=n / sum(counts)) for n in counts)])
        shown = table(["Then", *map(_label, names)], rows, groups=["", *["Now"] * len(names)])
    else:
        largest = sorted((move for move in moves if move[1] != move[2]), reverse=True)[:_MOST_MOVES]
        shown = table(["Then", "Now", "Rows"], ([_label(a), _label(b), as_count(n)] for n, a, b in largest))
    return Section(
        Heading("Migration"),
        paragraph(
            f"{counted(recurring, 'new row')} had an ID that was clustered, and "
            f"{percent(stayed / recurring)} of them are in the same cluster as then."
        ),
        shown,
    )
