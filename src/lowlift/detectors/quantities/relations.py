"""Proposing the rows that break a relation, and for each cell the value that would mend it."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.constraints.relation import Relation
from lowlift.detectors.candidates import Candidates
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.headings import likeness
from lowlift.domains.numbers.style import NumberStyle
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.relations.excuses import are_headed_as_bounds, thinning, without_exceptions
from lowlift.evidence.relations.search import Held, find_relations, related_cells
from lowlift.findings.patterns import Pattern
from lowlift.phrases import counted
from lowlift.scoring.features import declare
from lowlift.table.pairs import pair_keys

MOST_SOLVED = 20_000  # rows of one relation
SURE_BLAME = 0.5
RELATION_FEATURES = declare("""
    breaches broken_rows broken_share by_chance columns_apart depth depth_share edits is_date
    is_in_range is_known is_on_grid is_order is_rounded most_breaches names_alike
    others_unbroken place rank_gain repeats rival_edits rival_is_known rival_is_on_grid
    rival_rank_gain sharpness ties unbroken usual_sharpness are_bounds one_sided thinning terms
""")


def find_broken_relations(table: ProfiledTable) -> Candidates:
    held = table.cached(find_relations)
    broken = [one for one in (without_exceptions(table, one) for one in held) if len(one.rows)]
    # A cell that is in several broken relations, and in no other, is the likely cause.
    columns = [
        (one, at) for one in broken for at in map(table.dataset.position, one.relation.columns)
    ]
    breaches = np.sort(
        np.concatenate([np.arange(0), *(pair_keys(one.rows, at) for one, at in columns)])
    )
    equations = Counter(
        name for one in held if one.relation.kind != "order" for name in one.relation.columns
    )
    return Candidates.concatenate(_candidates(table, one, breaches, equations) for one in broken)


def _candidates(
    table: ProfiledTable, held: Held, breaches: Ints, equations: Counter[str]
) -> Candidates:
    """Propose each breach with no suggestion, and again for each cell that could be solved for.

    `breaches` has a sorted key of row and column for each cell of each broken relation. `equations`
    counts each column's relations other than orders.
    """
    dataset, relation, rows = table.dataset, held.relation, held.rows
    columns = np.array([dataset.position(name) for name in relation.columns])
    items = dataset.take(rows)
    cells = related_cells(table, relation, items)
    keys = pair_keys(rows[:, None], columns)
    firsts, ends = np.searchsorted(breaches, keys), np.searchsorted(breaches, keys, "right")
    involved = (ends - firsts).astype(np.float64)
    measured = _measure(table, held, cells) | {
        "most_breaches": involved.max(axis=1).astype(np.float64)
    }
    kept = 1 - np.mean(held.excess > 0)
    text = f"{relation.describe()}: {counted(len(rows), 'row')}, where {kept:.1%} agree"
    patterns = [Pattern("relation", text, relation.columns, seen=len(rows))]
    blamed = columns[involved.argmax(axis=1)]
    parts = [Candidates.of(patterns, row=rows, column=blamed, pattern=0, **measured).cells]
    for place, suggestions, about in _solutions(table, relation, items, cells):
        about |= {
            "place": min(place, 1),
            "breaches": involved[:, place],
            "unbroken": equations[relation.columns[place]] - involved[:, place],
            "others_unbroken": np.delete(
                [equations[name] for name in relation.columns] - involved, place, axis=1
            ).min(axis=1),
        }
        found = Candidates.of(
            patterns,
            row=rows,
            column=columns[place],
            suggestion=suggestions,
            effect="replace",
            needs_review=~_is_singled_out(about),
            pattern=0,
            **measured | about,
        )
        parts.append(found.cells.drop_nulls("suggestion"))
    return Candidates(patterns, pl.concat(parts, how="diagonal"))


def _is_singled_out(about: dict[str, Any]) -> Flags:
    """Whether a cell alone is to blame: it breaks two relations, or is the only one a slip away.

    Any cell of a broken equation can be solved for, so less than this may replace a right total.
    """
    is_slip = (about["edits"] <= 1) & (about.get("rival_edits", np.inf) > 1)
    return (about["breaches"] > 1) | (is_slip & (about["unbroken"] <= 0))


def _measure(table: ProfiledTable, held: Held, cells: list[Floats]) -> dict[str, Floats | float]:
    relation, sampled = held.relation, held.excess
    excess = relation.excess(cells)
    first, second = (table.dataset.position(name) for name in relation.columns[:2])
    measured: dict[str, Floats | float] = {
        "is_order": relation.kind == "order",
        "is_date": table.profiles[second].domain.is_date,
        "is_rounded": any(relation.rounding),
        "broken_rows": np.log(len(held.rows)),
        "broken_share": np.log(
            max(float(np.mean(sampled > 0)), len(held.rows) / table.dataset.height)
        ),
        "by_chance": held.by_chance,
        "terms": len(cells) - 1,
        "ties": held.ties,
        "columns_apart": abs(first - second),
        "names_alike": likeness(*relation.columns[:2]),
        "are_bounds": are_headed_as_bounds(relation),
    }
    # The size of a breach does not matter for copies or dates: a day early is as wrong as a year.
    if relation.kind == "copy" or (
        relation.kind == "order" and table.profiles[first].domain.is_date
    ):
        return measured
    if relation.kind == "order":
        measured["thinning"] = np.log(thinning(table, held) + 0.01)
    elif relation.kind in ("sum", "product") and len(excess) > 2:
        # A term that the table lacks moves every total the same way. Slips go both ways.
        measured["one_sided"] = abs(np.sign(cells[0] - relation.expected(cells[1:])).mean())
    # A true limit has many rows just within it. A mere tendency thins out gradually.
    slack = np.sort(-sampled[sampled <= 0])
    within = np.searchsorted(slack, excess, "right") * table.dataset.height / len(sampled)
    usual_within = (
        np.searchsorted(slack, np.median(excess), "right") * table.dataset.height / len(sampled)
    )
    return measured | {
        "depth": np.log(excess / (np.median(slack) + 1e-9)),
        "depth_share": np.log(excess / (abs(cells[0]) + abs(cells[1]) + 1e-9)),
        "sharpness": np.log((within + 1) / np.searchsorted(np.sort(excess), excess, "right")),
        "usual_sharpness": np.log((usual_within + 1) / len(excess)),
        "repeats": np.mean(np.isclose(excess, np.median(excess))),
    }


def _solutions(
    table: ProfiledTable, relation: Relation, items: Codes, cells: list[Floats]
) -> Iterator[tuple[int, pl.Series, dict[str, Floats | float]]]:
    """Solve a sum or product for each of its columns of numbers in turn.

    Yields the column's index in the relation, the solved texts, and features of how they fit.
    """
    if relation.kind not in ("sum", "product") or len(items) > MOST_SOLVED:
        return
    solved = []
    for place in range(len(cells)):
        at = table.dataset.position(relation.columns[place])
        column = table.columns[at]
        if style := column.number_style:
            held = column.texts.gather(items[:, at] - table.dataset.offsets[at])
            solved.append(
                (place, *_fit(column, style, held, cells[place], _solve(relation, place, cells)))
            )
    for place, texts, about in solved:
        rivals = [other for other_place, _, other in solved if other_place != place]
        for name in ("edits", "is_on_grid", "rank_gain", "is_known") if rivals else ():
            best = np.min if name == "edits" else np.max
            about = about | {
                f"rival_{name}": best(np.array([other[name] for other in rivals]), axis=0)
            }
        yield place, texts, about


def _solve(relation: Relation, place: int, cells: list[Floats]) -> Floats:
    if place == 0:
        return relation.expected(cells[1:])
    others = [one for at, one in enumerate(cells) if at not in (0, place)]
    if relation.kind == "sum":
        return cells[0] - np.sum(others, axis=0)
    return cells[0] / np.where(others[0] == 0, np.nan, relation.factor * others[0])


def _fit(
    column: ProfiledColumn, style: NumberStyle, held: pl.Series, old: Floats, exact: Floats
) -> tuple[pl.Series, dict[str, Floats | float]]:
    """The solved numbers as the column writes them, and how well they would fit it."""
    new = exact.round(min(style.decimals, 9)) + 0.0
    written = [style.write_rounded(Decimal(str(one))) if np.isfinite(one) else None for one in new]
    texts = pl.Series(written, dtype=pl.String)
    known = np.sort(column.quantities[~np.isnan(column.quantities)])
    low, middle, high = np.quantile(known, [0.1, 0.5, 0.9])
    old_distance, new_distance = (
        np.log1p(abs(one - middle) / (high - low + 1e-9)) for one in (old, new)
    )
    return texts, {
        "edits": cpdist(held.to_list(), texts.fill_null("").to_list(), scorer=OSA.distance),
        "is_on_grid": np.isclose(exact, new, rtol=1e-9) * 1.0,
        "is_known": np.isin(new, known) * (1 - len(known) / column.known_rows),
        "is_in_range": (new >= known[0]) & (new <= known[-1]),
        "rank_gain": np.nan_to_num(old_distance - new_distance),
    }


def blame_one_cell(scored: pl.DataFrame) -> pl.DataFrame:
    """Keep one finding for each breach: a likely correction, or else one with no suggestion."""
    confidence = pl.col("confidence")
    is_breach = pl.col("suggestion").is_null()
    cells = scored.filter(is_breach | (confidence >= SURE_BLAME))
    # A correction that mends one breach is the likeliest cause of the row's others too.
    cells = cells.filter(~is_breach | is_breach.all().over("row"))
    cells = cells.sort(-confidence, "column", "pattern", maintain_order=True)
    return cells.unique(["row", "pattern"], keep="first", maintain_order=True)
