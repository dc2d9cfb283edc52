"""The commands that use a bundle's clusters on other rows."""

from pathlib import Path

from clusterreport.catalog.dialects import find_dialect
from clusterreport.errors import InputError
from clusterreport.terminal import percentages, show, tell, use_utf8_stdout


def assign(
    bundle: str,
    new: str,
    out: str,
    data: str | None = None,
    portable: bool = False,
    drift_report: bool = True,
    **reading: str,
) -> bool:
    from clusterreport.runner.drift import assign_and_report, report_path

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
    from clusterreport.bundle.assign import rule_note
    from clusterreport.bundle.manifest import read_manifest
    from clusterreport.bundle.model_file import StoredRules

    manifest, model = read_manifest(Path(bundle)), StoredRules.read(Path(bundle)).portable
    default = (manifest.data.name or "").partition(".")[0] or "data"
    statement = to_sql(model, target, default if table is None else table, manifest.columns)
    for note in filter(None, [rule_note(model), target.advice]):
        tell(note)
    if (name := result_name(manifest.columns)) != "cluster":
        tell(f"The table has a column called cluster, so the new one is {name}.")
    use_utf8_stdout()
    print(statement)
    return True
