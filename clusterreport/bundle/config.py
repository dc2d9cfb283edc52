"""Options in YAML files."""

from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

import yaml

from clusterreport.bundle.manifest import CONFIG, EARLIER, MANIFEST, TEMPLATE, Input, digest
from clusterreport.errors import InputError
from clusterreport.files import hash_file
from clusterreport.options import KNOWN_OPTIONS, NAME_ORIGIN, Options, names_a_file
from clusterreport.version import __version__

SIDE_FILES = ("labels_file", "known_file", "region_distances", "notebook", "deck_template")
_PATHS = ("out", "like", "names_from", *SIDE_FILES)
UNRECORDED = "unrecorded"  # the clusters' checksum in a config of format 1 or 2
_ONLY_BUNDLES_SET_ALL = {"estimators", "out", "jobs", "standardiser"}
_BEFORE_ROLL_UPS = {"per": "none"}  # what a config of format 1 or 2 means by not having this option
_WAYS_TO_SET_THE_AIM = {"aim", "weights", "answers"}
_TAG = "tag:yaml.org,2002:"


def place_in_bundle(role: str, name: str) -> str:
    """Where a bundle holds an input, if it does. `role` is "data" or one of SIDE_FILES."""
    return {"data": f"data/{name}", "notebook": TEMPLATE}.get(role, f"data/{role}/{name}")


def side_files(options: Options) -> dict[str, Path]:
    return {role: Path(path) for role in SIDE_FILES if (path := getattr(options, role)) is not None}


def portable(options: Options) -> Options:
    """The options as a bundle records them, with nothing that belongs to this machine."""
    places = {role: place_in_bundle(role, path.name) for role, path in side_files(options).items()}
    if options.like:
        places["like"] = EARLIER
    if (model := Path(options.text_model).expanduser()).is_dir():
        places["text_model"] = f"./{model.absolute().name}"
    return options.model_copy(update={**places, "out": None, "jobs": None, "names_from": None})


def fingerprint(options: Options, data: Input, side_hashes: Mapping[str, str]) -> str:
    """Equal for two runs that would write the same bundle."""
    if options.like:
        like = Path(options.like).expanduser()
        followed = like / MANIFEST if like.is_dir() else like
        side_hashes = {**side_hashes, "like": hash_file(followed) if followed.is_file() else ""}
    return digest([__version__, portable(options).model_dump(), data.model_dump(), side_hashes])


def write_config(options: Options, path: Path) -> None:
    heading = (
        "# Every option of this report. Use it again with: clusterreport run DATA --config config.yaml\n"
    )
    path.write_text(heading + to_yaml(portable(options).model_dump()), encoding="utf-8")


def to_yaml(values: Mapping[str, Any]) -> str:
    """One line for each option."""
    lines = (
        yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False, width=2**30)
        for value in values.values()
    )
    return "".join(f"{name}: {line.strip()[1:-1]}\n" for name, line in zip(values, lines, strict=True))


def read_config(path: Path) -> dict[str, Any]:
    """The option values in a config, not yet validated."""
    values = resolve_paths(read_yaml(path), path.parent)
    if values.keys() >= _ONLY_BUNDLES_SET_ALL:
        values.setdefault("clusters_checksum", UNRECORDED)
    if values.keys() >= _ONLY_BUNDLES_SET_ALL or _is_from_an_earlier_init(path.read_bytes()):
        values = _BEFORE_ROLL_UPS | values
    if "clusters_checksum" in values and not refers_to_clusters(values):
        values["clusters_checksum"] = None
    if (path.parent / MANIFEST).is_file():
        if values.get("clusters_checksum") and not values.get("names_from"):
            values["names_from"] = str(path.parent.absolute())
        # A bundle made without --include-data only names its side files.
        for role in SIDE_FILES:
            if isinstance(values.get(role), str) and not Path(values[role]).exists():
                values[role] = PurePath(values[role]).name
    return values


def _is_from_an_earlier_init(text: bytes) -> bool:
    """`init` lists every option, if only as a comment."""
    return b"## clusterreport options for " in text and b"transpose:" not in text


def refers_to_clusters(values: Mapping[str, Any]) -> bool:
    return bool(values.get("edit") or values.get("names"))


def bundle_options(bundle: Path, **replacements: Any) -> Options:
    """The options that a bundle was made with."""
    return Options.parse(_BEFORE_ROLL_UPS | read_yaml(bundle / CONFIG) | replacements)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        loader = yaml.SafeLoader(path.read_bytes())
        node = loader.get_single_node()
        values = None if node is None else loader.construct_document(_as_typed(node))
    except OSError as error:
        raise InputError(f"The config '{path}' cannot be read: {error.strerror}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"{getattr(error, 'problem', '')} in line {mark.line + 1}" if mark else "it is not YAML text"
        raise InputError(
            f"The config '{path}' cannot be read: {cause}. Write one 'option: value' a line, "
            "and put text with * : or # in quotes."
        ) from None
    return as_mapping(values, f"The config '{path}'")


def as_mapping(values: Any, what: str) -> dict[str, Any]:
    if not isinstance(values, dict | None):
        raise InputError(f"{what} must consist of 'option: value' lines.")
    return {str(name).replace("-", "_"): value for name, value in (values or {}).items()}


def resolve_paths(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Paths in a config are relative to it."""
    paths = {name: values[name] for name in _PATHS if isinstance(values.get(name), str)}
    if names_a_file(values.get("known")):
        paths["known"] = values["known"]
    return {**values, **{name: str(folder / Path(path).expanduser()) for name, path in paths.items()}}


def override(base: Mapping[str, Any], stronger: Mapping[str, Any]) -> dict[str, Any]:
    """Merge option values. An aim in `stronger` also replaces the weights or answers in `base`.

    Edits and names in `base` go with the candidate that it chose, if `stronger` chooses another. Those in
    `stronger` are for the new run's own clusters, unless they build on others that stay.
    """
    replaced = _WAYS_TO_SET_THE_AIM if any(stronger.get(name) for name in _WAYS_TO_SET_THE_AIM) else set()
    if base.get("choose") and stronger.get("choose") not in (None, base["choose"]):
        replaced = replaced | {"edit", "names"}
    if stronger.keys() & set(KNOWN_OPTIONS):
        replaced = replaced | set(KNOWN_OPTIONS)
    if base.get("choose") and any(map(stronger.get, KNOWN_OPTIONS)):
        replaced = replaced | {"choose", "edit", "names"}
    if stronger.get("like") and "clusters_checksum" in base:  # a bundle's steering comes with its clusters
        is_in_a_column = base.get("known") and not base.get("known_file")
        replaced = replaced | {"choose", *([] if is_in_a_column else KNOWN_OPTIONS)}
    kept = {name: value for name, value in base.items() if name not in replaced | stronger.keys()}
    if stronger.keys() & {"edit", "names"} and not refers_to_clusters(kept):
        replaced = replaced | set(NAME_ORIGIN)
    return {**{name: value for name, value in base.items() if name not in replaced}, **stronger}


def _as_typed(node: yaml.Node) -> yaml.Node:
    """Leave values as text for Options to convert: YAML would misread columns called no or 007."""
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' comes again", problem_mark=key.start_mark)
            seen.add(str(key.value))
            _as_typed(key)
            if key.value != "estimators":
                _as_typed(value)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _as_typed(item)
    elif node.tag.removeprefix(_TAG) in ("bool", "int", "float", "timestamp", "value"):
        node.tag = _TAG + "str"
    return node
