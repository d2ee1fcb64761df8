"""A user's SQL expression, worked out on columns of text."""

from itertools import islice, product
from typing import NamedTuple

import polars as pl

from lowlift.arrays import Flags
from lowlift.domains.numbers.exact import EXACT_DIGITS
from lowlift.errors import LowliftError
from lowlift.files.typed.text import series_text
from lowlift.phrases import shown
from lowlift.runtime.extras import first_line
from lowlift.steps.drafts import are_missing
from lowlift.table.coded import CodedTexts
from lowlift.table.draft import CellType, Draft

MOST_TRIES = 64
SECONDS_IN_A_DAY = 86_400
_WHOLE = r"^[-+]?(0|[1-9]\d{0,17})$"  # With a leading zero, it is a code.
_NUMBER = r"^[-+]?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]?\d+)?$"
_MOMENT = r"^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d+)?)?$"


class _Input(NamedTuple):
    """A column that an expression names, with the types that it may have, the likeliest first."""

    name: str
    cells: CodedTexts
    readings: list[pl.Series]


def mistake_in(sql: str) -> str | None:
    try:
        _parsed(sql)
    except pl.exceptions.PolarsError as error:
        reason = first_line(error).replace(f"({sql}\n)", sql)
        return f"{reason}; put a name with spaces in double quotes, and a text in single ones"
    return None


def lack_of_condition(where: str) -> str | None:
    mistake = mistake_in(where)
    return mistake and f"a 'where' in SQL: {mistake}"


def rows_meeting(draft: Draft, condition: str) -> Flags:
    """Flag the rows in which a condition is true. As in SQL, null is not."""
    result = _evaluated(draft, condition)
    if result.dtype != pl.Boolean:
        raise LowliftError(f"{condition!r} is no condition, since it is neither true nor false")
    return result.fill_null(False).to_numpy()


def computed(draft: Draft, formula: str) -> tuple[CodedTexts, CellType]:
    result = _evaluated(draft, formula)
    if isinstance(result.dtype, pl.Datetime):
        result = result.dt.replace_time_zone(None)
    if result.dtype == pl.Duration:
        result = result.dt.total_seconds() / SECONDS_IN_A_DAY
    if result.dtype.is_float() or result.dtype.is_decimal():
        numbers = result.cast(pl.Float64)
        # A division by zero has no result.
        result = numbers.round_sig_figs(EXACT_DIGITS).set(~numbers.is_finite(), None) + 0.0
    return CodedTexts.of(series_text(result)), _type_of(result.dtype)


def _parsed(sql: str) -> pl.Expr:
    # Without the brackets, Polars would take the second word of `unit price` for an alias.
    return pl.sql_expr(f"({sql}\n)")


def _evaluated(draft: Draft, sql: str) -> pl.Series:
    """A text file has no types, so try each column's readings until the expression takes them."""
    expression = _parsed(sql)
    inputs = [_input(draft, name) for name in dict.fromkeys(expression.meta.root_names())]
    failures = []
    for readings in islice(product(*(one.readings for one in inputs)), MOST_TRIES):
        columns = zip(inputs, readings, strict=True)
        frame = pl.DataFrame({one.name: own.gather(one.cells.codes) for one, own in columns})
        try:
            result = frame.select(expression).to_series().alias("")
        except pl.exceptions.PolarsError as error:
            failures.append(first_line(error))
            continue
        if len(result) not in (1, draft.height):
            raise LowliftError(f"{sql!r} does not give one value for each row")
        return result.new_from_index(0, draft.height) if len(result) == 1 else result
    raise LowliftError(f"cannot work out {sql!r}: {failures[0]}{_why_text(inputs)}")


def _input(draft: Draft, name: str) -> _Input:
    cells = draft.cells(name)
    stripped = cells.values.str.strip_chars()
    known = stripped.set(pl.Series(are_missing(cells.values)), None)
    if known.is_in(["true", "false"]).all() and known.count():
        return _Input(name, cells, [known == "true", known])
    for pattern, dtype in ((_WHOLE, pl.Int64), (_NUMBER, pl.Float64)):
        if known.str.contains(pattern).all():
            return _Input(name, cells, [known.cast(dtype), known])
    if known.str.contains(_MOMENT).all():
        return _Input(name, cells, [known, *_as_moments(known)])
    return _Input(name, cells, [cells.values.set(stripped == "", None)])


def _as_moments(texts: pl.Series) -> list[pl.Series]:
    """ISO dates compare rightly as text, but a difference or a year needs true dates."""
    has_time = texts.str.len_bytes() > len("2000-01-01")
    whole = texts.zip_with(has_time, texts + " 00:00:00")
    moments = whole.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)
    if moments.count() < texts.count():
        return []
    return [moments if has_time.any() else moments.dt.date()]


def _why_text(inputs: list[_Input]) -> str:
    """Name a cell that keeps a column with numbers from being read as numbers."""
    for name, cells, readings in inputs:
        if len(readings) == 1 and cells.values.str.contains(r"\d").any():
            is_odd = ~cells.values.str.contains(_NUMBER).to_numpy() & ~are_missing(cells.values)
            return f"; {shown(name)} is text, since it has {shown(cells.values.filter(is_odd)[0])}"
    return ""


def _type_of(dtype: pl.DataType) -> CellType:
    if dtype.is_numeric():
        return "integer" if dtype.is_integer() else "number"
    if dtype == pl.Boolean:
        return "boolean"
    return "date" if dtype == pl.Date else "datetime" if dtype == pl.Datetime else "text"
