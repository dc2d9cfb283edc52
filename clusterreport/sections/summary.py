"""What the cells of a batch's summary display."""

import math
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

import pandas as pd

from clusterreport.bundle.benchmark import Benchmark
from clusterreport.bundle.manifest import Batch, BatchEntry, Findings
from clusterreport.catalog.aims import AIMS
from clusterreport.catalog.indexes import INDEXES, Index
from clusterreport.catalog.methods import method_name
from clusterreport.columns.roles import FEATURE_ROLES
from clusterreport.exhibits.blocks import Heading, Title, bullets, footnote, hint, paragraph
from clusterreport.exhibits.formats import as_count, as_score, as_share
from clusterreport.exhibits.section import Section
from clusterreport.exhibits.tables import Cell, TableBlock, table
from clusterreport.exhibits.text import Text, join, link, muted, strong
from clusterreport.phrases import counted, listing
from clusterreport.plotting.palette import HIGH_SHADE, LOW_SHADE
from clusterreport.sections.wording.sentences import sentence

_STRUCTURES = {"clear": "clear groups", "weak": "weak structure", "none": "no sign of groups"}
_FEW_DATA_SETS = 10


def verdicts(batch: Batch) -> Section:
    """Each data set's verdict with a link to its report, and those that failed."""
    done = [(entry, entry.findings) for entry in batch.datasets if entry.findings]
    failed = [entry for entry in batch.datasets if not entry.findings]
    levels = Counter(findings.verdict.structure for _, findings in done)
    tally = [f"{levels[level]:,} with {words}" for level, words in _STRUCTURES.items() if levels[level]]
    tally += [f"{len(failed):,} without a report"] if failed else []
    has_truth = any(findings.ari is not None for _, findings in done)
    header = ["Data set", "Rows", "Columns used", "Structure", "Recommended", "Confidence", "Likely ARI"]
    header += ["ARI"] if has_truth else []
    return Section(
        Title(batch.title),
        Heading("Verdicts"),
        paragraph(f"{counted(len(batch.datasets), 'data set')}: {listing(tally)}."),
        hint("Each name leads to its full report.") if done else None,
        table(header, (_verdict_row(entry, findings)[: len(header)] for entry, findings in done)),
        footnote(
            levels["none"] and "With no sign of groups, the recommended clustering only slices the data.",
            "Likely ARI is the match with real groups to expect, 8 times in 10, from 0 (chance) to 1. "
            "Confidence follows from it."
            if done
            else None,
            has_truth
            and "ARI is the recommendation’s match with the known classes: 1 is perfect, 0 is chance.",
        ),
        Heading("Without a report", 3) if failed else None,
        bullets(join(strong(entry.folder), ": ", entry.error) for entry in failed),
    )


def _verdict_row(entry: BatchEntry, findings: Findings) -> list:
    structure, match = findings.verdict.structure.capitalize(), findings.verdict.match
    return [
        link(entry.folder, quote(f"{entry.folder}/{entry.report}")),
        as_count(findings.rows),
        as_count(sum(role in FEATURE_ROLES for role in findings.columns.values())),
        strong(structure) if findings.verdict.structure == "clear" else structure,
        findings.recommended_title or muted("None is eligible"),
        (findings.verdict.recommended and findings.verdict.confidence or "").capitalize(),
        Cell(f"{match['low']:g} to {match['high']:g}" if match else "", fit="nowrap"),
        as_score(math.nan if findings.ari is None else findings.ari),
    ]


def methods_by_aim(results: Benchmark | None) -> Section:
    """Which method serves which aim, across the data sets."""
    if results is None or results.aims.empty:
        return Section()
    has_truth = results.ari.notna().any()
    header = ["Method", "Eligible", *results.aims.columns, *(["Mean ARI"] if has_truth else [])]
    rows: Iterator[list[Cell | Text]] = (
        [
            Cell(method_name(method), fit="nowrap"),
            f"{results.eligible[method]:,}/{results.datasets[method]:,}",
            *(_standing(share, results.wins.loc[method, aim]) for aim, share in shares.items()),
            *([as_score(results.ari[method])] if has_truth else []),
        ]
        for method, shares in results.aims.iterrows()
    )
    most = results.datasets.max()
    return Section(
        Heading("Which method suits which aim"),
        paragraph("No method is best for every purpose. On these data sets, the strongest for each aim is:"),
        bullets(
            join(strong(aim), f" ({AIMS[aim].purpose}): {_leaders(results.aims[aim])}.")
            for aim in results.aims
        ),
        hint(
            "The share of the other methods that a method’s best eligible clustering beats, averaged over "
            "the data sets; 50% is middling. In brackets, how often it came first or tied for first."
        ),
        table(header, rows, density="compact"),
        footnote(
            "Eligible counts the data sets on which the method found a clustering fit to recommend, out of "
            "those on which a fit of it was kept. It comes last under an aim for which it has none; under "
            "gaussian, only what a mixture also found is eligible.",
            has_truth
            and "Mean ARI is the agreement with the known classes of its highest-ranked such clustering, and "
            "counts 0 where it found none.",
            most < _FEW_DATA_SETS
            and sentence(f"with only {counted(most, 'data set')}, the order is a rough guide"),
        ),
    )


def methods_by_aspect(results: Benchmark | None) -> Section:
    """What each method is good and bad at, index by index."""
    if results is None or results.profile.empty:
        return Section()
    indexes = [index for key, index in INDEXES.items() if key in results.profile]
    aims = list(dict.fromkeys(index.aim for index in indexes))
    middle = len(aims) // 2  # one table would be split in mid-aim
    halves = [[index for index in indexes if index.aim in half] for half in (aims[:middle], aims[middle:])]
    return Section(
        Heading("What each method is good at"),
        hint(
            "The same standing for each aspect of quality (Hennig 2013). Every kept clustering of a method "
            "counts, eligible or not, calibrated against others with as many clusters. "
            f"{HIGH_SHADE.capitalize()} is a strength, {LOW_SHADE} a weakness."
        ),
        [_aspect_table(results, half) for half in halves if half],
        Heading("The aspects", 3),
        table(["Aspect", "Reading"], ([index.name, index.reading] for index in indexes), density="compact"),
    )


def _aspect_table(results: Benchmark, indexes: list[Index]) -> TableBlock | None:
    rows: Iterator[list[Cell | Text]] = (
        [Cell(method_name(method), fit="nowrap"), *(_standing(shares[index.key]) for index in indexes)]
        for method, shares in results.profile.iterrows()
    )
    header = ["Method", *(index.name for index in indexes)]
    return table(header, rows, groups=["", *(index.aim for index in indexes)], density="compact")


def _standing(share: float, wins: int = 0) -> Cell:
    return Cell(join(as_share(share), f"\u00a0({wins})") if wins else as_share(share), shade=2 * share - 1)


def _leaders(shares: pd.Series) -> str:
    return listing((method_name(method) for method in shares.index[shares >= shares.max() - 1e-9]), most=3)
