"""Working out the cells that a sum or a product gives: missing ones, and totals that are wrong."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lowlift.arrays import Floats
from lowlift.constraints.relation import Relation
from lowlift.domains.column import ProfiledColumn
from lowlift.evidence.relations.search import Held, find_relations
from lowlift.phrases import shown, some_values
from lowlift.proposals.bench import Bench
from lowlift.proposals.proposal import Idea
from lowlift.steps import Compute
from lowlift.steps.formulas import mistake_in

MOST_TERMS = 3
FEWEST_FILLS = 2
LEAST_BY_CHANCE = 0.5  # With less, a relation holds mostly because its numbers are zero or one.
MOST_BROKEN = 0.01  # More rows that break it show a term that the table lacks, such as a discount.
_PLAIN = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?$"
_SIGNS = {"sum": (" + ", " - "), "product": (" * ", " / ")}


def computed_cells(bench: Bench) -> Iterator[Idea]:
    table = bench.table
    if "relation" not in table.settings.evidence:
        return
    taken: set[str] = set()
    for held in table.cached(find_relations):
        names = held.relation.columns
        if _is_usable(held, bench) and taken.isdisjoint(names):
            ideas = [*_fills(held.relation, bench), *_corrections(held, bench)]
            taken.update(names if ideas else ())
            yield from ideas


def _is_usable(held: Held, bench: Bench) -> bool:
    """Whether it is a short equation between columns of plain numbers."""
    relation = held.relation
    return (
        relation.kind in _SIGNS
        and 2 < len(relation.columns) <= MOST_TERMS + 1
        and relation.factor == 1
        and held.by_chance >= LEAST_BY_CHANCE
        and len(held.rows) <= MOST_BROKEN * bench.height
        and all(
            not (len(column.sentinels) or _has_unread_digits(column))
            for column in map(bench.column, relation.columns)
        )
    )


def _has_unread_digits(column: ProfiledColumn) -> bool:
    """Whether a cell such as `1,200` or `<5` would be taken for a missing one."""
    texts = column.values.filter(~column.is_missing).str.strip_chars()
    return bool((texts.str.contains("[0-9]") & ~texts.str.contains(_PLAIN)).any())


def _fills(relation: Relation, bench: Bench) -> Iterator[Idea]:
    names = relation.columns
    if not any(np.isnan(bench.column(name).parsed).any() for name in names):
        return
    cells = _cells(names, bench)
    cells = cells[np.isnan(cells).sum(axis=1) == 1]
    # A zero beside a blank, as in a newcomer's change of rank, says that there is no value.
    if 2 * (cells == 0).any(axis=1).sum() > len(cells):
        return
    fillable = np.isnan(cells).sum(axis=0)
    # From a rounded total, a term does not follow exactly.
    solvable = names[:1] if any(relation.rounding) else names
    filled = [one for at, one in enumerate(solvable) if fillable[at] and bench.may_change(one)]
    if filled and fillable[: len(solvable)].sum() >= FEWEST_FILLS:
        steps = tuple(
            Compute(one, _formula(relation, one, bench), f"{_number(one, bench)} IS NULL")
            for one in filled
        )
        text = f"fill in {some_values(filled)}, since {_equation(relation)}"
        yield Idea(steps, text, names)


def _corrections(held: Held, bench: Bench) -> Iterator[Idea]:
    """A product is nearly always worked out from its factors. A sum's terms may be wrong."""
    relation, name = held.relation, held.relation.columns[0]
    is_exact_product = relation.kind == "product" and not any(relation.rounding)
    if is_exact_product and len(held.rows) and bench.may_change(name):
        formula = _formula(relation, name, bench)
        where = f"ROUND({formula} - {_number(name, bench)}, 6) <> 0"
        text = f"work out {shown(name)} anew where it breaks {_equation(relation)}"
        step = Compute(name, formula, where)
        yield Idea((step,), text, relation.columns, held.rows, len(held.rows))


def _cells(names: tuple[str, ...], bench: Bench) -> Floats:
    table = bench.table
    columns = [table.dataset.position(name) for name in names]
    return table.quantities_in(table.dataset.take(bench.tried_rows), columns)


def _equation(relation: Relation) -> str:
    total, *terms = map(shown, relation.columns)
    return f"{total} = {_SIGNS[relation.kind][0].replace('*', '×').join(terms)}"


def _formula(relation: Relation, name: str, bench: Bench) -> str:
    """The relation, solved for one of its columns."""
    forward, backward = _SIGNS[relation.kind]
    others = [_number(one, bench) for one in relation.columns if one != name]
    if name != relation.columns[0]:
        return backward.join(others)
    formula = forward.join(others)
    return f"ROUND({formula}, {bench.column(name).decimals})" if any(relation.rounding) else formula


def _number(name: str, bench: Bench) -> str:
    """A column in SQL. One that has words such as ERROR is text, unless they were emptied."""
    is_bare = name.isidentifier() and not mistake_in(name) and pl.sql_expr(name).meta.is_column()
    sql = name if is_bare else '"' + name.replace('"', '""') + '"'
    column = bench.column(name)
    has_words = (np.isnan(column.parsed) & ~column.is_missing).any()
    return f"TRY_CAST({sql} AS DOUBLE)" if has_words else sql
