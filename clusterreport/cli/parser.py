"""Commands and flags. The flags and their help come from `Options`."""

import argparse
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NoReturn, get_args, get_origin

from clusterreport.catalog.dialects import DIALECTS
from clusterreport.errors import InputError, unknown_name
from clusterreport.option_help import default_text, describe
from clusterreport.options import CHOICE_OPTIONS, KNOWN_OPTIONS, NAME_ORIGIN, OUTPUT_OPTIONS, Options, flag
from clusterreport.version import __version__

# A group of options starts at the one named here and runs to the next, in the model's order.
_GROUP_STARTS = {
    "k": "what to try",
    "aim": "what is good",
    "choose": "what to keep",
    "per": "cases",
    "truth": "columns",
    "scale": "space",
    "sheet": "reading",
    "noise": "indexes",
    "out": "output",
}
CONFIG_ONLY = {"aggregates", "estimators", "answers", "known_rows", "known_checksum", *NAME_ORIGIN}
_NOT_FOR_SCORE = {"k", "methods", "like", *KNOWN_OPTIONS, *CHOICE_OPTIONS, *OUTPUT_OPTIONS}
_VALUE_NAMES = {
    "K": "k",
    "FILE": "labels_file known_file region_distances notebook deck_template",
    "COL|FILE": "known",
    "DIR": "out",
    "BUNDLE": "like",
    "COL": "target id row_weight",
    "COL,...": "labels truth use describe ignore categorical numeric ordinal text",
    "COL|none": "per time order",
    "COL[,COL]": "amount",
    "DATE": "as_of",
    "totals|curves": "roll_up",
    "day-first|month-first": "dates",
    "CODE,...": "missing zero",
    "NAME,...": "methods formats",
    "N=NAME,...": "names",
    "COL=LABEL,...": "rename",
    "EDIT": "edit",
    "INDEX=W,...": "weights",
    "COL=W,...": "column_weights",
    "COL=PERIOD,...": "cyclic",
    "N": "min_size short_form sample header density_neighbours shape_neighbour seed jobs quotes",
    "NAME": "aim choose metric sheet encoding text_model",
    "TEXT": "title noise_label",
    "CHAR": "delimiter decimal",
}
_METAVARS = {name: value for value, names in _VALUE_NAMES.items() for name in names.split()}


def option_groups() -> dict[str, list[str]]:
    """The names of all options under their headings."""
    groups: dict[str, list[str]] = {}
    for name in Options.model_fields:
        if name in _GROUP_STARTS:
            members = groups[_GROUP_STARTS[name]] = []
        members.append(name)
    return groups


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        self.flags: list[str] = []
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **settings)

    def add_argument(self, *names: Any, **settings: Any) -> argparse.Action:
        action = super().add_argument(*names, **settings)
        self.flags += action.option_strings
        return action

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")

    def check_spelling(self, words: Sequence[str]) -> None:
        for word in words[: words.index("--")] if "--" in words else words:
            name = word.partition("=")[0]
            is_flag = name.startswith("-") and name.lstrip("-")[:1].isalpha() and " " not in name
            if is_flag and name not in self.flags:
                raise unknown_name("option", name, self.flags)

    def add_options(self, names: Iterable[str]) -> None:
        wanted = set(names) - CONFIG_ONLY
        for heading, members in option_groups().items():
            group = self.add_argument_group(heading)
            for name in filter(wanted.__contains__, members):
                self.flags += group.add_argument(flag(name), **_settings(name)).option_strings


class _Accumulate(argparse.Action):
    """`--ignore a --ignore b` means both."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        earlier = getattr(namespace, self.dest, None)
        setattr(namespace, self.dest, values if earlier is None else f"{earlier},{values}")


def parse(words: Sequence[str]) -> dict[str, Any]:
    """The command's name under "command", and only those arguments that were given."""
    parser, commands = _build()
    name = words[0] if words else "--help"
    if name.startswith("-"):
        parser.check_spelling([name])
    elif name in commands:
        commands[name].check_spelling(words[1:])
        return {"command": name, **vars(commands[name].parse_intermixed_args(words[1:]))}
    else:
        raise unknown_name("command", name, commands)
    return vars(parser.parse_args([name]))


