"""The earlier wave, as page one and the brief tell of it."""

from clusterreport.exhibits.text import Text, join
from clusterreport.phrases import counted
from clusterreport.sections.steering.account import Account
from clusterreport.sections.waves import events, movements, named
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.study_view import StudyView
from clusterreport.waves.comparison import NOISE_LABEL

_MOST_EVENTS = 4


def account(study: StudyView) -> Account | None:
    if (found := study.comparison) is None:
        return None
    earlier = found.source or "an earlier wave"
    decided = f"The run follows the {noun(study)}s of {earlier}."
    if study.followed is None:
        decided = f"The {noun(study)}s are named after, and compared with, those of {earlier}."
    return Account(decided, join(what_changed(study), _against_the_search(study), between=" "))


def what_changed(study: StudyView) -> list[str]:
    found, what = study.comparison, noun(study)
    if found is None or study.analysis.earlier is None:
        return []
    before = study.analysis.earlier.k
    again = sum(size.fate == "same" and size.present != [NOISE_LABEL] for size in found.sizes)
    sentences = [f"Every earlier {what} is found again."]
    if again < before:
        verb = "is" if again < 2 else "are"
        sentences = [f"Of the {counted(before, f'earlier {what}')}, {again or 'none'} {verb} found again."]
    happened = events(found, what)
    if len(happened) > _MOST_EVENTS + 1:
        happened[_MOST_EVENTS:] = [f"There are {len(happened) - _MOST_EVENTS} more such changes."]
    sentences += happened
    if all(size.finding == "chance" for size in found.sizes):
        sentences.append("No size has clearly changed.")
    return sentences + movements(found, what)


def _against_the_search(study: StudyView) -> Text:
    followed, earlier, recommended = study.followed, study.analysis.earlier, study.verdict.recommended
    if followed is None or earlier is None:
        return ""
    if followed.has_other_k:
        return f"Another number of {noun(study)}s was asked for, so the search’s own are used."
    if followed.candidate is None:
        return f"The new rows do not bear out the earlier {noun(study)}s, so the search’s own are used."
    strained = [earlier.wave.clusters[code] for code in followed.strained]
    differs = recommended not in (None, followed.candidate.name)
    parts = counted(study.candidates[recommended].k, noun(study)) if recommended else ""
    return join(
        f"The new rows fit {named(strained, noun(study))} less well than the earlier ones did."
        if strained
        else None,
        f"By itself, the search would recommend another division, into {parts}." if differs else None,
        between=" ",
    )
