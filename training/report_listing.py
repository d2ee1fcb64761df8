"""How many plain planted errors of each kind a scan lists, in tables that are new to the scorer."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import polars as pl

import lowlift
from benchmarks.measuring import markdown
from lowlift.domains.profiles import Role
from lowlift.evidence.relations.search import find_relations, related_cells
from training.cases import OWN_FOREST_ROWS
from training.kinds import KINDS
from training.planting import junk, quantities
from training.planting.correct import CorrectTable
from training.planting.planter import Plant, Planter

REPORTED = ["outlier", "relation", "junk", "misplaced"]
PLANTS = [*dict.fromkeys(plant for kind in REPORTED for plant in KINDS[kind].plants)]
PLANTS.remove(junk.rare_categories)
PLANTS += [junk.header_rows, junk.total_rows]
LISTED = 0.5
ERRORS_A_COLUMN = 2


def try_table(table: pl.DataFrame) -> Counter[tuple[str, str]]:
    """For each kind of error, the rows that are plainly `wrong`, and those of them `listed`."""
    counts: Counter[tuple[str, str]] = Counter()
    truth = table.head(OWN_FOREST_ROWS)
    correct, rng = CorrectTable(truth), np.random.default_rng(len(truth))
    for plant in PLANTS:
        plant(planter := Planter(correct, rng), ERRORS_A_COLUMN)
        if wrong := set(_plainly_wrong_rows(planter, plant).tolist()):
            listed = _listed_rows(planter.frame(), [*REPORTED, "sentinel", "text", "format"])
            counts[plant.__name__, "tables"] += 1
            counts[plant.__name__, "wrong"] += len(wrong)
            counts[plant.__name__, "listed"] += len(wrong & listed) / len(wrong)
    counts["untouched", "rows"] = len(truth)
    counts["untouched", "listed"] = len(_listed_rows(truth, REPORTED))
    return counts


def _listed_rows(table: pl.DataFrame, kinds: list[str]) -> set[int]:
    findings = lowlift.scan(table, evidence=kinds).findings
    return set(findings.filter(pl.col("confidence") >= LISTED, ~pl.col("accept"))["row"])


def _plainly_wrong_rows(planter: Planter, plant: Plant) -> np.ndarray:
    rows, columns = np.nonzero(planter.is_wrong)
    if not len(rows):
        return rows
    if plant is quantities.broken_relations:
        return _breaking_firm_relations(planter)
    if plant in KINDS["outlier"].plants:
        return rows[[_is_far(planter, *cell) for cell in zip(rows, columns, strict=True)]]
    if plant in (junk.exchanged_cells, junk.shifted_rows):
        is_foreign = [_is_foreign(planter, *cell) for cell in zip(rows, columns, strict=True)]
        return np.flatnonzero(np.bincount(rows, is_foreign) >= 2)
    return rows


def _is_far(planter: Planter, row: int, at: int) -> bool:
    """Outside the column's range by its own width, and for a long tail by a factor of 3 too."""
    column = planter.correct.profiled.columns[at]
    (value,) = column.profile.domain.parse(pl.Series([planter.cells[row, at]]))
    low, middle, high = np.nanquantile(column.parsed, [0, 0.5, 1])
    if high - middle > 4 * (middle - low) and 0 < value < 3 * high and value > high:
        return False
    return value > 2 * high - low or value < 2 * low - high or 0 < value < low * low / high < low


def _is_foreign(planter: Planter, row: int, at: int) -> bool:
    """Text among numbers, a number among texts, or a value that a small set of categories lacks."""
    column, text = planter.correct.profiled.columns[at], planter.cells[row, at]
    if not text or text in column.values:
        return False
    if column.is_text and column.profile.role is Role.CATEGORY and len(column.values) <= 60:
        return True
    has_letters = [any(map(str.isalpha, one)) for one in column.sample]
    return any(map(str.isalpha, text)) not in has_letters


def _breaking_firm_relations(planter: Planter) -> np.ndarray:
    """Rows that break an equation, or an order of dates, that every true row keeps."""
    truth, dirty = planter.correct.profiled, planter.profiled()
    items = dirty.dataset.take(np.arange(len(planter.cells)))
    is_broken = np.zeros(len(items), np.bool_)
    for relation, *_, rows in truth.cached(find_relations):
        is_dates = truth.profiles[truth.dataset.position(relation.columns[0])].domain.is_date
        if not len(rows) and (relation.kind != "order" or is_dates):
            is_broken |= relation.excess(related_cells(dirty, relation, items)) > 0
    return np.flatnonzero(is_broken)


def summarise(trials: Iterable[Counter[tuple[str, str]]]) -> str:
    counts: Counter[tuple[str, str]] = sum(trials, Counter())
    rows = [
        [name.replace("_", " "), tables, counts[name, "wrong"], counts[name, "listed"] / tables]
        for name in (plant.__name__ for plant in PLANTS)
        if (tables := counts[name, "tables"])
    ]
    listed = f"{counts['untouched', 'listed']:,} of {counts['untouched', 'rows']:,} rows"
    table = markdown(["Planted error", "Tables", "Rows", "Mean share listed"], rows)
    return f"{table}\nAs they are, the tables have {listed} listed for these kinds.\n"
