"""One function for each command. Each returns whether it succeeded."""

import shlex
import sys
from pathlib import Path
from typing import Any

from clusterreport.assets import NOTEBOOKS
from clusterreport.bundle.config import bundle_options, override, read_config
from clusterreport.bundle.folder import check_writable
from clusterreport.bundle.manifest import NOTEBOOK
from clusterreport.catalog.dialects import find_dialect
from clusterreport.catalog.writers import NO_ENGINE, lacks_engine, writers_for
from clusterreport.errors import InputError
from clusterreport.options import KNOWN_OPTIONS, Options
from clusterreport.phrases import counted
from clusterreport.terminal import percentages, progress, show, tell, use_utf8_stdout

_QUICK_TO_SCORE = 100_000  # rows


def run(data: str, **flags: Any) -> bool:
    options = Options.parse(_values(**flags))
    from clusterreport.runner.kernel import Kernel
    from clusterreport.runner.report import publish

    with progress(), Kernel() as kernel:
        published = publish(Path(data), options, kernel)
    for note in published.notes:
        tell(note)
    show(published.manifest.headline)
    for name in [writer.file for writer in writers_for(options.formats)] or [NOTEBOOK]:
        show(f"Report: {published.folder / name}")
    return True


def ask(data: str, count: int = 20, out: str = "ask.csv", **flags: Any) -> bool:
    options, path = Options.parse(_values(**flags)), Path(out)
    _refuse_existing(path, "--out FILE")
    if path.suffix.lower() != ".csv":
        raise InputError(f"The cases are written as CSV, so '{path}' must end in .csv.")
    from clusterreport.analysis import Analysis
    from clusterreport.bundle.tables import csv_file, write_csv
    from clusterreport.cases.reading import read_cases
    from clusterreport.steering.answers import answers_of
    from clusterreport.steering.known_rows import check_count, rows_to_label
    from clusterreport.user_labels.known_file import ANSWERS, cases_to_label

    check_count(count)
    with progress():
        analysis = Analysis.fit(data, options)
        answers = answers_of(analysis, options)
        new = rows_to_label(analysis, answers, count)
    if not len(new):
        raise InputError("Every case that could be asked for has a group already. Go on with `run`.")
    table = cases_to_label(read_cases(data, options).table, analysis.evidence.pool.data.ids, new, answers)
    path.parent.mkdir(parents=True, exist_ok=True)
    with csv_file(path) as file:
        write_csv(table, file)
    earlier = f", above the {len(answers):,} that are known" if len(answers) else ""
    show(f"Wrote {counted(len(new), 'case')} to {path}{earlier}.")
    column = ["--ignore", options.known] if options.known and not options.known_file else []
    run = _command("run", data, "--known", path, *column)
    same = ", with the same options" if flags.keys() - KNOWN_OPTIONS else ""
    show(f"Fill in the column '{ANSWERS}'. Then{same}: {run}")
    return True


def score(data: str, csv: bool = False, **flags: Any) -> bool:
    options = Options.parse(_values(**flags))
    from clusterreport.bundle.tables import write_csv
    from clusterreport.cli.score_table import score_lines
    from clusterreport.decisions import by_effect, worded
    from clusterreport.indexes.score import score_dataset
    from clusterreport.preparation.dataset import load

    dataset = load(data, options)
    if dataset.user_labels and options.sample is None and len(dataset.rows) > _QUICK_TO_SCORE:
        tell(f"Comparing every pair of {len(dataset.rows):,} rows takes a while. --sample 20000 is quicker.")
    with percentages():
        scores = score_dataset(dataset, options)
    for note in [dataset.preparation.note, *map(worded, by_effect(dataset.changes))]:
        tell(note)
    if csv:
        use_utf8_stdout()
        write_csv(scores.rename_axis("candidate").reset_index(), sys.stdout)
    else:
        show("\n".join(score_lines(scores)))
    return True


def init(data: str, out: str | None = None, **flags: Any) -> bool:
    options = Options.parse(flags)
    from clusterreport.cli.config_text import config_text
    from clusterreport.preparation.dataset import load
    from clusterreport.runner.report import stem

    path = Path(out or f"{stem(Path(data))}.yaml")
    _refuse_existing(path, "--out FILE")
    _create(path, config_text(load(data, options), options, path))
    show(f"Wrote {path}. Edit it, then: {_command('run', data, '--config', path)}")
    return True


def template(file: str = "template.ipynb") -> bool:
    path = Path(file)
    _refuse_existing(path, "clusterreport template FILE")
    _create(path, (NOTEBOOKS / NOTEBOOK).read_text(encoding="utf-8"))
    show(f"Wrote {path}. Edit it, then: {_command('run', 'DATA', '--notebook', path)}")
    return True


