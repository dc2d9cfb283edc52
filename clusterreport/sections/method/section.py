"""What was done with the data: every automatic choice, with its reason and the flag that changes it."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.limits import USUAL_KS
from clusterreport.catalog.methods import METHODS, method_name, method_of
from clusterreport.columns.roles import FEATURE_ROLES
from clusterreport.decisions import by_effect, flags, worded
from clusterreport.exhibits.blocks import Heading, footnote, paragraph
from clusterreport.exhibits.formats import as_count
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.tables import Cell, table
from clusterreport.exhibits.text import code, join, strong
from clusterreport.phrases import counted, listing
from clusterreport.preparation.dataset import Column
from clusterreport.sections.method.paragraph import for_a_paper
from clusterreport.sections.method.portable import new_rows
from clusterreport.sections.wording.cluster_names import sampled
from clusterreport.sections.wording.values import name_or_label, relabelled
from clusterreport.sections.wording.views import other_views, views_table
from clusterreport.study_view import StudyView

_OTHER_ROLES = {
    "id": "ID",
    "weight": "Weight",
    "describe": "Describes",
    "truth": "Known classes",
    "known": "Known rows",
    "target": "Target",
    "labels": "Your clustering",
    "ignored": "Left out",
}
_MOST_LINES = 40


def method_section(study: StudyView) -> Section:
    """Column roles, choices made in reading and sampling, and the methods that ran or did not."""
    views = other_views(study, [study.featured.name])
    exception = [f"Those that this report describes were found on {view.title}." for view in views]
    return Section(
        Heading("Data and method"),
        paragraph(join(study.pool.view.preparation.note, exception, between=" ")),
        of=study,
        columns=_columns,
        choices=_choices,
        methods=lambda study: [_methods(study), views_table(study)],
        new_rows=new_rows,
        paragraph=for_a_paper,
    )


def role_name(role: str) -> str:
    return COLUMN_TYPES[role].name if role in COLUMN_TYPES else _OTHER_ROLES[role]


def _columns(study: StudyView) -> list[Any]:
    alike: dict[tuple[str, str, str, str | None], list[Column]] = defaultdict(list)
    for column in study.data.columns:
        alike[column.role, column.reason, column.treatment, column.flag].append(column)
    # If not all fit, columns with a role of their own come first, and then the largest groups.
    kept = set(sorted(alike, key=lambda key: (key[0] in FEATURE_ROLES, -len(alike[key])))[:_MOST_LINES])
    more = sum(len(columns) for key, columns in alike.items() if key not in kept)
    rows: list[list[Any]] = []
    for key in [key for key in alike if key in kept]:
        role, reason, treatment, flag = key
        names = [name_or_label(study, column.name) for column in alike[key]]
        missing = as_count(sum(column.missing for column in alike[key]) or math.nan)
        listed = listing(names, 24 if len(names) <= 25 else 6)
        rows.append([listed, role_name(role), reason, treatment, missing, _flag(flag)])
    header: list[Any] = [Cell("Column", width=30), "Role", Cell("Why", width=18), "Treatment", "Missing"]
    has_unclustered_rows = len(study.data.rows) < study.data.n_rows
    return [
        Heading("Columns", 3),
        table([*header, "Change with"], rows, density="compact"),
        footnote(
            "Missing values include those of rows that were not clustered." if has_unclustered_rows else None,
            f"manifest.json has the roles of {counted(more, 'more column')}." if more else None,
        ),
    ]


def _flag(flag: str | None) -> Cell:
    return Cell(code(flag) if flag else "", fit="nowrap")


def _choices(study: StudyView) -> list[Any]:
    data, pool, options = study.data, study.pool, study.options
    choices = [(worded(alike), flags(alike)) for alike in by_effect(relabelled(study, data.decisions))]
    if rows := sampled(study, len(pool.sample)):
        ran = {fit.method for fit in pool.fits if fit.is_prepared}
        whole = [method.name for method in METHODS.values() if method.refine and method.key in ran]
        on_all_rows = whole and not pool.space.uses_mds
        fitted = f"{listing(whole)} on the prepared columns used all rows. " if on_all_rows else ""
        extended = f" {fitted}All else was fitted to the sample and extended to the remaining rows."
        choices.append((f"All indexes and stability use {rows}.{extended if pool.fits else ''}", "--sample"))
    if pool.space.uses_mds:
        axes = counted(pool.space.coordinates.shape[1], "axis", "axes")
        text = f"Methods and indexes that need coordinates use classical MDS, with {axes}."
        choices.append((text, "--metric"))
    if pool.fits:
        is_range = len(pool.ks) > 2 and len(pool.ks) == pool.ks[-1] - pool.ks[0] + 1
        ks = f"{pool.ks[0]} to {pool.ks[-1]}" if is_range else listing(map(str, pool.ks), 12, "or")
        is_capped = pool.ks[-1] < (options.k or USUAL_KS)[-1]
        capped = " The data has too few different rows for more." if is_capped else ""
        further = sorted({fit.k for fit in pool.fits if fit.k > pool.ks[-1]})
        beyond = f" Some fits with {listing(map(str, further), 6, 'or')} were kept too." if further else ""
        choices.append((f"Methods were asked for {ks} clusters.{capped}{beyond}", "--k"))
    if (study.scores["coverage"] < 1).any():
        fates = {"attach": "joined the cluster of its nearest clustered row", "drop": "was left out"}
        text = f"For scoring, each row that a clustering calls noise {fates[options.noise]}."
        choices.append((text, "--noise"))
    choices.append((f"Every random choice used the seed {options.seed}.", "--seed"))
    return [Heading("Other choices", 3), decisions_table("Choice", choices)]


def decisions_table(heading: str, lines: Iterable[tuple[str, str]]) -> Any:
    """Each line is a sentence, and the flags that change what it says."""
    return table([heading, "Change with"], [[text, _flag(flag)] for text, flag in lines], density="compact")


def _methods(study: StudyView) -> list[Any]:
    pool = study.pool
    outcomes = {fit.method: "" for fit in pool.fits}
    outcomes |= {method: f"No result: {cause}." for method, cause in pool.failures.items()}
    outcomes |= {method: f"Skipped: {cause}." for method, cause in pool.skipped.items()}
    rows: list[list[Any]] = [
        [
            Cell(method_name(method), fit="nowrap"),
            join(method_of(method).description or "Your own clusterer.", " ", strong(outcome)),
        ]
        for method, outcome in outcomes.items()
    ]
    partly = [method.name for method in map(method_of, outcomes) if not method.keeps_all_fits]
    twins = len(pool.fits) - sum(c.kind in ("fitted", "supervised") for c in pool.candidates.values())
    return [
        Heading("Methods", 3),
        table(["Method", "What it does"], rows, density="compact")
        or paragraph("Only your own clusterings were candidates."),
        footnote(
            "A fixed set of methods always runs too, since confidence rests on how far they agree."
            if study.evidence.expected_ari
            else None,
            f"Of {listing(partly, 12)}, and of other views, only the promising fits are kept."
            if partly and study.options.searches_all(bool(study.data.user_labels))
            else None,
            f"Identical clusterings are merged: {len(pool.fits):,} fits gave "
            f"{counted(len(pool.fits) - twins, 'candidate')}."
            if twins
            else None,
        ),
    ]
