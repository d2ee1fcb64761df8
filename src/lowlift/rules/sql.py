"""Rules as one SQL query for the rows that break them."""

from lowlift.constraints import Constraint
from lowlift.constraints.sql_row import SqlRow
from lowlift.domains.sql import folded
from lowlift.findings.rejections import Rejection
from lowlift.rules.model import RuleSet
from lowlift.sql_text import identifier, sql, with_latin1_escaped


def to_sql(rules: RuleSet, table: str) -> tuple[str, list[str]]:
    """Return the query, and notes on the date columns that it cannot read as `check` does."""
    row = SqlRow(f"{'.'.join(map(identifier, table.split('.')))} AS t", rules.columns, rules.values)
    tests = [_is_violated(one, rules.rejections, row) for one in rules.constraints]
    lines = [
        *row.select(),
        # A chain of ORs would pass SQLite's limit on the depth of an expression.
        "WHERE CASE",
        *(f"  WHEN {test} THEN 1" for test in tests or ["1 = 0"]),
        "  ELSE 0\nEND = 1;\n",
    ]
    notes = [
        f"the query needs {name!r} as a date or timestamp, or as text such as 2020-12-31"
        for name in row.parsed_views
        if not rules.columns[name].domain.is_parsed_in_sql
    ]
    return with_latin1_escaped("\n".join(lines)), notes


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