def batch(sources: list[str], scheduler: str | None = None, config: str | None = None, **flags: Any) -> bool:
    from clusterreport.runner.batch import run_batch
    from clusterreport.runner.batch_plan import make_plan
    from clusterreport.runner.local_workers import JobResult

    plan = make_plan([Path(source) for source in sources], _values(config), flags)

    def announce(outcome: JobResult) -> None:
        job = outcome.job
        if outcome.manifest is None:
            tell(f"{job.source} failed: {outcome.error}")
        else:
            structure = f"structure: {outcome.manifest.verdict.structure}"
            state = "unchanged, skipped" if outcome.skipped else structure
            show(f"{job.source} -> {job.folder} ({state})")
        for note in outcome.notes:
            if note != NO_ENGINE or not lacks_engine(plan.options.formats):  # else it is said once for all
                tell(f"{job.folder}: {note}")

    with progress():
        outcomes, notes = run_batch(plan, scheduler, announce)
    for note in notes:
        tell(note)
    if lacks_engine(plan.options.formats):
        tell(NO_ENGINE)
    failed = sum(outcome.manifest is None for outcome in outcomes)
    show(f"{len(outcomes) - failed} of {len(outcomes)} data sets have a report.")
    for suffix in plan.summary_formats or ["ipynb"]:
        show(f"Summary: {plan.folder / 'index'}.{suffix}")
    return not failed


def reproduce(bundle: str, jobs: str | None = None, **given: str) -> bool:
    from clusterreport.runner.reproduce import reproduce as run_again

    with progress():
        differences, versions = run_again(Path(bundle), given, jobs, tell)
    for line in [*versions, *differences]:
        show(line)
    if differences:
        show("Not reproduced: the results differ.")
    else:
        show("Reproduced: the verdict, labels and scores agree.")
    return not differences


def assign(
    bundle: str,
    new: str,
    out: str,
    data: str | None = None,
    portable: bool = False,
    drift_report: bool = True,
    **reading: str,
) -> bool:
    from clusterreport.runner.assign import assign_and_report, report_path

    if portable and data is not None:
        raise InputError("--portable uses no data but the new rows. Leave out either it or --data.")
    with percentages():
        result = assign_and_report(
            Path(bundle),
            Path(new),
            Path(out),
            data=data,
            portable=portable,
            with_report=drift_report,
            reading=reading,
        )
    for note in result.notes:
        tell(note)
    show(
        f"Assigned {result.assigned:,} of {result.rows:,} rows; far from every cluster: {result.far:,}. "
        f"Wrote {out}"
    )
    if result.drift is not None:
        show(str(result.drift))
        if drift_report:
            show(f"Report: {report_path(Path(out))}")
    return True


def export(bundle: str, sql: bool, dialect: str = "sqlite", table: str | None = None) -> bool:
    target = find_dialect(dialect)
    from clusterreport.assigning.sql.select import result_name, to_sql
    from clusterreport.bundle.manifest import read_manifest
    from clusterreport.bundle.model_file import StoredRules
    from clusterreport.bundle.usable_rule import rule_note

    manifest, model = read_manifest(Path(bundle)), StoredRules.read(Path(bundle)).portable
    default = (manifest.data.name or "").partition(".")[0] or "data"
    if rolled_up := model.preparation.roll_up:
        default += "_cases"
        tell(
            f"The query takes the rolled-up table, with a row for each '{rolled_up.key}', and not the lines. "
            "study.cases gives that table, and the report's “Data and method” defines its columns."
        )
    elif bundle_options(Path(bundle)).transpose:
        default += "_cases"
        tell("The query takes the transposed table, with a row for each case, which study.cases gives.")
    statement = to_sql(model, target, default if table is None else table, manifest.columns)
    for note in filter(None, [rule_note(model), target.advice]):
        tell(note)
    if (name := result_name(manifest.columns)) != "cluster":
        tell(f"The table has a column called cluster, so the new one is {name}.")
    use_utf8_stdout()
    print(statement)
    return True


def _values(config: str | None = None, **flags: Any) -> dict[str, Any]:
    return override({} if config is None else read_config(Path(config)), flags)


def _command(*words: object) -> str:
    return shlex.join(["clusterreport", *map(str, words)])


def _refuse_existing(path: Path, remedy: str) -> None:
    if path.exists():
        raise InputError(f"'{path}' exists already and is left as it is. Name a new file: {remedy}.")
    check_writable(path.parent)


def _create(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
