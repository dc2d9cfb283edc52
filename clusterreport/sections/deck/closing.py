"""The last slides: what has changed, the method, and the full texts of the labels."""

from clusterreport.exhibits.slides import Bars, Slide, on_one_scale
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import join, strong
from clusterreport.phrases import counted, listing
from clusterreport.plotting.palette import FAINT, colour
from clusterreport.sections import waves
from clusterreport.sections.client import method, overview
from clusterreport.sections.deck.parts import note_on
from clusterreport.sections.findings import cases_of, summed
from clusterreport.sections.steering.wave import what_changed
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.sections.wording.sentences import starting
from clusterreport.sections.wording.statistics import on_weights
from clusterreport.sections.wording.values import quoted
from clusterreport.study_view import StudyView

_MOST_COLUMNS_NAMED = 5


def since_the_earlier_wave(study: StudyView) -> Slide | None:
    if (found := study.comparison) is None or not (sentences := what_changed(study)):
        return None
    sizes, counts = found.sizes, [counted(rows, cases_of(study).removesuffix("s")) for rows in found.rows]
    title = waves.main_change(found, noun(study), cases_of(study)) or sentences[0].removesuffix(".")
    then, now = zip(*(waves.then_and_now(each, True) for each in sizes), strict=True)
    colours = [colour(each.present[0].style) if len(each.present) == 1 else FAINT for each in sizes]
    bars = on_one_scale(
        Bars(Cell("Share in the earlier wave", counts[0]), then, [FAINT] * len(sizes)),
        Bars(Cell("Share now", counts[1]), now, colours),
    )
    rows = [[strong(waves.labels_of(each.present or each.earlier)), waves.fate_of(each)] for each in sizes]
    lead = " ".join(each for each in sentences if each != f"{title}.")
    notes = "A change is named only if it is significant.", found.moves and waves.turnover(found.moves)
    shown = table([Cell(noun(study).capitalize()), Cell("Change", width=14)], rows)
    return Slide(title, shown, lead, bars=bars, note=note_on(study, None, notes, found.notes, bars=bars))


def how_it_was_made(study: StudyView) -> Slide:
    cases, what, data = cases_of(study), noun(study), study.data
    names = [quoted(study, column) for column in study.clusters.profiles.by_strength]
    columns = listing(names[:_MOST_COLUMNS_NAMED] + ["others"] * (len(names) > _MOST_COLUMNS_NAMED))
    size = counted(len(data.rows), cases.removesuffix("s"))
    is_supplied = study.featured.original.kind in ("user", "truth")
    parts = {
        "Data": [
            f"{size} from {data.name}." if data.name else f"{size}.",
            method.rolled_up(study),
            summed(study),
            on_weights(study),
        ],
        "Formed by": f"{starting(columns)}." if columns and not is_supplied else "",
        "Method": [method.method(study), overview.steering(study)],
        "Real groups?": overview.nature(study),
        "Confidence": method.how_sure(study),
        "Reliability": overview.reliability(study),
        "Privacy": ""
        if data.disclosure.is_exact
        else f"Figures that would rest on {data.disclosure.too_few(cases)} are blurred or left out.",
    }
    rows = [[strong(name), text] for name, part in parts.items() if str(text := join(part, between=" "))]
    title = f"How the {what}s were found, and how far to trust them"
    return Slide(title, table([Cell(width=16), Cell(width=84)], rows), note=method.EVIDENCE)


def labels_in_full(study: StudyView, slides: list[Slide]) -> list[Slide]:
    shown = overview.full_texts(
        study,
        [each.table for each in slides],
        [bars.heading.content for each in slides for bars in each.bars],
    )
    return [Slide(overview.FULL_TEXTS, shown, is_reference=True)] if shown else []
