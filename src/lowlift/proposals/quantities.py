"""Reading numbers that have units, words or multiples, and dates that are not in ISO's format."""

from collections import defaultdict
from collections.abc import Iterator

from lowlift.domains import Amounts, Dates
from lowlift.domains.column import ProfiledColumn
from lowlift.phrases import some_values
from lowlift.proposals.bench import Bench, share_matching
from lowlift.proposals.proposal import Idea
from lowlift.steps import ReadDate, ReadNumber
from lowlift.table import Column

NEARLY_ALL = 0.95
FEWEST_WORDED = 0.02  # the share of a column of numbers that is written in words
_PLAIN = r"^[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?$"


def dates(bench: Bench) -> Iterator[Idea]:
    names = tuple(
        name
        for name, column in bench.open_columns()
        if isinstance(domain := column.profile.domain, Dates)
        and not domain.format.startswith("%Y-%m-%d")
        and _can_read(ReadDate(name), column, bench)
    )
    if names:
        yield Idea(tuple(map(ReadDate, names)), f"write {some_values(names)} as ISO dates", names)


def numbers(bench: Bench) -> Iterator[Idea]:
    """One proposal for the columns with a unit, which goes into the name, and one for the rest."""
    by_unit: dict[bool, list[str]] = defaultdict(list)
    for name, column in bench.open_columns():
        if _seems_dressed(column, bench) and _can_read(ReadNumber(name), column, bench):
            domain = column.profile.domain
            by_unit[isinstance(domain, Amounts) and bool(domain.prefix or domain.suffix)].append(
                name
            )
    for has_unit, names in by_unit.items():
        text = f"write {some_values(names)} as plain numbers"
        text += ", with the unit in the column's name" * has_unit
        yield Idea(tuple(map(ReadNumber, names)), text, tuple(names))


def _seems_dressed(column: ProfiledColumn, bench: Bench) -> bool:
    """Whether these are numbers, of which more than a stray few are not written plainly."""
    domain = column.profile.domain
    if not domain.is_quantity or domain.is_date or len(column.values) < 3:
        return False
    return share_matching(bench.texts(column), _PLAIN) <= 1 - FEWEST_WORDED


def _can_read(step: ReadNumber | ReadDate, column: ProfiledColumn, bench: Bench) -> bool:
    cells = Column.from_text(bench.texts(column))
    plain = step.parse(cells.values, cells.counts).plain
    read = cells.counts[plain.is_not_null().to_numpy()].sum()
    return bool(read >= NEARLY_ALL * cells.counts.sum() and (plain != cells.values).any())
