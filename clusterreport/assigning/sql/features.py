"""From a table's cells to features, as a `Preparation` does it."""

from clusterreport.preparation.preparation import Preparation
from clusterreport.preparation.row_patterns import RowPattern
from clusterreport.sql import terms as sql
from clusterreport.sql.steps import QuerySteps, Read
from clusterreport.sql.terms import Name, Term


def features_of(steps: QuerySteps, preparation: Preparation) -> tuple[list[Name], Name]:
    """The features, and whether the row is fit to be assigned: 1 or 0."""
    reads = {each.name: each.sql_read(steps) for each in preparation.readers}
    flaws = [read.is_unreadable for read in reads.values() if read.is_unreadable is not None]
    if pattern := preparation.pattern:
        values = {name: reads[name].values[0] for name in sorted(pattern.names)}
        if pattern.kind == "shares":  # undefined for a row with a negative amount
            flaws += [sql.above(0, value) for value in values.values()]
        reads |= _patterned(steps, pattern, values)
    single = [reads[each.name].is_missing for each in preparation.encoders if each.n_values == 1]
    blocks = (each for each in preparation.encoders if each.n_values > 1)
    several = [sql.times(sql.one_if(reads[each.name].is_missing), each.n_values) for each in blocks]
    gaps = sql.total([steps.count("gaps", single), *several])
    has_enough = sql.at_least(sum(preparation.value_counts) - preparation.fewest_values, gaps)
    fit = steps.let("fit", sql.one_if(sql.both(has_enough, sql.equal(steps.count("flaws", flaws), 0))))

    features: list[Term] = []
    for each in preparation.encoders:
        block, factor = each.sql_encode(steps, reads[each.name].values), preparation.factor_of(each)
        features += block if factor == 1 else [sql.times(feature, factor) for feature in block]
    names = steps.add("feature", features)
    if preparation.projection is not None:
        names = steps.add("component", (sql.dot(names, axis) for axis in preparation.projection.T))
    return names, fit


def _patterned(steps: QuerySteps, pattern: RowPattern, values: dict[str, Name]) -> dict[str, Read]:
    amount = steps.let("total", sql.total(sql.or_else(value, 0.0) for value in values.values()))
    count = steps.let("count", sql.total(sql.case([(sql.is_null(value), 0)], 1) for value in values.values()))
    reads = {}
    for name, value in values.items():
        if pattern.kind == "shares":
            patterned = sql.case([(sql.above(amount, 0), sql.over(value, amount))])
        else:
            patterned = sql.case([(sql.above(count, 0), sql.minus(value, sql.over(amount, count)))])
        result = steps.let("pattern", patterned)
        reads[name] = Read([result], sql.is_null(result))
    return reads
