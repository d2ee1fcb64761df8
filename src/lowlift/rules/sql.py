"""Rules as one SQL query for the rows that break them."""

from lowlift.columns.profiles import MISSING_LABEL, Combination, Profile
from lowlift.detection.knowledge import Rejection
from lowlift.rules.checking import MINORITY
from lowlift.rules.limits import columns_of
from lowlift.rules.model import Rules
from lowlift.rules.sql_labels import (
    cell_text,
    folded,
    identifier,
    is_read_as_written,
    label_steps,
    lacks,
    literal,
)
from lowlift.rules.sql_limits import is_broken, needs_quantities


def to_sql(rules: Rules, table: str) -> tuple[str, list[str]]:
    """The query, and notes on where it asks more of the table than `check` does."""
    source = f"{'.'.join(map(identifier, table.split('.')))} AS t"
    combined = {name for rule in rules.enforced for name in rule.items}
    measured = {name for one in rules.limits if needs_quantities(one) for name in columns_of(one)}
    binned = [
        one
        for name, one in rules.columns.items()
        if name in measured or (one.is_binned and name in combined)
    ]
    bins = {profile.name: f"lowlift_bins_{at}" for at, profile in enumerate(binned, 1)}
    views = [f"{bins[one.name]} AS MATERIALIZED (\n  {_bins(one, source)}\n)" for one in binned]
    tests = [_holds(rule.items, rules, bins) for rule in rules.enforced]
    tests += [
        _is_outvoted(rules.columns[determinant], rules.columns[dependent], source)
        for determinant, dependent in rules.dependencies
    ]
    tests += [
        is_broken(limit, rules.columns, lambda name, step: f"{bins[name]}.{step}")
        for limit in rules.limits
    ]
    tests = [
        _unless_excused(test, [one for one in rules.exceptions if one.column in columns])
        for test, columns in zip(tests, rules.excusable_columns, strict=True)
    ]
    lines = [
        *(["WITH " + ",\n".join(views)] if views else []),
        f"SELECT t.* FROM {source}",
        *(f"LEFT JOIN {view} ON {view}.cell = {cell_text(name)}" for name, view in bins.items()),
        # A chain of ORs would pass SQLite's limit on the depth of an expression.
        "WHERE CASE",
        *(f"  WHEN {test} THEN 1" for test in tests or ["1 = 0"]),
        "  ELSE 0\nEND = 1;\n",
    ]
    notes = [
        f"the query needs {one.name!r} as a date or timestamp, or as text such as 2020-12-31"
        for one in binned
        if not is_read_as_written(one)
    ]
    return "\n".join(lines), notes


def _unless_excused(test: str, exceptions: list[Rejection]) -> str:
    def holds(name: str, *texts: str) -> str:
        return (
            f"{folded(cell_text(name))} IN ({', '.join(folded(literal(text)) for text in texts)})"
        )

    cases = [
        " AND ".join(
            [holds(one.column, *one.values), *(holds(*cell) for cell in one.where.items())]
        )
        for one in exceptions
    ]
    excuses = "".join(f" WHEN {case} THEN 1" for case in cases)
    return f"({test}) AND CASE{excuses} ELSE 0 END = 0" if cases else test


def _bins(profile: Profile, source: str) -> str:
    """Each distinct text of a column, with its label."""
    query = f"SELECT DISTINCT {cell_text(profile.name)} AS cell FROM {source}"
    for name, step in ({"plain": folded("cell")} | label_steps(profile)).items():
        query = f"SELECT *, {step} AS {name} FROM (\n  {query}) AS step"
    return query


def _holds(combination: Combination, rules: Rules, bins: dict[str, str]) -> str:
    def has(name: str, label: str) -> str:
        if rules.columns[name].is_binned:
            return f"{bins[name]}.label = {literal(label)}"
        if label == MISSING_LABEL:
            return lacks(rules.columns[name])
        return f"CAST(t.{identifier(name)} AS TEXT) = {literal(label)}"

    return " AND ".join(has(name, label) for name, label in combination.items())


def _is_outvoted(determinant: Profile, dependent: Profile, source: str) -> str:
    group, value = cell_text(determinant.name), cell_text(dependent.name)
    votes = (
        f"SELECT {group} AS group_text, {value} AS value_text, count(*) AS own, "
        f"sum(count(*)) OVER (PARTITION BY {group}) AS total FROM {source} "
        f"WHERE NOT {lacks(determinant)} AND NOT {lacks(dependent)} GROUP BY 1, 2"
    )
    is_minority = f"{MINORITY} * own <= total"
    outvoted = f"SELECT group_text, value_text FROM ({votes}) AS votes WHERE {is_minority}"
    return f"({group}, {value}) IN (\n    {outvoted}\n  )"
