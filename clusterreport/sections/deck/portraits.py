"""A slide for each cluster, and one on how to recognise them."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from clusterreport.exhibits.formats import as_score, as_share
from clusterreport.exhibits.slides import Bars, Slide, on_one_scale
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import Span, join, muted, strong
from clusterreport.phrases import counted
from clusterreport.plotting.palette import FAINT, look
from clusterreport.profiling.breakdown import Statistic
from clusterreport.profiling.rules_of_thumb import RuleOfThumb
from clusterreport.sections.client import overview, portrait
from clusterreport.sections.clusters.rules_of_thumb import accuracy_of, conditions, on_accuracy
from clusterreport.sections.clusters.words import on_words, quotes_of
from clusterreport.sections.deck.parts import MOST_IN_TWO_LINES, described, name_of, note_on, width_of_names
from clusterreport.sections.findings import NOTABLE, cases_of, cluster_finding, notable
from clusterreport.sections.wording.cluster_names import cluster_title, mark, noun, short_name
from clusterreport.sections.wording.sentences import in_lower_case
from clusterreport.sections.wording.statistics import cell_of, value_of
from clusterreport.sections.wording.topics import in_figures
from clusterreport.sections.wording.values import label
from clusterreport.study_view import StudyView

_LINES, _OTHER_LINES, _MOST_WORDS, _MOST_RULES_IN_LINES = 9, 3, 4, 5


def portrait_of(study: StudyView, code: int) -> Slide:
    slide = Slide(
        cluster_finding(study, code).text,
        None,
        join(
            mark(study.featured.style(code)),
            short_name(study, code) or cluster_title(study, code),
            between=" ",
        ),
        list(portrait.facts(study, code)),
        look(study.featured, code).colour,
        is_ranked=True,
    )
    others = [each for each in portrait.other_differences(study, code) if abs(each.effect[code]) >= NOTABLE][
        :_OTHER_LINES
    ]
    own = notable(study, code)[: _LINES - len(others)]
    if study.clusters.keywords and (study.pool.view.is_mostly_embedding or not own):
        return _with_words(study, code, slide)
    return _with_figures(study, code, slide, own, others) if own or others else slide


def _with_figures(
    study: StudyView, code: int, slide: Slide, own: list[Statistic], others: list[Statistic]
) -> Slide:
    rows: list[list[Any]] = []
    effects = []
    for each in own + others:
        if own and others and each is others[0]:
            rows.append([strong(portrait.OTHER), "", ""])
            effects.append(np.nan)
        figure = cell_of(study, each, code)
        rows.append(
            [
                overview.subject(study, each),
                replace(figure, shade=None, emphasis="best"),
                value_of(study, each, -1),
            ]
        )
        effects.append(np.nan if each.column in study.data.cycles else each.effect[code])
    header = [
        Cell(portrait.OWN if own else portrait.OTHER, width=60),
        Cell(f"This {noun(study)}", width=20),
        Cell(f"All {cases_of(study)}", width=20),
    ]
    shown, reach = table(header, rows), np.nanmax(np.abs([1, *effects]))
    values, colours = [as_score(effect, 1) for effect in effects], [slide.colour] * len(rows)
    bars = Bars(Cell("Lower  |  Higher"), values, colours, (-reach, reach), shows_values=False)
    notes = (
        "Bars show each difference against the spread of its column.",
        overview.on_figures(study, own + others),
    )
    return replace(slide, table=shown, bars=[bars], note=note_on(study, shown, notes))


def _with_words(study: StudyView, code: int, slide: Slide) -> Slide:
    column = next(each for each in study.data.typed if each.encoder.name in study.clusters.keywords)
    words = sorted(study.clusters.keywords[column.encoder.name][code], key=lambda w: -np.nan_to_num(w.share))
    quotes = [muted(each) for each in quotes_of(study, column, code)[:1]]
    slide = replace(slide, lead=join(slide.lead, quotes, between="  "))
    if not words:
        return slide
    own = [as_share(word.share, word.mark) for word in words]
    others = [as_share(word.others, word.others_mark) for word in words]
    bars = on_one_scale(
        Bars(Cell(f"This {noun(study)}"), own, [slide.colour] * len(words)),
        Bars(Cell("The others"), others, [FAINT] * len(words)),
    )
    name = label(study, column.encoder.name)
    note = note_on(
        study, None, f"The share of the {cases_of(study)} with each word in the column “{name}”.", bars=bars
    )
    return replace(slide, table=table(["Telling words"], ([w.text] for w in words)), bars=bars, note=note)


def _listed(study: StudyView, rule: RuleOfThumb, *, is_few: bool) -> Span:
    """A line for each column, if there is room."""
    if not is_few:
        return conditions(study, rule)
    groups = (list(group) for _, group in groupby(rule.conditions, key=lambda each: each.column))
    first, *rest = (conditions(study, replace(rule, conditions=each)) for each in groups)
    return Span((first, *(join(muted("and "), in_lower_case(str(each))) for each in rest)), "lines")


def recognition(study: StudyView, codes: list[int]) -> Slide | None:
    """By rules of thumb or, for texts, by words."""
    what, rules = noun(study), {code: rule for code in codes if (rule := study.clusters.rules[code])}
    header = [Cell(width=36 if rules and len(codes) <= MOST_IN_TWO_LINES else width_of_names(study, codes))]
    if not rules:
        if (words := next(iter(study.clusters.keywords.values()), None)) is None:
            return None
        texts = (in_figures(words[code][:_MOST_WORDS]) or muted("No word stands out") for code in codes)
        shown = table(
            [*header, Cell("Words and phrases", width=84)],
            zip((name_of(study, c) for c in codes), texts, strict=True),
        )
        title = f"How to recognise them: the words that tell each {what} from the others"
        return Slide(title, shown, note=note_on(study, shown, on_words(study)))
    accuracy = {code: accuracy_of(rule) for code, rule in rules.items()}
    rows: list[list[Any]] = [
        [
            described(study, code),
            _listed(study, rules[code], is_few=len(codes) <= _MOST_RULES_IN_LINES),
            *accuracy[code],
        ]
        if code in rules
        else [described(study, code), muted("No short rule fits"), "", ""]
        for code in codes
    ]
    shown = table([*header, Cell("Rule", width=64), Cell("Finds"), Cell("Right")], rows)
    finds = sorted((each for each, _ in accuracy.values() if each.value > 0), key=lambda each: each.value)
    claim = f"fits {len(rules)} of {counted(len(codes), what)}"
    if len(finds) == study.featured.k:
        claim = f"finds {' to '.join(dict.fromkeys(map(str, (finds[0], finds[-1]))))} of each {what}"
    title = f"How to recognise them: a short rule {claim}"
    return Slide(title, shown, note=note_on(study, shown, on_accuracy(study, cases_of(study))))
