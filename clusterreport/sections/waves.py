"""How the clusters have changed since an earlier wave. The report and the drift report share this."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from clusterreport.exhibits.blocks import Heading, bullets, footnote, hint, paragraph
from clusterreport.exhibits.formats import BLANK, Format, Number, as_count, as_score, percent
from clusterreport.exhibits.section import Exhibit, Section
from clusterreport.exhibits.tables import Bar, Cell, TableBlock, table
from clusterreport.exhibits.text import Text, join, muted, strong
from clusterreport.phrases import counted, listing
from clusterreport.plotting.palette import FAINT, colour
from clusterreport.sections.wording.cluster_names import mark, noun
from clusterreport.sections.wording.sentences import capitalised
from clusterreport.study_view import StudyView
from clusterreport.waves.comparison import NOISE_LABEL, Comparison, MeanShift, Moves, Shift, SizeShift
from clusterreport.waves.summary import Label

_MOST_PROFILES, _MOST_OUTCOMES, _MOST_IN_GRID, _MOST_MOVES = 15, 40, 10, 20


def wave_section(study: StudyView) -> Section:
    """What is new, gone, split or merged since the wave of `like`, what moved, and who."""
    return changes(study.comparison, noun(study))


def changes(found: Comparison | None, noun: str = "cluster") -> Section:
    source = found.source if found else ""
    exhibits: dict[str, Callable[[Comparison], Any]] = {
        "sizes": partial(_sizes, noun=noun),
        "outcomes": _outcomes,
        "profiles": _profiles,
        "moves": _moves,
    }
    return Section(
        Heading(f"Changes since {source or 'the earlier wave'}"),
        of=found,
        **{name: make if found else lambda _: None for name, make in exhibits.items()},
    )


def change_sheets(found: Comparison | None) -> dict[str, Exhibit]:
    """For the workbook: the same tables, in full."""
    if found is None:
        return {}
    sheets = {"Size changes": Exhibit(_sizes(found)[2:])}
    if means := found.outcomes + found.profiles:
        sheets["Profile changes"] = Exhibit(_mean_table(means, "Column"), footnote(*_on_means(found, means)))
    if moves := found.moves:
        sheets["Moves"] = Exhibit(_move_grid(moves), footnote(turnover(moves), _on_rounding(moves)))
    return sheets


def named(clusters: Iterable[Label], noun: str) -> str:
    """Such as "clusters 1 and 3", or "“Loyal” and cluster 3"."""
    names = [each.name for each in clusters]
    if all(name.isdigit() for name in names):
        return f"{noun}{'s' if len(names) > 1 else ''} {listing(names)}"
    return listing(f"{noun} {name}" if name.isdigit() else f"“{name}”" for name in names)


def events(found: Comparison, noun: str = "cluster") -> list[str]:
    """A sentence for each cluster that is new, gone, split, merged or drawn anew."""
    return [f"{capitalised(_event(each, noun))}." for each in found.sizes if each.fate != "same"]


def _event(size: SizeShift, noun: str) -> str:
    then, now = named(size.earlier, noun), named(size.present, noun)
    lasting = {each.style for each in size.earlier} & {each.style for each in size.present}
    others = named((each for each in size.earlier + size.present if each.style not in lasting), noun)
    match size.fate:
        case "new":
            return f"{now} is new, with {percent(size.now or 0)} of the rows"
        case "gone":
            return f"{then} is gone; it had {percent(size.then or 0)} of the rows"
        case "split":
            return f"{others} split off from {then}" if lasting else f"{then} split into {now}"
        case "merged":
            return f"{others if lasting else then} merged into {now}"
    return f"{then} gave way to {now}, with other borders"


def movements(found: Comparison, noun: str = "cluster") -> list[str]:
    """A sentence on the sizes that moved, and one on the outcomes."""
    sizes, outcomes = [], []
    for size in found.sizes:
        if size.finding == "moved" and size.fate == "same":
            subject = "the noise" if size.present == [NOISE_LABEL] else named(size.present, noun)
            sizes.append(f"{subject} {_went(size, True)}")
    for each in sorted(found.outcomes, key=lambda each: -abs(each.effect)):
        if each.finding == "moved":
            where = f"in {named([each.cluster], noun)}" if each.cluster else "overall"
            outcomes.append(f"{_subject(each, 'mean')} {_went(each, each.level is not None)} {where}")
    parts = {"In size": sizes, "Among the outcomes": outcomes}
    return [f"{lead}, {listing(moved, 3)}." for lead, moved in parts.items() if moved]


def main_change(found: Comparison, noun: str, cases: str) -> str | None:
    """For a headline: a cluster's fate, or else the largest clear change of a size."""
    if happened := events(found, noun):
        return happened[0].removesuffix(".")
    moved = [each for each in found.sizes if each.finding == "moved" and each.present != [NOISE_LABEL]]
    if not moved:
        return None
    size = max(moved, key=lambda each: abs((each.now or 0) - (each.then or 0)))
    return f"Since the earlier wave, {named(size.present, noun)} {_went(size, True)} of the {cases}"


