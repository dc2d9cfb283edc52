"""Edits as flags and configs give them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from clusterreport.catalog.limits import MAX_K
from clusterreport.errors import InputError

Edit = dict[str, Any]  # {"merge": clusters} or {"split": cluster}, the second with "k" if it is given
_HOW = "Write --edit merge=2,4 or --edit split=1, or --edit split=1,k=3 for three parts."


def as_edits(value: Any) -> list[Edit]:
    """From text such as merge=2,4,split=1,k=3, or from a list of such texts and of mappings."""
    is_list = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    edits = []
    for item in value if is_list else [value]:
        if isinstance(item, Mapping):
            edits.append(_checked(item))
        elif text := str(item).strip(" ,"):
            edits += [_checked(_as_mapping(part)) for part in re.split(r",(?=\s*(?:merge|split)\s*=)", text)]
    return edits


def edit_text(edit: Edit) -> str:
    """As one would type it after --edit."""
    if "merge" in edit:
        return f"merge={','.join(edit['merge'])}"
    return ",".join(f"{key}={value}" for key, value in edit.items())


def _as_mapping(text: str) -> dict[str, str]:
    found = re.fullmatch(r"\s*(merge|split)\s*=(.*?)(?:,\s*k\s*=(.*))?", text, re.DOTALL)
    if found is None:
        raise InputError(f"--edit cannot be '{text}'. {_HOW}")
    return {found[1]: found[2]} | ({} if found[3] is None else {"k": found[3]})


def _checked(given: Mapping[Any, Any]) -> Edit:
    keys = {key for key, value in given.items() if value is not None}
    if keys == {"merge"}:
        return {"merge": _to_merge(given["merge"])}
    if keys - {"k"} != {"split"} or not (cluster := str(given["split"]).strip()):
        raise InputError(f"An edit is a merge of clusters, or a split of one into k parts. {_HOW}")
    if "k" not in keys:
        return {"split": cluster}
    k = str(given["k"]).strip()
    if not (k.isdecimal() and 2 <= int(k) <= MAX_K):
        raise InputError(f"A cluster cannot be split into '{k}' parts. Give a k from 2 to {MAX_K}, or none.")
    return {"split": cluster, "k": int(k)}


def _to_merge(value: Any) -> list[str]:
    given = value if isinstance(value, list | tuple) else str(value).split(",")
    clusters = list(dict.fromkeys(filter(None, (str(cluster).strip() for cluster in given))))
    if len(clusters) < 2:
        raise InputError("A merge needs two or more different clusters, as merge(2, 4) or --edit merge=2,4.")
    return clusters
