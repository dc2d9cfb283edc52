"""Which data sets a batch covers, with which options, and where each bundle goes."""

import glob
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

from clusterreport.bundle.config import as_mapping, override, read_yaml, resolve_paths
from clusterreport.bundle.manifest import BATCH
from clusterreport.catalog.writers import check_formats, writers_for
from clusterreport.errors import InputError, unknown_name
from clusterreport.options import Options
from clusterreport.runner.report import REPORTS, stem

SUMMARY_FILES = ("index.html", "index.pdf", "index.ipynb", BATCH)
_WHOLE_BATCH = ("out", "title", "jobs")  # as defaults or flags, these do not go to each data set
_YAML = (".yaml", ".yml")
_SECTIONS = ("defaults", "datasets")


@dataclass(frozen=True)
class Job:
    source: Path
    folder: Path
    options: Options


@dataclass(frozen=True)
class Plan:
    folder: Path
    options: Options
    jobs: list[Job]

    @property
    def summary_formats(self) -> list[str]:
        """Those of the formats that are made from a notebook, or else HTML."""
        formats = self.options.formats
        pages = [writer.key for writer in writers_for(formats, "notebook")]
        return ["html"] if formats and not pages else pages


def make_plan(sources: list[Path], config: Mapping[str, Any], flags: Mapping[str, Any]) -> Plan:
    """From weakest to strongest: `config`, the list's defaults, a data set's own options, and `flags`."""
    sources = [path for source in sources for path in _expanded(source)]
    if not any(source.suffix.lower() in _YAML for source in sources):
        defaults: dict[str, Any] = {}
        entries = [{"data": source} for source in dict.fromkeys(sources)]
    elif len(sources) == 1:
        defaults, entries = _read_list(sources[0])
    else:
        raise InputError(
            "Give either data files or one YAML list of data sets. Shared options go in --config."
        )
    defaults = override(config, defaults)
    whole = Options.parse({name: (defaults | dict(flags)).get(name) for name in (*_WHOLE_BATCH, "formats")})
    check_formats(whole.formats)
    folder = Path(whole.out or REPORTS).expanduser()
    jobs = []
    for entry, name in zip(entries, _folder_names(entries), strict=True):
        own = _without(entry, ("data", "name"))
        values = override(override(_without(defaults, _WHOLE_BATCH), own), _without(flags, _WHOLE_BATCH))
        try:
            options = Options.parse({**values, "out": folder / name})
        except InputError as error:
            raise InputError(f"{entry['data']}: {error}" if own else str(error)) from None
        if len(entries) > 1 and not (options.clusters_checksum or options.names_from):
            _refuse_shared_numbers(options, own=own.keys() - flags.keys())
        jobs.append(Job(entry["data"], folder / name, options))
    return Plan(folder, whole, jobs)


def _refuse_shared_numbers(options: Options, own: set[str]) -> None:
    edited = [cluster for edit in options.edit for cluster in edit.get("merge") or [edit["split"]]]
    for option, what, clusters in (("names", "names", list(options.names)), ("edit", "edits", edited)):
        if option not in own and any(cluster.isdigit() for cluster in clusters):
            raise InputError(
                f"Each data set numbers its clusters anew, so they cannot share {what} by number. Give a "
                f"bundle's config.yaml as --config, or each data set its own {what} in a YAML list."
            )


def _expanded(source: Path) -> list[Path]:
    """The files that a pattern such as data/*.csv means. Windows' shells leave this to the program."""
    if source.exists() or not set(str(source)) & set("*?["):
        return [source]
    if found := sorted(glob.glob(str(source.expanduser()), recursive=True)):
        return [Path(name) for name in found]
    raise InputError(f"No file matches '{source}'. Check the folder and the pattern.")


def _read_list(path: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    sections = read_yaml(path)
    if unknown := [name for name in sections if name not in _SECTIONS]:
        name = unknown[0]
        if name in Options.model_fields:
            raise InputError(
                f"In '{path}', put '{name}' under 'defaults:'. The data files go under 'datasets:'."
            )
        raise unknown_name("batch section", name, _SECTIONS)
    listed = sections.get("datasets")
    if not listed or not isinstance(listed, list):
        raise InputError(
            f"'{path}' lists no data. Under 'datasets:', write '- data: FILE' for each data set."
        )
    entries = []
    for number, item in enumerate(listed, start=1):
        what = f"Data set {number} in '{path}'"
        entry = {"data": item} if isinstance(item, str) else as_mapping(item, what)
        if not isinstance(entry.get("data"), str):
            raise InputError(f"{what} names no file. Add 'data: FILE'.")
        if shared := entry.keys() & {"out", "jobs"}:
            raise InputError(
                f"{what} sets '{min(shared)}', which belongs under 'defaults:'. 'name' names its folder."
            )
        data = path.parent / Path(entry["data"]).expanduser()
        entries.append(resolve_paths(entry, path.parent) | {"data": data})
    defaults = as_mapping(sections.get("defaults"), f"'defaults' in '{path}'")
    return resolve_paths(defaults, path.parent), entries


def _folder_names(entries: list[dict[str, Any]]) -> list[str]:
    """Each entry's `name` or its file's, numbered where that is taken. Some file systems ignore case."""
    taken = set(SUMMARY_FILES)
    for name in (str(entry["name"]) for entry in entries if entry.get("name")):
        if name.casefold() in taken or name.startswith(".") or set(name) & set("/\\:"):
            raise InputError(f"A data set cannot be called '{name}'. Give each its own plain folder name.")
        taken.add(name.casefold())
    names = []
    for entry in entries:
        base = stem(entry["data"])
        choices = chain([base], (f"{base}-{number}" for number in count(2)))
        names.append(str(entry.get("name") or next(name for name in choices if name.casefold() not in taken)))
        taken.add(names[-1].casefold())
    return names


def _without(values: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
