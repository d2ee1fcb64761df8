"""References: a row's cells must be together in some row of another table."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Self

import msgspec
import polars as pl
from msgspec import structs

from lowlift.arrays import Ints
from lowlift.constraints.constraint import Constraint, Profiles
from lowlift.constraints.sql_row import SqlRow
from lowlift.constraints.tables import Checked
from lowlift.constraints.valid_rows import ValidRows, is_unique, looked_up
from lowlift.domains.missing import is_missing, markers_for
from lowlift.domains.sql import session_text, trimmed
from lowlift.errors import LowliftError
from lowlift.files.addresses import Address
from lowlift.phrases import shown
from lowlift.sql_text import identifier, sql
from lowlift.table import Column, Table
from lowlift.table.combinations import count_combinations, rows_holding
from lowlift.text.loose import loose_keys, loose_sql

UNNAMED = ""  # the `file` of a reference that cannot be read again, such as a dataframe


class Link(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A further table, which adds columns to a reference.

    `by` names the shared column: first as the reference calls it, and then as this table does.
    """

    file: str
    by: tuple[str, str]
    pairs: Mapping[str, str]


class Reference(Constraint, frozen=True, tag="reference"):
    """A table of valid values or combinations.

    Attributes
    ----------
    file : str
        Its path, or a database's URL with `#table`.
    pairs : mapping of str to str
        For each column that is tested, the column of the reference that holds its valid values.
    links : tuple of Link
        Further tables, each with its `file`, its `pairs`, and the column that it is linked `by`.
    """

    file: str
    pairs: Mapping[str, str]
    links: tuple[Link, ...] = ()

    evidence = "reference"

    def __hash__(self) -> int:
        return hash((self.file, self.column_names))

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(name for part in self._parts for name in part.pairs)

    @property
    def blamed_column(self) -> str:
        return self.column_names[0]

    @property
    def files(self) -> list[Path]:
        paths = (Address.parse(part.file).path for part in self._parts if part.file)
        return [path for path in paths if path]

    @property
    def other_tables(self) -> list[str]:
        return [Address.parse(part.file).name for part in self._parts]

    @property
    def _parts(self) -> tuple[Reference | Link, ...]:
        return (self, *self.links)

    def describe(self, profiles: Profiles) -> str:
        return self.describe_lack(self.column_names)

    def describe_lack(self, names: Sequence[str]) -> str:
        first, *others = map(shown, names)
        cells = f"{first} with {' and '.join(others)}" if others else first
        file = next(part.file for part in self._parts if names[0] in part.pairs)
        return f"{cells} is not in {title_of(file)}"

    def describe_pairs(self) -> str:
        return "; ".join(
            ", ".join(f"{shown(own)} with {shown(other)}" for own, other in part.pairs.items())
            + f" of {title_of(part.file)}"
            + (f", linked by {shown(part.by[0])}" if isinstance(part, Link) else "")
            for part in self._parts
        )

    def opened(self) -> OpenReference:
        """The reference with its rows, read now."""
        return self.holding([read_reference(part.file) for part in self._parts])

    def holding(self, tables: Sequence[Table]) -> OpenReference:
        """The reference with its rows, given its own table and those of its links."""
        columns = [column_of(tables[0], name, self.file) for name in self.pairs.values()]
        for link, table in zip(self.links, tables[1:], strict=True):
            key = column_of(tables[0], link.by[0], self.file)
            if not is_unique(other_key := column_of(table, link.by[1], link.file)):
                raise LowliftError(
                    f"{title_of(link.file)} cannot be linked by {link.by[1]!r}, whose values repeat"
                )
            wanted = (column_of(table, name, link.file) for name in link.pairs.values())
            columns += [looked_up(key, other_key, one) for one in wanted]
        return OpenReference(self.file, self.pairs, self.links, valid=ValidRows(columns))

    def rows_breaking(self, table: Checked) -> Ints:
        columns = {
            str(at): table.dataset.position(name) for at, name in enumerate(self.column_names)
        }
        codes = count_combinations(table.dataset, columns)
        held = pl.DataFrame(
            keys_of(table, name).gather(codes[str(at)]).alias(str(at))
            for at, name in enumerate(self.column_names)
        )
        lacking = self.opened().valid.lacking(held.with_row_index("line"))
        return rows_holding(table.dataset, columns, codes[lacking["line"]])

    def sql(self, row: SqlRow) -> str:
        """The reference is the table of its name. A missing cell matches any value."""
        self._require_named()
        names, places = self.column_names, range(len(self.column_names))
        cells = ", ".join(f"cell_{at}" for at in places)
        own = ", ".join(
            f"{session_text(name)} AS cell_{at}, "
            f"CASE WHEN NOT {row.is_missing(name)} THEN {row.text(name)} END AS text_{at}"
            for at, name in enumerate(names)
        )
        texts = " UNION ".join(
            f"SELECT text_{at} AS spelt FROM lowlift_{side}_texts"
            for side in ("own", "valid")
            for at in places
        )
        keys = ", ".join(f"k{at}.loose AS key_{at}" for at in places)
        joins = " ".join(
            f"LEFT JOIN lowlift_keys AS k{at} ON k{at}.spelt = text_{at}" for at in places
        )
        equal = [f"own.key_{at} = nullif(valid.key_{at}, '')" for at in places]
        blank = [f"own.key_{at} IS NULL" for at in places]
        fitting = (f"({one} OR {other})" for one, other in zip(blank, equal, strict=True))
        matches = f"EXCEPT SELECT {cells} FROM lowlift_own AS own JOIN lowlift_valid AS valid ON"
        lines = [
            f"WITH RECURSIVE lowlift_own_texts AS (SELECT DISTINCT {own} FROM {row.source}),",
            f"lowlift_valid_texts AS ({self._valid_texts_sql()}),",
            f"{loose_sql(texts)},",
            f"lowlift_own AS MATERIALIZED (SELECT {cells}, {keys} FROM lowlift_own_texts {joins} "
            f"WHERE NOT ({' AND '.join(f'text_{at} IS NULL' for at in places)})),",
            f"lowlift_valid AS MATERIALIZED (SELECT {keys} FROM lowlift_valid_texts {joins})",
            f"SELECT {cells} FROM lowlift_own {matches} {' AND '.join(equal)}",
            # No index serves this join, so it is kept to the few lines with a missing cell.
            f"{matches} {' AND '.join(fitting)} WHERE {' OR '.join(blank)}",
        ]
        return f"({', '.join(map(session_text, names))}) IN (\n    {'\n    '.join(lines)}\n  )"

    def _valid_texts_sql(self) -> str:
        def text(part: int, name: str) -> str:
            return trimmed(sql(t"CAST(r{str(part):sql}.{name:name} AS TEXT)"))

        def table(part: int) -> str:
            name = Address.parse(self._parts[part].file).name
            return f"{'.'.join(map(identifier, name.split('.')))} AS r{part}"

        texts = (
            text(at, name) for at, part in enumerate(self._parts) for name in part.pairs.values()
        )
        joins = (
            f" LEFT JOIN {table(at)} ON nullif({text(0, link.by[0])}, '') = {text(at, link.by[1])}"
            for at, link in enumerate(self.links, 1)
        )
        selected = ", ".join(f"{one} AS text_{at}" for at, one in enumerate(texts))
        return f"SELECT DISTINCT {selected} FROM {table(0)}{''.join(joins)}"

    def after_reading(self, profiles: Profiles) -> Self:
        if not all(part.file and part.pairs for part in self._parts):
            raise LowliftError("a reference needs a file, and at least one pair of columns")
        if len(set(self.column_names)) < len(self.column_names):
            raise LowliftError(f"a column is paired twice with {title_of(self.file)}")
        return self

    def for_writing(self, profiles: Profiles) -> Reference:
        return self._readdressed(Address.without_password)

    def moved(self, move: Callable[[Path], str | Path]) -> Reference:
        """The reference with other paths for its files."""
        self._require_named()
        return self._readdressed(lambda address: address.moved(move))

    def _readdressed(self, change: Callable[[Address], Address]) -> Reference:
        file, *files = (part.file and str(change(Address.parse(part.file))) for part in self._parts)
        links = (structs.replace(one, file=new) for one, new in zip(self.links, files, strict=True))
        return Reference(file, self.pairs, tuple(links))

    def _require_named(self) -> None:
        if not all(part.file for part in self._parts):
            raise LowliftError(
                "the rules cannot name a reference that is a dataframe or a pipe; "
                "write it to a file, and give that as `reference`"
            )


class OpenReference(Reference, frozen=True, kw_only=True):
    """A reference that has been read."""

    valid: ValidRows

    def opened(self) -> OpenReference:
        return self

    def closed(self) -> Reference:
        """The reference without its rows, unless they could not be read again."""
        is_named = all(part.file for part in self._parts)
        return Reference(self.file, self.pairs, self.links) if is_named else self


def keys_of(table: Checked, name: str) -> pl.Series:
    """The loose key of each value of a column, or null for a missing one."""
    values, profile = table.values(name), table.profiles.get(name)
    markers = profile.missing if profile else markers_for(values)
    return loose_keys(values).set(pl.Series(is_missing(values, markers)), None)


def title_of(file: str) -> str:
    return shown(Address.parse(file).name) if file else "the reference"


def read_reference(file: str) -> Table:
    try:
        return Address.parse(file).open().table
    except LowliftError as error:
        raise LowliftError(f"a reference cannot be used: {error}") from None


def column_of(table: Table, name: str, file: str) -> Column:
    if name not in table.names:
        nearest = get_close_matches(name, table.names, n=1, cutoff=0)[0]
        raise LowliftError(f"{title_of(file)} has no column {name!r}; the nearest is {nearest!r}")
    return table.columns[table.names.index(name)]
