"""The commented config that `init` writes."""

import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clusterreport.bundle.config import side_files, to_yaml
from clusterreport.catalog.aims import AIMS, QUESTIONS
from clusterreport.cli.parser import CONFIG_ONLY, option_groups
from clusterreport.option_help import describe
from clusterreport.options import Options
from clusterreport.preparation.dataset import Dataset

_WIDTH = 100
_MOST_COLUMNS_LISTED = 200
_QUESTIONNAIRE = (
    "Or answer the questionnaire. Uncomment what matters to you and weigh it: 0 not at all, 1 somewhat, "
    "2 much. Any answer above 0 replaces `aim`."
)


def config_text(data: Dataset, options: Options, path: Path) -> str:
    """What was given as flags is set; the rest is commented out at its default or detected value."""
    given = options.model_dump(exclude_defaults=True)
    files = side_files(options) | ({"like": Path(options.like)} if options.like else {})
    given |= {role: os.path.relpath(file, path.parent) for role, file in files.items()}
    detected: dict[str, Any] = {
        "truth": list(data.truths),
        "id": None if data.ids is None else data.ids.name,
        "categorical": [column.name for column in data.columns if column.role == "categorical"],
    }
    lines = _comment(
        f"clusterreport options for {data.name}. To change one, remove the # before it. Flags override "
        "this file, and paths are relative to it."
    )
    groups = option_groups()
    for heading in dict.fromkeys(["columns", "what is good", *groups]):
        lines += ["", f"## ---- {heading.capitalize()} ".ljust(_WIDTH, "-")]
        if heading == "columns":
            lines += _roles(data)
        for name in groups[heading]:
            if name == "answers":
                lines += _questionnaire()
            elif name not in CONFIG_ONLY:
                default = Options.model_fields[name].default
                setting = to_yaml({name: given.get(name, detected.get(name) or default)}).splitlines()
                lines += ["", *_description(name)]
                lines += [line if name in given else f"# {line}" for line in setting]
    return "\n".join(lines) + "\n"


def _description(name: str) -> list[str]:
    if name != "aim":
        return _comment(describe(name))
    aims = (f"##   {aim.key:<12}{aim.purpose}" for aim in AIMS.values())
    return [*_comment(str(Options.model_fields[name].description)), *aims]


def _roles(data: Dataset) -> Iterator[str]:
    yield "## The role that each column gets, and why:"
    shown = data.columns[:_MOST_COLUMNS_LISTED]
    width = min(max(len(column.name) for column in shown), 30)
    for column in shown:
        yield _one_line(f"##   {column.name:<{width}}  {column.role:<12} {column.reason}".rstrip())
    if len(data.columns) > len(shown):
        yield f"##   and {len(data.columns) - len(shown):,} more"


def _questionnaire() -> Iterator[str]:
    yield ""
    yield from _comment(_QUESTIONNAIRE)
    yield "answers:"
    for question in QUESTIONS.values():
        yield f"  # {question.key + ': 1':<22}# {question.text}"


def _comment(text: str) -> list[str]:
    return textwrap.wrap(_one_line(text), _WIDTH, initial_indent="## ", subsequent_indent="## ")


def _one_line(text: str) -> str:
    """A line break in a column's name would end the comment."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