def _went(shift: Shift, is_share: bool) -> str:
    then, now = then_and_now(shift, is_share)
    return f"{'rose' if shift.has_risen else 'fell'} from {then} to {now}"


def then_and_now(shift: Shift, is_share: bool) -> list[Number]:
    """Then and now, with "≈" where disclosure control may have changed a digit that is shown."""
    then, now = (math.nan if value is None else value for value in (shift.then, shift.now))
    size, gap = max(abs(shift.then or 0), abs(shift.now or 0)), abs(now - then)
    # A clear change must show, even in a column such as 1000.01 and 1000.02.
    digits = max(3, int(math.log10(size / gap)) + 2) if shift.p is not None and gap > 0 else 3
    last_digit = 0.01 if is_share else 10 ** (math.floor(math.log10(size or 1)) + 1 - digits)
    return [
        Number(
            value, Format("percent" if is_share else "significant", digits, bound="≈" * (error > last_digit))
        )
        for value, error in zip((then, now), shift.errors, strict=True)
    ]


def labels_of(clusters: list[Label]) -> Text:
    labels = [join(mark(each.style), "\u00a0", each.name) for each in clusters]
    return join(labels, between=", ") if labels else BLANK


def finding_of(shift: Shift) -> Text:
    words = shift.in_words.capitalize()
    if shift.finding == "slight":
        return words
    return strong(words) if shift.finding == "moved" else muted(words)


def fate_of(size: SizeShift) -> Text:
    fate = None if size.fate == "same" else strong(size.fate.capitalize())
    finding = finding_of(size) if size.fate == "same" or (size.present and size.p is not None) else None
    return join(fate, finding, between="; ")


def _p(shift: Shift) -> Text:
    if shift.p is None:
        return ""
    return Number(max(shift.p, 0.001), Format("fixed", 3, bound="<" if shift.p < 0.001 else ""))


def _size_table(found: Comparison) -> TableBlock | None:
    rows = []
    for each in found.sizes:
        sides = each.earlier, each.present
        shares = map(_share_cell, then_and_now(each, True), sides)
        rows.append([*map(labels_of, sides), *shares, fate_of(each), _p(each)])
    figures = ["Then", "Now", "Finding", "p" if any(each.p is not None for each in found.sizes) else ""]
    if all(each.earlier == each.present for each in found.sizes):
        return table(["Cluster", *figures], (row[1:] for row in rows))
    return table(["Cluster then", "Cluster now", *figures], rows)


def _share_cell(share: Number, clusters: list[Label]) -> Cell:
    shade = colour(clusters[0].style) if len(clusters) == 1 else FAINT
    return Cell(share, bar=Bar(share.value, shade) if clusters else None)


def _sizes(found: Comparison, noun: str = "cluster") -> list[Any]:
    findings = {each.finding for each in found.sizes}
    return [
        bullets(events(found, noun)),
        hint(
            f"Each {noun}’s {'weighted ' if found.is_weighted else ''}share of {found.rows[0]:,} rows then "
            f"and {found.rows[1]:,} now."
        ),
        _size_table(found),
        footnote(
            "Each table’s p-values allow for the number of its tests, so that the chance of any false "
            "finding in it is at most 5%.",
            "The tests of sizes allow for the cases that both waves have." if found.moves else None,
            "“Borders moved” marks a change that is not there if the earlier borders are kept."
            if "borders" in findings
            else None,
            *found.notes,
        ),
    ]


def _subject(shift: MeanShift, mean: str = "Mean") -> str:
    return f"{mean} {shift.column}" if shift.level is None else f"{shift.column}: {shift.level}"


def _mean_table(shifts: list[MeanShift], subject: str) -> TableBlock | None:
    rows = (
        [
            labels_of([each.cluster]) if each.cluster else "All rows",
            _subject(each),
            *then_and_now(each, each.level is not None),
            as_score(math.nan if each.then is None or each.now is None else each.effect, signed=True),
            finding_of(each),
            _p(each),
        ]
        for each in shifts
    )
    return table(["Cluster", subject, "Then", "Now", "Change", "Finding", "p"], rows)


