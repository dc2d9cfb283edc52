"""A study, written as the files of a bundle."""

import json
import platform
import re
from contextlib import suppress
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

import pandas as pd

from clusterreport.bundle.benchmark import method_records, truth_agreement
from clusterreport.bundle.earlier import write_earlier
from clusterreport.bundle.manifest import (
    CONFIDENCE_DIGITS,
    LABELS,
    MODEL,
    SCORES,
    SENTENCE_MODEL,
    EditRecord,
    Findings,
    Input,
    VerdictRecord,
)
from clusterreport.bundle.matching import clusters_checksum
from clusterreport.bundle.model_file import rules_as_stored
from clusterreport.bundle.tables import csv_file, row_keys, side_by_side, write_csv
from clusterreport.columns.types.text import TextEncoder
from clusterreport.steering.edits import descendants, edit_steps
from clusterreport.study_view import StudyView
from clusterreport.version import __version__


def write_results(study: StudyView, folder: Path) -> None:
    """Write scores.csv, labels.csv, model.json and, after an earlier wave, earlier.json."""
    with csv_file(folder / SCORES) as scores, csv_file(folder / LABELS) as labels:
        write_csv(study.scores.rename_axis("candidate").reset_index(), scores)
        write_csv(_labels(study), labels)
    if study.analysis.earlier:
        write_earlier(study.analysis.earlier, folder)
    model = rules_as_stored(study)
    (folder / MODEL).write_text(json.dumps(model, ensure_ascii=False) + "\n", encoding="utf-8")


def findings(study: StudyView, headline: str) -> Findings:
    verdict, data = study.verdict, study.data
    recommended = verdict.recommended
    return Findings(
        verdict=VerdictRecord(**asdict(verdict), chosen=study.chosen.name if study.chosen else None),
        headline=headline,
        recommended_title=None if recommended is None else study.candidates[recommended].title,
        ari=truth_agreement(study, recommended),
        rows=data.n_rows,
        columns={column.name: column.role for column in data.columns},
        data=Input(name=data.name, sha256=data.sha256),
        versions=versions() | _sentence_model(study),
        methods=method_records(study),
        edited_from=study.featured.original.name if study.options.edit else None,
        edits=[
            EditRecord(edit=edit, clusters=clusters)
            for edit, clusters in zip(study.options.edit, descendants(edit_steps(study.steps)), strict=True)
        ],
        names=study.names,
        clusters_checksum=clusters_checksum(study),
    )


def _labels(study: StudyView) -> pd.DataFrame:
    """Only `cluster` bears the user's names, so the chosen candidate's own column gives their numbers."""
    data, chosen, numbered = study.data, study.chosen, study.numbered().clusterings
    cluster = pd.Series("", index=range(data.n_rows)) if chosen is None else chosen.labels
    names = dict.fromkeys([*study.verdict.finalists, *(c.name for c in (study.start, chosen) if c)])
    columns = [cluster.rename("cluster"), *(numbered[name].labels for name in names)]
    if (earlier := study.earlier_labels) is not None:
        columns.append(earlier)
    if (along := study.continuum) is not None:  # on a thin curve, a finer position would give a row's values
        columns += [each for _, each in (along if data.disclosure.is_exact else along.round(2)).items()]
    return side_by_side(row_keys(data.ids, data.n_rows), [*columns, *_certainty(study)])


def _certainty(study: StudyView) -> list[pd.Series]:
    """Where one number is clustered, a finer confidence and the stored rule would give it away."""
    if study.chosen is None:
        return [pd.Series("", range(study.data.n_rows), name=name) for name in ("confidence", "second")]
    sure, numbers = study.chosen.confidence(), study.featured.view.preparation.is_numeric.sum()
    digits = 1 if numbers == 1 and not study.data.disclosure.is_exact else CONFIDENCE_DIGITS
    return [sure["confidence"].round(digits), sure["second"]]


def versions() -> dict[str, str]:
    """Python, this package and the packages that it requires, of which the PDF engine may be absent."""
    required = [line for line in metadata.requires("clusterreport") or [] if "extra ==" not in line]
    names = [re.split(r"[^\w.-]", line)[0] for line in required]
    versions = {"python": platform.python_version(), "clusterreport": __version__}
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _sentence_model(study: StudyView) -> dict[str, str]:
    texts = [each for each in study.data.preparation.encoders if isinstance(each, TextEncoder)]
    return {SENTENCE_MODEL: f"{texts[0].model}@{texts[0].revision}"} if texts else {}
