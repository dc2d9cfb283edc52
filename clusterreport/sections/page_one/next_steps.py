"""What the reader can do next."""

from collections.abc import Iterator
from typing import Any

from clusterreport.exhibits.blocks import Heading, bullets
from clusterreport.exhibits.text import Text, code, join
from clusterreport.phrases import listing
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.study_view import StudyView


def next_steps(study: StudyView) -> list[Any]:
    return [Heading("What to do next", 3), bullets(_steps(study))]


def _steps(study: StudyView) -> Iterator[Text]:
    if not study.chosen:
        yield join("Try other columns (", code("--use"), ") or methods (", code("--methods"), ").")
        yield "Look for a few unusual rows, which can also be the cause."
        return
    what = noun(study)
    if study.structure.continuum:
        yield f"A row’s position along the continuum says more than its {what}, and is in labels.csv."
    elif study.verdict.structure == "none" and not study.steps:
        yield join("Groups may show in fewer or other columns (", code("--use"), ").")
    elif study.confidence in ("low", "medium") and not study.data.truths:
        how = join(code("clusterreport ask"), ", then ", code("--known"))
        yield join("If you can, give the right group of 20 rows: that usually helps (", how, ").")
    ks = sorted({each.k for each in study.shown} - {study.featured.k})
    if ks and not study.overrules:
        others = f"“Other readings” has {listing(map(str, ks), last='or')} {what}s"
        yield join(f"For another level of detail, {others} (", code("--choose"), ").")
    naming = None if study.names else join(", and name them (", code("--names"), ")")
    yield join(f"Check that the {what}s make sense to you", naming, f". labels.csv has each row’s {what}.")
