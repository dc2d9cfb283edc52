"""The methods paragraph for a paper, and its references."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from clusterreport.catalog.methods import method_name
from clusterreport.catalog.references import REFERENCES
from clusterreport.columns.roles import FEATURE_ROLES
from clusterreport.decisions import by_effect, shortened
from clusterreport.exhibits.blocks import Heading, bullets, hint, paragraph
from clusterreport.exhibits.formats import fixed
from clusterreport.phrases import counted, listing
from clusterreport.sections.method.recipes import recipe
from clusterreport.sections.wording.structure import reason
from clusterreport.sections.wording.values import name_or_label, relabelled
from clusterreport.selection.wording import rule_text
from clusterreport.steering.edits import edit_steps
from clusterreport.steering.known_rows import known_among
from clusterreport.study_view import StudyView
from clusterreport.version import __version__

_MOST_TREATMENTS, _MOST_NAMES, _LETTERS_ON_CHANGES = 10, 12, 700
_FOUND = {"clear": "clear groups", "weak": "only weak signs of groups", "none": "no groups"}


def methods_text(study: StudyView) -> str:
    text, references = _with_references(study)
    return "\n\n".join([text, "\n".join(["References", *references])]) if references else text


def for_a_paper(study: StudyView) -> list[Any]:
    text, references = _with_references(study)
    lead = hint("To copy. The file config.yaml has every option, and repeats the analysis.")
    return [Heading("Methods paragraph", 3), lead, paragraph(text), bullets(references)]


def _with_references(study: StudyView) -> tuple[str, list[str]]:
    parts = (_preparation, _search, _origin, _edits, _checks)
    text = " ".join(sentence for part in parts for sentence in part(study))
    return text, [full for short, full in REFERENCES.items() if f"{short})" in text]


def _preparation(study: StudyView) -> Iterator[str]:
    data = study.data
    rows = counted(len(data.rows), "row") + (f" of {data.n_rows:,}" if len(data.rows) < data.n_rows else "")
    yield f"We clustered {rows} with clusterreport {__version__} (seed {study.options.seed})."
    yield from shortened(by_effect(relabelled(study, data.changes)), _LETTERS_ON_CHANGES)
    yield data.preparation.note
    treated = defaultdict(list)
    for column in data.columns:
        if column.role in FEATURE_ROLES:
            treated[column.treatment[:1].lower() + column.treatment[1:]].append(
                name_or_label(study, column.name)
            )
    told = [f"{listing(names, _MOST_NAMES)} ({how})" for how, names in treated.items()]
    if told and not data.preparation.is_matrix:
        more = ", and others as the report lists them" * (len(told) > _MOST_TREATMENTS)
        yield f"The columns were {'; '.join(told[:_MOST_TREATMENTS])}{more}."
    if data.preparation.metric == "euclidean" and not data.preparation.is_numeric.all():
        yield "Indicators were scaled so that two categories lay 1 apart."


def _search(study: StudyView) -> Iterator[str]:
    pool, ks = study.pool, [study.candidates[name].k for name in study.contenders]
    if len(ks) < 2:
        return
    sources = [method_name(key) for key in dict.fromkeys(fit.method for fit in pool.fits)]
    sources += ["our own labels"] * any(each.kind == "user" for each in pool.candidates.values())
    sizes = f"{min(ks)} to {max(ks)}" if min(ks) < max(ks) else str(ks[0])
    yield f"We compared {len(ks):,} clusterings with {sizes} clusters, from {listing(sources, 30)}."
    yield rule_text(study.evidence, study.choice)
    if study.choice.basis == "weights":
        whose = (
            "These weights are those of" if study.choice.aim.key == "hennig2013" else "Such a mean follows"
        )
        yield f"{whose} Hennig’s slides (Hennig 2013)."


def _origin(study: StudyView) -> Iterator[str]:
    """Of the clustering before any edit."""
    start, recommended, wave = study.featured.original, study.verdict.recommended, study.followed
    clusters, best = counted(start.k, "cluster"), study.candidates.get(recommended or "")
    if known := known_among(study.steps):
        yield (
            f"We put {counted(len(known.answers), 'row')} into {known.known.k} groups. Up to 200 partitions "
            "of the search voted on the group of every other row, weighted by the trained model and by how "
            f"well they fit those rows, and a linear discriminant refined the vote. This gave {clusters}."
        )
    elif start.kind == "derived":
        yield (
            f"The {clusters} follow an earlier wave: its rule placed the rows, and clusters whose rows had "
            "changed were replaced by those that the search ranked first."
        )
    elif start.kind in ("user", "truth"):
        yield f"The {clusters} were our own, given as {start.name}."
    else:
        yield f"The {clusters} ({start.name}) came from {recipe(start, study.pool.view)}"
    if study.chosen is None:
        yield "It ranked first, but no clustering could be recommended."
    elif best is None:
        yield "The program recommended no clustering."
    elif start.name == best.name:
        yield from ["It was the program’s recommendation."] * (len(study.contenders) > 1)
    else:
        why = " to follow the earlier wave" if wave and wave.candidate and start.kind != "derived" else ""
        yield f"We took it{why} in place of the program’s recommendation, {best.name}."
    if study.analysis.earlier:
        yield "Clusters that matched those of an earlier wave kept their numbers and names."


def _edits(study: StudyView) -> Iterator[str]:
    for step in edit_steps(study.steps):
        before, after = listing(step.names_before, 30), listing(step.names_after, 30)
        if step.parts is None:
            yield f"We then merged clusters {before}."
            continue
        parts = step.parts.candidate
        number = "we set" if "k" in step.edit else "the search chose"
        yield (
            f"We then split cluster {before} into {after}, a number that {number}. Its rows were prepared "
            f"and searched as a table of their own, and the parts came from {recipe(parts, study.pool.view)}"
        )


def _checks(study: StudyView) -> Iterator[str]:
    yield f"The program’s tests for structure found {_FOUND[study.evidence.structure.level]}."
    yield reason(study)
    name = study.featured.name
    if found := study.evidence.stability([name]).get(name):
        yield (
            f"Refits on subsamples (Hennig 2007) agreed with the result at a mean adjusted Rand index "
            f"(Hubert and Arabie 1985) of {fixed(found.ari)}."
        )
        if study.stability and fixed(study.stability.ari) != fixed(found.ari):
            yield f"With the choice made again too, they agreed at {fixed(study.stability.ari)}."
