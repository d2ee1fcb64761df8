"""Rules as one SQL query for the rows that break them."""

from collections.abc import Sequence

from lowlift.constraints import Constraint
from lowlift.constraints.sql_row import SqlRow
from lowlift.domains.profiles import ImpliedProfile
from lowlift.domains.sql import folded
from lowlift.findings.rejections import Rejection
from lowlift.rules.model import RuleSet
from lowlift.sql_text import identifier, sql, with_latin1_escaped


def to_sql(rules: RuleSet, table: str) -> tuple[str, list[str]]:
    """Return the query, and notes on where it differs from `check`."""
    query = query_of(rules.constraints, rules, ".".join(map(identifier, table.split("."))))
    return with_latin1_escaped(f"{query};\n"), notes_on_sql(rules)


def query_of(
    constraints: Sequence[Constraint],
    rules: RuleSet,
    source: str,
    outputs: str = "t.*",
    of_sound_rows: bool = False,
) -> str:
    """A query for the rows that break any of the constraints, or for those that break none."""
    row = SqlRow(f"{source} AS t", rules.columns, rules.values)
    tests = [_is_violated(one, rules.rejections, row) for one in constraints]
    lines = [
        *row.select(outputs),
        # A chain of ORs would pass SQLite's limit on the depth of an expression.
        "WHERE CASE",
        *(f"  WHEN {test} THEN 1" for test in tests or ["1 = 0"]),
        f"  ELSE 0\nEND = {0 if of_sound_rows else 1}",
    ]
    return "\n".join(lines)


def notes_on_sql(rules: RuleSet) -> list[str]:
    """Notes on the columns of numbers and dates that SQL may not read as `check` does."""
    row = SqlRow("t", rules.columns, rules.values)
    for one in rules.constraints:
        one.sql(row)
    notes = []
    for name in row.parsed_views:
        profile = rules.columns[name]
        is_open = isinstance(profile, ImpliedProfile) and profile.has_open_notation
        if profile.domain.is_date and (is_open or not profile.domain.is_parsed_in_sql):
            forms = "a date or timestamp, or as text such as 2020-12-31"
            notes.append(f"the query needs {name!r} as {forms}")
        elif is_open:
            notes.append(f"the query needs {name!r} as plain numbers, unless you state its domain")
    return notes


def _is_violated(constraint: Constraint, rejections: list[Rejection], row: SqlRow) -> str:
    """The constraint's test, narrowed so that it is false in the rows that rejections excuse."""

    def holds(name: str, *texts: str) -> str:
        choices = [folded(sql(t"{text}")) for text in texts]
        return sql(t"{folded(row.text_to_compare(name, texts)):sql} IN ({choices:sql})")

    def is_excused(by: Rejection) -> str:
        cells = [(by.column, *by.values), *by.where.items()]
        return " AND ".join(holds(*cell) for cell in cells) if by.values else "1 = 1"

    bearing = (one for one in rejections if one.bears_on(constraint))
    excuses = "".join(f" WHEN {is_excused(one)} THEN 1" for one in bearing)
    test = constraint.sql(row)
    return f"({test}) AND CASE{excuses} ELSE 0 END = 0" if excuses else test