def _on_means(found: Comparison, shifts: list[MeanShift], *, is_first: bool = True) -> list[str | None]:
    is_rough = any(
        value.format.bound for each in shifts for value in then_and_now(each, each.level is not None)
    )
    return [
        "Change is in standard deviations.",
        "≈ marks a figure that is rounded, so that the difference tells of no single row."
        if is_rough
        else None,
        "A bundle holds no row’s values, so these tests take the waves as separate samples. With the same "
        "cases in both, they err toward finding no change."
        if found.moves and is_first
        else None,
    ]


def _outcomes(found: Comparison) -> list[Any]:
    shown = found.outcomes
    if len(shown) > _MOST_OUTCOMES:
        shown = [each for each in shown if each.p is not None or not each.cluster][:_MOST_OUTCOMES]
    if not shown:
        return []
    left_out = (
        "Of the single clusters, only those that moved are listed." if shown != found.outcomes else None
    )
    return [
        Heading("Outcomes", 3),
        _mean_table(shown, "Outcome"),
        footnote(left_out, *_on_means(found, shown)),
    ]


def _profiles(found: Comparison) -> list[Any]:
    if not found.columns_compared:
        return []
    shown, compared = found.profiles[:_MOST_PROFILES], counted(found.columns_compared, "column")
    if not shown:
        text = f"In the {compared} compared, no lasting cluster has moved more than slightly."
        return [Heading("Profiles", 3), paragraph(text)]
    more = len(found.profiles) - len(shown)
    return [
        Heading("Profiles", 3),
        hint(
            f"Of {compared} compared, these moved within a lasting cluster. The largest changes come first."
        ),
        _mean_table(shown, "Column"),
        footnote(
            f"Not listed: {counted(more, 'smaller change')}." if more else None,
            *_on_means(found, shown, is_first=not found.outcomes),
        ),
    ]


def _cases(moves: Moves, count: int) -> Number:
    return as_count(count or moves.step, "<" * (not count)) if moves.step > 1 else as_count(count)


def _move_grid(moves: Moves) -> TableBlock | None:
    names = [*(labels_of([each]) for each in moves.earlier), "Joined"]
    rows = [
        [Cell(name), *(Cell(_cases(moves, count), shade=count / (sum(counts) or 1)) for count in counts)]
        for name, counts in zip(names, moves.cases, strict=True)
    ]
    rows[-1][-1] = Cell(BLANK)
    header = ["Then", *(labels_of([each]) for each in moves.present), "Left"]
    return table(header, rows, groups=["", *["Now"] * len(moves.present), ""])


def _largest_moves(moves: Moves) -> TableBlock | None:
    lines, columns = [*moves.earlier, None], [*moves.present, None]
    found = [
        (count, then, now)
        for then, counts in zip(lines, moves.cases, strict=True)
        for now, count in zip(columns, counts, strict=True)
        if count and not (then and now and then.number == now.number)
    ]
    rows = (
        [labels_of([then]) if then else "Joined", labels_of([now]) if now else "Left", as_count(count)]
        for count, then, now in sorted(found, key=lambda move: -move[0])[:_MOST_MOVES]
    )
    return table(["Then", "Now", "Cases"], rows)


def turnover(moves: Moves) -> str:
    def cases(count: int) -> str:
        if moves.step == 1:
            return f"{count:,}"
        return f"about {count:,}" if count else "few or none"

    both = f"By their IDs, {cases(moves.recurring)} cases are in both waves"
    if moves.recurring:
        both += f", and {percent(moves.stayed / moves.recurring)} of them stayed where they were"
    return f"{both}; {cases(moves.joined)} joined and {cases(moves.left)} left."


def _on_rounding(moves: Moves) -> str | None:
    return f"Counts are rounded to {moves.step}, since some are of fewer cases." if moves.step > 1 else None


def _moves(found: Comparison) -> list[Any]:
    if (moves := found.moves) is None:
        return []
    is_grid = max(len(moves.earlier), len(moves.present)) <= _MOST_IN_GRID
    return [
        Heading("Who moved", 3),
        paragraph(turnover(moves)),
        _move_grid(moves) if is_grid else _largest_moves(moves),
        footnote(
            _on_rounding(moves),
            "About as many would stay by chance: check that an ID means the same case in both waves."
            if moves.is_as_by_chance
            else None,
        ),
    ]
