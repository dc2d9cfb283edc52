"""A source as a table of cases, with the options as they apply to that table."""

from typing import Any, NamedTuple

import pyarrow as pa

from clusterreport.cases.curve_planning import CurvePlanner
from clusterreport.cases.detection import has_entities, is_log, is_long_table, possible_keys
from clusterreport.cases.layout import NONE, Layout
from clusterreport.cases.lines import Lines
from clusterreport.cases.log_planning import LogPlanner
from clusterreport.cases.planning import Planner
from clusterreport.cases.roll_up import RollUp
from clusterreport.cases.transpose import KEY, transposed
from clusterreport.catalog.metrics import METRICS
from clusterreport.errors import InputError
from clusterreport.options import ROLL_UP_OPTIONS, Options, flag
from clusterreport.reading.table import Table, read_table
from clusterreport.values.names import by_column, find, matching

# Options whose columns cannot be summed up.
_OF_WHOLE_CASES = ("labels", "truth", "row_weight", "cyclic", "text", "known")
_NAME_SOURCES = ("use", "describe", "column_weights")  # a column of the lines means all that is made from it
_NAME_KEPT = ("ignore", "numeric", "categorical", "ordinal", "missing")


class Cases(NamedTuple):
    table: Table
    options: Options
    roll_up: RollUp | None = None


def read_cases(source: Any, options: Options) -> Cases:
    """Transposed or rolled up where the options ask for it, or the table is evidently a log or a long one."""
    table = read_table(source, options)
    if options.id and not METRICS[options.metric].is_given:
        matching([options.id], table.frame.columns)  # refuse it now, since the cases may get another
    if options.transpose:
        return Cases(transposed(table, options, []), options.model_copy(update={"id": KEY}))
    planner = None if options.per == NONE or METRICS[options.metric].is_given else _planner(table, options)
    if planner is None:
        if unused := [name for name in ROLL_UP_OPTIONS if getattr(options, name)]:
            given = "aggregates" if unused[0] == "aggregates" else flag(unused[0])
            raise InputError(
                f"The lines are not rolled up, so {given} has no use. Say whose they are with --per."
            )
        return Cases(table, options)
    cases = Cases(planner.cases(), options, planner.roll_up)
    cases = cases._replace(options=_for_cases(cases, list(table.frame.columns)))
    del table, planner
    pa.default_memory_pool().release_unused()
    return cases


def _planner(table: Table, options: Options) -> Planner | None:
    columns = table.frame.columns
    given_id = find(options.id or "", columns)
    for key in matching([options.per], columns)[:1] if options.per else possible_keys(table, given_id):
        if options.per and options.id and given_id != key:
            raise InputError(f"Under --per, '{key}' is the ID. Leave out --id.")
        codes = _key_codes(options, key)
        lines = Lines(table, key, codes)
        if options.per and not 0 < lines.count < lines.sizes.sum():
            raise InputError(f"No value of '{key}' has several lines, so none can be rolled up. Check --per.")
        is_ignored = key in matching(options.ignore, columns, strict=False)
        if not options.per and (is_ignored or not has_entities(lines)):
            continue
        layout = Layout.of(lines, options)
        of_single_lines = _named_of_single_lines(layout)
        if options.per and of_single_lines:
            option, name = of_single_lines[0]
            raise InputError(
                f"'{name}' differs among the lines of one '{key}': leave out either {flag(option)} or --per."
            )
        if of_single_lines:
            continue
        is_long = is_long_table(layout)
        if options.per or is_long or is_log(layout):
            as_curves = options.roll_up == "curves" if options.roll_up else is_long
            return (CurvePlanner if as_curves else LogPlanner)(lines, layout, codes)
    return None


def _key_codes(options: Options, key: str) -> list[str]:
    """Only those that --missing declares for this very column, since 99 is a fine ID."""
    declared = options.missing if isinstance(options.missing, dict) else {}
    return next((codes for name, codes in declared.items() if find(name, [key])), [])


def _named_of_single_lines(layout: Layout) -> list[tuple[str, str]]:
    """Each option and column by which the user speaks of lines, and not of entities."""
    named = []
    for option in _OF_WHOLE_CASES:
        given = getattr(layout.options, option) or []
        names = layout.named([given] if isinstance(given, str) else list(given))
        named += [(option, name) for name in names if name in layout.varying or name == layout.time]
    is_class = layout.target in layout.varying and not layout.is_measured(str(layout.target))
    if is_class and not (layout.options.per or layout.options.aggregates):
        named.append(("target", str(layout.target)))
    return named


def _for_cases(cases: Cases, of_lines: list[str]) -> Options:
    """The options with the names of the cases' columns, wherever they name those of the lines."""
    assert cases.roll_up is not None
    options, names, roll_up = cases.options, list(cases.table.frame.columns), cases.roll_up
    made_from: dict[str, list[str]] = {name: [] for name in of_lines}
    for each in roll_up.aggregates:
        timing = [roll_up.clock.column] if roll_up.clock and each.function in ("recency", "tenure") else []
        counting = [roll_up.order] if roll_up.order and each.function == "orders" else []
        for source in [] if each.function == "constant" else each.columns + timing + counting:
            made_from[source] += [name for name in each.names if not find(name, [options.target or ""])]

    def meanings(pattern: str, option: str) -> list[str]:
        matching([pattern], list(dict.fromkeys(names + of_lines)))
        own = [pattern] if matching([pattern], names, strict=False) else []
        sources = matching([pattern], of_lines, strict=False) if option in _NAME_SOURCES else []
        meant = own + [name for source in sources for name in made_from[source]]
        if not meant and option in _NAME_SOURCES:
            raise InputError(
                f"{flag(option)} names '{pattern}', of which the cases have nothing: "
                "list it in a config's aggregates, or give --per none."
            )
        return meant

    changes: dict[str, Any] = {"id": roll_up.key}
    for option in (*_NAME_SOURCES, *_NAME_KEPT):
        given = getattr(options, option)
        if isinstance(given, dict):
            changes[option] = {name: value for key, value in given.items() for name in meanings(key, option)}
        elif given and option != "missing":
            changes[option] = [name for pattern in given for name in meanings(pattern, option)]
    changes["ignore"] = [name for name in changes.get("ignore", []) if not find(name, [roll_up.key])]
    if (missing := changes.get("missing", options.missing)) is not None:
        declared = by_column(missing, names) if isinstance(missing, dict) else dict.fromkeys(names, missing)
        changes["missing"] = {name: codes for name, codes in declared.items() if find(name, of_lines)}
    return options.model_copy(update=changes)
