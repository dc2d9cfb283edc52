"""Data and options in, a bundle out."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from clusterreport.bundle.config import side_files
from clusterreport.bundle.folder import check_bundle_target, install
from clusterreport.bundle.interrupts import interruptible
from clusterreport.bundle.manifest import MANIFEST, Manifest, read_manifest
from clusterreport.catalog.writers import check_formats
from clusterreport.errors import InputError
from clusterreport.files import parts
from clusterreport.option_help import lists_options
from clusterreport.options import AFTER_ANALYSIS, CHOICE_OPTIONS, OUTPUT_OPTIONS, Options, flag
from clusterreport.progress import LOGGER, stage
from clusterreport.runner.failure import keeping_failed_notebook
from clusterreport.runner.kernel import Kernel

if TYPE_CHECKING:
    from clusterreport.analysis import Analysis
    from clusterreport.study import Study

REPORTS = Path("reports")
_PRELOADED = ("clusterreport.study", "clusterreport.sections")


@dataclass(frozen=True)
class Published:
    folder: Path
    manifest: Manifest
    notes: list[str]


@lists_options(OUTPUT_OPTIONS[1:])
def report(data: Any, out: str | os.PathLike | None = None, **options: Any) -> Path:
    """Write the whole bundle: the report, its notebook, the labels, the scores and the model.

    Parameters
    ----------
    data : Study, path, DataFrame or array
        A study gives the same bundle as the command with its options, choice and names. Nothing is
        searched again. The bundle's notebook starts from the data, so the input files must be unchanged.
    out : path, optional
        The bundle's folder. Default: reports/<name of the file>.
    **options
        Those listed below and, unless `data` is a study, those of `analyze`.

    Returns
    -------
    pathlib.Path
        The bundle's folder.

    Examples
    --------
    >>> cr.report("penguins.csv", k="2-5", formats="html")
    >>> cr.report(study.choose("ward-4", names={1: "Loyal"}), out="reports/segments")
    """
    with interruptible(), Kernel() as kernel, TemporaryDirectory(prefix="clusterreport-") as scratch:
        kernel.start(*_PRELOADED)
        from clusterreport.steering.answers import with_known_rows
        from clusterreport.study import Study
        from clusterreport.user_labels.vectors import attach_vectors

        analysis = None
        if isinstance(data, Study):
            analysis = data.analysis if _serves(data, options) else None
            data, options = _as_command(data, options, Path(scratch))
            out = out or options["out"]
        if isinstance(data, str | os.PathLike):
            data = Path(data)
            out = out or REPORTS / stem(data)
        source, values = attach_vectors(data, with_known_rows(data, options))
        published = publish(source, _recordable(Options.parse({**values, "out": out})), kernel, analysis)
    for note in published.notes:
        LOGGER.warning("%s", note)
    return published.folder


def _serves(study: "Study", given: dict[str, Any]) -> bool:
    """Whether its analysis is the one that the bundle's notebook would make."""
    now, then = study.options, study.analysis.options
    has_same_known = (now.known, now.known_file, now.ignore) == (then.known, then.known_file, then.ignore)
    return has_same_known and given.keys() <= set(AFTER_ANALYSIS) and not (now.like or now.estimators)


def _as_command(study: "Study", given: dict[str, Any], scratch: Path) -> tuple[Any, dict[str, Any]]:
    """The data and options that make this study."""
    side_files = {role: path for role, (path, _) in study.analysis.side_files.items()}
    values = dict(study.options) | side_files
    for name in given:
        if name in Options.model_fields and name not in (*OUTPUT_OPTIONS, "jobs"):
            raise InputError(
                f"A study is reported as it is, so '{name}' cannot be given here. Pass it to "
                f"{'study.choose' if name in (*CHOICE_OPTIONS, 'known') else 'cr.analyze'} first."
            )
    study.analysis.check_inputs()
    if earlier := study.analysis.earlier:  # its bundle may have gone since
        from clusterreport.bundle.earlier import write_earlier

        values["like"] = write_earlier(replace(earlier, data_sha256=None), scratch)
    return study.analysis.source, values | given


def _recordable(options: Options) -> Options:
    """With scikit-learn objects as the specs that a config can hold."""
    if not options.estimators:
        return options
    from clusterreport.methods.estimator_specs import to_spec

    return options.model_copy(update={"estimators": [to_spec(each) for each in options.estimators]})


def publish(source: Any, options: Options, kernel: Kernel, analysis: "Analysis | None" = None) -> Published:
    """Build the bundle of a Path, DataFrame or array, from any `analysis` of it, and put it in place."""
    name = stem(source) if isinstance(source, Path) else "data"
    folder = Path(options.out or REPORTS / name).expanduser()
    check_bundle_target(folder)
    with TemporaryDirectory(prefix="clusterreport-") as scratch:
        with keeping_failed_notebook(folder):
            files, notes = build(
                source,
                options.model_copy(update={"out": str(folder)}),
                kernel,
                Path(scratch),
                analysis or True,
            )
        return deliver(files, notes, folder, input_files(source, options))


def build(
    source: Any, options: Options, kernel: Kernel, scratch: Path, reuse: "Analysis | bool" = False
) -> tuple[dict[str, Path], list[str]]:
    """As `assemble`, in `scratch`. The kernel stays up only if it is fit for another run."""
    inputs = input_files(source, options)
    check_formats(options.formats)
    stage("Starting")
    kernel.start(*_PRELOADED)
    # Imported only now, so that both processes load their libraries at the same time.
    from clusterreport.runner.assemble import assemble

    try:
        return assemble(source, options, inputs, kernel, scratch, reuse)
    except BaseException:
        kernel.stop()
        raise
    finally:
        if options.notebook is not None:  # the user's code may have changed anything
            kernel.stop()


def deliver(files: dict[str, Path], notes: list[str], folder: Path, inputs: dict[str, Path]) -> Published:
    notes = notes + install(files, folder, keep=[file for path in inputs.values() for file in parts(path)])
    return Published(folder, read_manifest(files[MANIFEST].parent), notes)


def input_files(source: Any, options: Options) -> dict[str, Path]:
    """The absolute path of each file that a run reads, by role."""
    files = ({"data": source} if isinstance(source, Path) else {}) | side_files(options)
    for role, path in files.items():
        if not parts(path.expanduser()):
            problem = "is not a file or a folder of Parquet files" if path.exists() else "does not exist"
            which = "the path" if role == "data" else f"the path of {flag(role)}"
            raise InputError(f"'{path}' {problem}. Check {which}.")
    return {role: path.expanduser().absolute() for role, path in files.items()}


def stem(path: Path) -> str:
    """A file's name without .csv, .csv.gz and the like, fit to name a folder."""
    return Path(path.name.removesuffix(".gz")).stem.strip(". ") or "data"
