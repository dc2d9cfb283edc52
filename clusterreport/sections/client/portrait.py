"""One cluster: its key figures, and where it differs from all rows."""

import math
from collections.abc import Iterator

from clusterreport.exhibits.blocks import Fact
from clusterreport.exhibits.formats import percent
from clusterreport.profiling.breakdown import Statistic
from clusterreport.sections.findings import cases_of, per_case, stakes, whole_of
from clusterreport.sections.page_one.cluster_table import size_cell
from clusterreport.sections.page_one.outcomes import outcomes
from clusterreport.sections.wording.sentences import starting
from clusterreport.sections.wording.statistics import headline_of, times, value_of
from clusterreport.sections.wording.structure import cluster_stability
from clusterreport.study_view import StudyView

OWN, OTHER = "What sets it apart", "What else is known of it"


def facts(study: StudyView, code: int) -> Iterator[Fact]:
    size = size_cell(study, code, cases_of(study))
    yield Fact("Size", str(size.content), str(size.note))
    for outcome in outcomes(study):
        lift = times(outcome.lifts[code])
        detail = f"{lift} the {outcome.overall} overall" if lift else f"{outcome.overall} overall"
        yield Fact(starting(outcome.label), str(outcome.by_cluster[code]), detail)
    for kind, total in stakes(study):
        if kind == "value" and not math.isnan(total.values[code]):
            mean = per_case(study, total)
            detail = f"{value_of(study, mean, code)} each; {value_of(study, mean, -1)} overall"
            yield Fact(f"Share of {whole_of(study, total)}", str(value_of(study, total, code)), detail)
    yield from reliability(study, code)


def reliability(study: StudyView, code: int) -> Iterator[Fact]:
    if stability := study.stability:
        overlap = stability.jaccard[code]
        yield Fact(
            "Reliability",
            cluster_stability(study, code, overlap),
            f"{percent(overlap)} of it comes back in repeats",
        )


def other_differences(study: StudyView, code: int) -> list[Statistic]:
    """The significant ones in columns that were not clustered, the largest first. Outcomes are left out."""
    breakdown, stated = study.clusters.breakdown, {outcome.column for outcome in outcomes(study)}
    tested = (headline_of(study, column, code) for column in breakdown.tested if column not in stated)
    found = [each for each in tested if each and breakdown.direction(each, code)]
    return sorted(found, key=lambda each: -abs(each.effect[code]))