def _build() -> tuple[_Parser, dict[str, _Parser]]:
    parser = _Parser(
        prog="clusterreport",
        description="Does a table have clusters, which clustering suits your aim, and what are the clusters?",
        epilog="Each command has a --help. Exit status: 0 done, 2 bad input or options, 1 anything else.",
    )
    parser.add_argument("--version", action="version", version=f"clusterreport {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, usage: str, purpose: str) -> _Parser:
        return choices.add_parser(
            name, usage=f"clusterreport {name} {usage}", help=purpose, description=purpose
        )

    every = Options.model_fields.keys()
    run = command("run", "DATA [options]", "Write one report bundle.")
    score = command("score", "DATA --labels A,B [options]", "Print the index table of your own clusterings.")
    init = command("init", "DATA [options]", "Write a commented config: column roles and the questionnaire.")
    ask = command("ask", "DATA [-n 20] --out FILE [options]", "Write the cases whose groups would tell most.")
    ask.add_argument("-n", dest="count", type=int, metavar="N", help="How many new cases. Default: 20.")
    ask.add_argument("--out", metavar="FILE", help="The new CSV, to fill in for --known. Default: ask.csv.")
    for each in (run, ask, score, init):
        each.add_argument("data", metavar="DATA", help="A CSV, TSV, Excel, Parquet, SAS, SPSS or Stata file.")
    score.add_argument(
        "--csv", action="store_true", help="Print CSV at full precision, a row per clustering."
    )
    init.add_argument("--out", metavar="FILE", help="The new config. Default: <name of DATA>.yaml.")

    batch = command("batch", "CONFIG.yaml | DATA... [options]", "Write a bundle per data set, and a summary.")
    batch.add_argument(
        "sources", nargs="+", metavar="DATA", help="Data files, or one YAML list of data sets."
    )
    batch.add_argument(
        "--out", metavar="DIR", help="The folder for the bundles and summary. Default: reports."
    )
    batch.add_argument("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    for each in (run, ask, score, batch):
        each.add_argument("--config", metavar="FILE", help="A YAML file of options. Flags override it.")
    run.add_options(every)
    ask.add_options(every - {*CHOICE_OPTIONS, *OUTPUT_OPTIONS})
    score.add_options(every - _NOT_FOR_SCORE)
    init.add_options(every - {"out"})
    batch.add_options(every - {"out"})

    reproduce = command(
        "reproduce", "BUNDLE [options]", "Run a bundle again; exit 0 only if the results agree."
    )
    assign = command("assign", "BUNDLE NEW --out FILE [options]", "Put new rows into the chosen clusters.")
    export = command("export", "BUNDLE --sql [options]", "Print a SELECT that assigns rows in a database.")
    for each in (reproduce, assign, export):
        each.add_argument("bundle", metavar="BUNDLE", help="The folder that `run` wrote.")
    for each in (reproduce, assign):
        each.add_argument(
            "--data",
            metavar="FILE",
            help="The original data, if in neither the bundle nor the working folder.",
        )
    for name in ("labels_file", "known_file", "region_distances"):
        reproduce.add_argument(flag(name), metavar="FILE", help=f"The original {flag(name)}, likewise.")
    reproduce.add_options(["jobs"])
    assign.add_argument("new", metavar="NEW", help="A file of new rows with the same columns.")
    assign.add_argument(
        "--out", metavar="FILE", required=True, help="The CSV to write: ID or row, cluster and more."
    )
    assign.add_argument("--portable", action="store_true", help="Use the rule that needs no original data.")
    assign.add_argument(
        "--drift-report",
        action=argparse.BooleanOptionalAction,
        help="Write a drift report beside FILE. Default: yes.",
    )
    assign.add_options([*option_groups()["reading"], "dates", "as_of"])
    export.add_argument("--sql", action="store_true", required=True, help="Write SQL, the only form so far.")
    export.add_argument("--dialect", metavar="NAME", help=f"{', '.join(DIALECTS)}. Default: sqlite.")
    export.add_argument("--table", metavar="NAME", help="The table to read. Default: the data file's name.")

    template = command(
        "template", "[FILE]", "Write out the report's notebook, to edit and pass to --notebook."
    )
    template.add_argument("file", nargs="?", metavar="FILE", help="Default: template.ipynb.")
    return parser, choices.choices


def _settings(name: str) -> dict[str, Any]:
    annotation = Options.model_fields[name].annotation
    default = f" Default: {text}." if (text := default_text(name)) else ""
    settings: dict[str, Any] = {"help": (describe(name) + default).replace("%", "%%")}
    if annotation is bool:
        return {**settings, "action": argparse.BooleanOptionalAction}
    choices = "|".join(get_args(annotation)) if get_origin(annotation) is Literal else "X"
    is_list = get_origin(annotation) in (list, dict) or name in ("describe", "missing", "ordinal")
    action = _Accumulate if is_list else "store"
    return {**settings, "action": action, "metavar": _METAVARS.get(name, choices)}
