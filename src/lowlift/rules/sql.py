"""Rules as one SQL query for the rows that break them."""

import re
from collections.abc import Sequence

from lowlift.domains.dates.sql import iso_text
from lowlift.domains.profiles import MISSING_LABEL, Combination, Profile
from lowlift.domains.sql import among, folded, session_text
from lowlift.domains.sql_cells import cell_text, label_steps, lacks
from lowlift.findings.rejections import Rejection
from lowlift.rules.checking import MINORITY
from lowlift.rules.limits import columns_of
from lowlift.rules.model import RuleSet
from lowlift.rules.sql_limits import is_broken, needs_quantities
from lowlift.sql_text import identifier, sql

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ISO_MOMENT = re.compile(rf"{_ISO_DAY.pattern}( \d\d:\d\d:.*)?")
_TRUTHS = {"true t yes y 1": ["true", "1"], "false f no n 0": ["false", "0"]}
_TRUTH_WORDS = " ".join(_TRUTHS).split()


def to_sql(rules: RuleSet, table: str) -> tuple[str, list[str]]:
    """Return the query, and notes on the date columns that it cannot read as `check` does."""
    source = f"{'.'.join(map(identifier, table.split('.')))} AS t"
    combined = {name for rule in rules.enforced for name in rule.items}
    measured = {name for one in rules.limits if needs_quantities(one) for name in columns_of(one)}
    binned = [
        one
        for name, one in rules.columns.items()
        if name in measured or (one.is_binned and name in combined)
    ]
    bins = {profile.name: f"lowlift_bins_{at}" for at, profile in enumerate(binned, 1)}
    views = [view for one in binned for view in _bins(one, bins[one.name], source)]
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
        *(f"LEFT JOIN {view} ON {view}.cell = {session_text(name)}" for name, view in bins.items()),
        # A chain of ORs would pass SQLite's limit on the depth of an expression.
        "WHERE CASE",
        *(f"  WHEN {test} THEN 1" for test in tests or ["1 = 0"]),
        "  ELSE 0\nEND = 1;\n",
    ]
    notes = [
        f"the query needs {one.name!r} as a date or timestamp, or as text such as 2020-12-31"
        for one in binned
        if not one.domain.is_parsed_in_sql
    ]
    return "\n".join(lines), notes


def _unless_excused(test: str, exceptions: list[Rejection]) -> str:
    """Narrow an SQL test so that it is false in the rows that a person's exceptions cover."""

    def holds(name: str, *texts: str) -> str:
        choices = [folded(sql(t"{text}")) for text in texts]
        return sql(t"{folded(_text_to_compare(name, texts)):sql} IN ({choices:sql})")

    cases = [
        " AND ".join(
            [holds(one.column, *one.values), *(holds(*cell) for cell in one.where.items())]
        )
        for one in exceptions
    ]
    excuses = "".join(f" WHEN {case} THEN 1" for case in cases)
    return f"({test}) AND CASE{excuses} ELSE 0 END = 0" if cases else test


def _text_to_compare(name: str, texts: Sequence[str]) -> str:
    are_dates = all(map(_ISO_MOMENT.fullmatch, texts))
    return iso_text(name) if are_dates else session_text(name)


def _bins(profile: Profile, name: str, source: str) -> list[str]:
    """Return WITH clauses that give each distinct text of a column its number and its bin's label.

    Each step is one clause, and the last is called `name`. They are materialized, since a database
    would otherwise expand each step within the next.
    """
    cells = f"{session_text(profile.name)} AS cell, {cell_text(profile)} AS spelt"
    queries = [f"SELECT DISTINCT {cells} FROM {source}"]
    steps = {"plain": folded("spelt")} | label_steps(profile)
    views = [f"{name}_{at}" for at in range(len(steps))]
    queries += [
        f"SELECT *, {step} AS {own} FROM {view}"
        for (own, step), view in zip(steps.items(), views, strict=True)
    ]
    return [
        f"{view} AS MATERIALIZED ({query})"
        for view, query in zip([*views, name], queries, strict=True)
    ]


def _holds(combination: Combination, rules: RuleSet, bins: dict[str, str]) -> str:
    """Return an SQL test for the rows that hold a combination."""

    def has(name: str, label: str) -> str:
        if rules.columns[name].is_binned:
            return sql(t"{bins[name]:sql}.label = {label}")
        if label == MISSING_LABEL:
            return lacks(rules.columns[name])
        return among(_text_to_compare(name, [label]), _as_cast(label, rules.values.get(name, ())))

    return " AND ".join(has(name, label) for name, label in combination.items())


def _as_cast(label: str, known: Sequence[str]) -> list[str]:
    """Return the label, and what it casts to if stored as a boolean, a float or a timestamp."""
    others = [f"{label}.0"] * bool(re.fullmatch(r"-?\d+", label))
    others += [f"{label} 00:00:00"] * bool(_ISO_DAY.fullmatch(label))
    is_truth = all(text.lower() in _TRUTH_WORDS for text in known if text)
    for words, casts in _TRUTHS.items():
        others += casts * (label.lower() in words.split() and is_truth)
    return list(dict.fromkeys([label, *(text for text in others if text not in known)]))


def _is_outvoted(determinant: Profile, dependent: Profile, source: str) -> str:
    """Return an SQL test for the rows that break a dependency, as in `checking.outvoted_rows`."""
    group, value = session_text(determinant.name), session_text(dependent.name)
    votes = (
        f"SELECT {group} AS group_text, {value} AS value_text, count(*) AS own, "
        f"sum(count(*)) OVER (PARTITION BY {group}) AS total FROM {source} "
        f"WHERE NOT {lacks(determinant)} AND NOT {lacks(dependent)} GROUP BY 1, 2"
    )
    is_minority = f"{MINORITY} * own <= total"
    outvoted = f"SELECT group_text, value_text FROM ({votes}) AS votes WHERE {is_minority}"
    return f"({group}, {value}) IN (\n    {outvoted}\n  )"
