"""manifest.json and batch.json: what was found, from which inputs, and which files were written."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from clusterreport.errors import InputError
from clusterreport.files import hash_file

FORMAT = 3
MANIFEST = "manifest.json"
SCORES = "scores.csv"
LABELS = "labels.csv"
CONFIDENCE_DIGITS = 3  # in that file
MODEL = "model.json"
EARLIER = "earlier.json"
CONFIG = "config.yaml"
NOTEBOOK = "report.ipynb"
TEMPLATE = "template.ipynb"
BATCH = "batch.json"
SENTENCE_MODEL = "sentence model"  # among the versions, as NAME@REVISION


class VerdictRecord(BaseModel):
    structure: str
    recommended: str | None
    finalists: list[str]
    chosen: str | None  # the clustering in `cluster` of labels.csv, and in model.json
    confidence: str | None = None  # format 1 has none
    match: dict[str, float] | None = None  # low, mean and high; formats 1 and 2 have none

    @model_validator(mode="before")
    @classmethod
    def _format_1_keeps_the_recommendation(cls, fields: Any) -> Any:
        return {"chosen": fields.get("recommended")} | fields if isinstance(fields, dict) else fields


class Input(BaseModel):
    """A file that the run read. A DataFrame has no name."""

    name: str | None
    sha256: str


class MethodRecord(BaseModel):
    """How one method did on one data set."""

    aims: dict[str, float]  # its best eligible clustering's overall score under each aim
    profile: dict[str, float]  # each index, calibrated at the same k, averaged over its clusterings
    ari: float | None  # of its best eligible clustering, with the first truth


class EditRecord(BaseModel):
    edit: dict[str, Any]  # as in the config
    clusters: list[str]  # the final ones that hold the rows which it touched


class Findings(BaseModel):
    """The part of the manifest that comes from the study."""

    verdict: VerdictRecord
    headline: str
    recommended_title: str | None
    ari: float | None  # of the recommended clustering, with the first truth
    rows: int
    columns: dict[str, str]
    data: Input
    versions: dict[str, str]
    methods: dict[str, MethodRecord]
    edited_from: str | None = None  # the candidate that the edits start from
    edits: list[EditRecord] = []
    names: dict[str, str] = {}  # the analyst's, by cluster
    clusters_checksum: str | None = None  # formats 1 and 2 have none


class Manifest(Findings):
    format: int = FORMAT
    generator: Literal["clusterreport"]
    side_files: dict[str, Input]  # by option, as in `config.SIDE_FILES`
    fingerprint: str  # of the inputs, options and version: equal for runs that must agree
    files: dict[str, str]  # path in the bundle -> SHA-256 as written

    @property
    def inputs(self) -> dict[str, Input]:
        return {"data": self.data, **self.side_files}


class BatchEntry(BaseModel):
    """One data set of a batch: its bundle's folder, and what was found or why it failed."""

    folder: str
    file: str
    report: str | None = None  # the file in the folder to link to
    findings: Findings | None = None
    error: str | None = None


class Batch(BaseModel):
    format: int = FORMAT
    generator: Literal["clusterreport"]
    title: str
    datasets: list[BatchEntry]
    files: dict[str, str]


def read_batch(folder: str | Path) -> Batch:
    try:
        return Batch.model_validate_json(Path(folder, BATCH).read_bytes())
    except (OSError, ValueError):
        raise InputError(f"'{folder}' has no readable {BATCH} from clusterreport.") from None


def read_manifest(folder: Path) -> Manifest:
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["generator"] == "clusterreport" and fields["format"] > FORMAT:
            raise InputError(
                f"'{folder}' has format {fields['format']}, and this version reads up to {FORMAT}. "
                "Upgrade clusterreport."
            )
        return Manifest.model_validate(fields)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"'{folder}' is not a report bundle: it has no readable {MANIFEST} from clusterreport."
        ) from None


def read_model(bundle: Path) -> dict | None:
    try:
        return json.loads((bundle / MODEL).read_bytes())
    except (OSError, ValueError):
        raise InputError(f"'{bundle / MODEL}' is missing or damaged. Get the bundle again.") from None


def write_record(path: Path, fields: dict) -> None:
    """Write a JSON record of `files`, with a checksum by which later edits to it are noticed."""
    text = json.dumps({**fields, "checksum": digest(fields)}, indent=2, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8")


def unedited_files(record: Path) -> set[str]:
    """Which of a record's files, and itself, are still exactly as clusterreport wrote them."""
    if not record.is_file():
        return set()
    folder = record.parent.resolve()
    fields = json.loads(record.read_bytes())
    checksum = fields.pop("checksum", None)
    unedited = {record.name} if checksum == digest(fields) else set()
    for name, sha256 in fields["files"].items():
        path = folder / name
        is_inside = path.resolve() == path and path.is_relative_to(folder)
        if is_inside and path.is_file() and hash_file(path) == sha256:
            unedited.add(name)
    return unedited


def digest(value: object) -> str:
    """The SHA-256 of JSON values."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
