"""How the clusters were made, in a few sentences."""

from clusterreport.phrases import counted
from clusterreport.sections.page_one.how_sure import confidence
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.study_view import StudyView

EVIDENCE = "The full report has the evidence."


def rolled_up(study: StudyView) -> str | None:
    if (roll_up := study.data.preparation.roll_up) is None:
        return None
    period = " from {} to {}".format(*map(roll_up.time_text, roll_up.span)) if roll_up.span else ""
    return f"The lines{period} were rolled up for each {roll_up.key}."


def how_sure(study: StudyView) -> str:
    """The confidence of page one, in short. None without groups to match."""
    if study.verdict.structure == "none" or not (fact := confidence(study)):
        return ""
    text = f"{fact.value} ({str(fact.detail).lower()})."
    if match := study.match:
        text += f" The match with real groups is probably {match.low:g} to {match.high:g}, where 1 is exact."
    return text


def method(study: StudyView) -> str:
    featured = study.featured.original
    columns, compared = len(featured.view.preparation.encoders), len(study.contenders)
    source = f"The {noun(study)}s were supplied by the analyst"
    if featured.kind != "user":
        is_text = columns == 1 and featured.view.is_mostly_embedding and study.clusters.keywords
        basis = "the meaning of the texts" if is_text else counted(columns, "column")
        source = featured.source + (f" on {basis}" if columns else "")
    chooser = " by the analyst" if featured.name != study.verdict.recommended else ""
    if study.followed and study.followed.candidate is featured and chooser:
        chooser = " to follow the earlier wave"
        source = (
            f"The {noun(study)}s follow those of the earlier wave" if featured.kind == "derived" else source
        )
    if compared > 1 and featured.kind != "derived":
        source += f", chosen{chooser} from {compared:,} candidates"
    edits = len(study.options.edit)
    return f"{source}." + (f" The analyst then made {counted(edits, 'edit')}." if edits else "")
