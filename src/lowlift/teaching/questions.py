"""Choosing the rows whose correction would teach most.

A *question* is something that one answer could settle for many cells: whether a pattern's findings
are right, or what should become of values of some form. Its *worth* is the number of cells that
depend on it, weighted by how doubtful they are. Rows are picked greedily by the total worth of
their questions, and each pick lowers the worth of the questions that it answers.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lowlift.arrays import Codes, Floats, Ints
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.evidence.dependencies import Dependency, find_dependencies
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.reports import reported_columns
from lowlift.findings.cells import IS_CELL
from lowlift.scanning.deciding import Detection
from lowlift.table.sampling import rank_in_run
from lowlift.teaching.groups import SMALL_BLOCK, is_firm
from lowlift.text.shapes import wordings_of

ASKED_AGAIN = 0.25  # what is left of a question's worth after each answer
ROWS_A_QUESTION, MOST_QUESTIONS = 300, 100  # of each sort, in each column
ORDINARY_ROWS = 2000
LEAST_DOUBT = 0.3  # Even a sure finding may be against the user's taste.
FORM_DOUBT, BLANK_DOUBT, BLOCK_DOUBT = 0.3, 0.1, 0.3
FEWEST_IN_BLOCK = 5
MOST_FORMED = 200_000  # distinct values of a column

Asked = pl.DataFrame
"""A table that pairs each `row` with a `question` that it would answer, and that one's `worth`."""


def choose_rows(detection: Detection, count: int) -> Ints:
    table = detection.analysis.respelled
    sorts = [*_about_findings(detection), *_about_forms(table), *_about_blocks(table)]
    asked = [
        one.select("row", "question", pl.col("worth").cast(float), sort=at)
        for at, one in enumerate(sorts)
    ]
    ordinary = table.order.sample(max(ORDINARY_ROWS, count))
    asked.append(
        pl.DataFrame({"row": ordinary, "question": ordinary}).with_columns(worth=0.001, sort=-1)
    )
    lines = pl.concat(asked, how="vertical_relaxed")
    rows, row_of = np.unique(lines["row"].to_numpy(), return_inverse=True)
    questions = lines.select(pl.struct("sort", "question").rank("dense")).to_series().to_numpy()
    worths = np.zeros(questions.max() + 1)
    worths[questions] = lines["worth"].to_numpy()
    # With sources, one row of each thing tells all that there is to know about it.
    things = rows
    if table.settings.source is not None:
        things = table.dataset.take(rows)[:, table.cached(reported_columns)[0]]
    is_open, is_new = np.ones((2, len(rows)), np.bool_)
    for _ in range(min(count, len(rows))):
        gains = np.bincount(row_of, worths[questions]) * (is_new + 1e-6)
        best = np.where(is_open, gains, -1).argmax()
        is_open[best] = False
        is_new[things == things[best]] = False
        worths[questions[row_of == best]] *= ASKED_AGAIN
    return rows[~is_open]


def _about_findings(detection: Detection) -> Iterator[Asked]:
    confidence, table = pl.col("confidence"), detection.analysis.respelled
    cells = detection.cells.filter(IS_CELL)
    cells = cells.with_columns(doubt=confidence.sqrt() * (2 * (1 - confidence) + LEAST_DOUBT))
    groupings = [["column", "topic"], ["pattern"], ["column", "value", "suggestion"]]
    if table.settings.source is not None:
        things = table.dataset.take(cells["row"].to_numpy())[:, table.cached(reported_columns)[0]]
        cells = cells.with_columns(thing=things)
        groupings.append(["thing"])
    for grouping in groupings:
        asked = cells.with_columns(
            question=pl.struct(grouping).rank("dense"), worth=pl.sum("doubt").over(grouping)
        )
        # An answer tells most where the finding is as doubtful as its pattern usually is.
        yield asked.filter(pl.col("doubt") >= pl.mean("doubt").over(grouping) / 2).unique(
            ["row", "question"], keep="first", maintain_order=True
        )


def _about_forms(table: ProfiledTable) -> Iterator[Asked]:
    """Yield questions on each column's less usual forms, such as a missing marker or a unit."""
    for at, column in enumerate(table.columns):
        if column.profile.role is Role.IGNORED or len(column.values) > MOST_FORMED:
            continue
        forms = _forms(column).rank("dense").to_numpy().astype(np.int64)
        rows = np.bincount(forms, column.counts)
        doubts = np.full(len(rows), FORM_DOUBT)
        doubts[forms[column.is_missing]] = BLANK_DOUBT
        worths = rows * doubts
        worths[rows.argmax()] = 0  # Every row that is picked is likely to show the usual form.
        is_asked = worths > np.sort(worths)[-MOST_QUESTIONS - 1 :][0] * (len(rows) > MOST_QUESTIONS)
        codes = np.flatnonzero(is_asked[forms]).astype(np.int32)
        own, held = table.dataset.rows_with(codes + table.dataset.offsets[at])
        yield _thinned(own, forms[codes[held]], worths)


def _forms(column: ProfiledColumn) -> pl.Series:
    """What to ask about in each value: a number's wording, or a name's final punctuation."""
    text = column.texts.str.head(40).str.to_lowercase()
    if (
        np.mean([any(map(str.isdigit, one)) and len(one) < 25 for one in column.sample] or [False])
        > 0.8
    ):
        forms = wordings_of(column.texts)
        # Among codes and addresses, the letters vary as freely as the digits.
        if forms.n_unique() > MOST_QUESTIONS:
            forms = text.str.replace_all(r"[\w\s]+", "")
    else:
        forms = text.str.extract(r"([^\w\s]*)$").str.replace_all(r"^[.)]$", "")
    return ("missing " + text).zip_with(pl.Series(column.is_missing), forms)


def _about_blocks(table: ProfiledTable) -> Iterator[Asked]:
    """Yield questions on *blocks*: many rows of a group with the same unusual value, or a blank.

    A block may be an error made in bulk, or a legitimate exception.
    """
    asked_by_column: dict[int, list[Asked]] = {}
    for number, dependency in enumerate(filter(is_firm, table.cached(find_dependencies))):
        asked = _blocks(table, dependency).with_columns(pl.col("question") + (number << 32))
        asked_by_column.setdefault(dependency.dependent, []).append(asked)
    for own in asked_by_column.values():  # Several dependencies may show the same block.
        yield (
            pl.concat(own).sort("worth", "question").unique("row", keep="last", maintain_order=True)
        )


def _blocks(table: ProfiledTable, dependency: Dependency) -> Asked:
    dataset, groups = table.dataset, dependency.groups
    is_block = dependency.is_dissent & (dependency.counts <= SMALL_BLOCK * dataset.height)
    sizes = np.zeros(len(dependency.sizes), np.int64)
    np.maximum.at(sizes, groups[is_block], dependency.counts[is_block])
    sizes = np.maximum(sizes, dependency.blanks) * (dependency.usual_counts > 1)
    largest = np.argsort(-sizes, kind="stable")[:MOST_QUESTIONS]
    largest = largest[sizes[largest] >= FEWEST_IN_BLOCK]
    rows, at = dataset.rows_with((largest + dependency.first_item).astype(np.int32))
    own = largest[at]
    held: Codes = dataset.column_items(rows, dependency.dependent)
    alike = np.where(table.missing[held], dependency.blanks[own], dependency.rows_with(own, held))
    is_in_block = (alike == sizes[own]) & (held != dependency.usual_items[own])
    return _thinned(rows[is_in_block], own[is_in_block], sizes.astype(np.float64) * BLOCK_DOUBT)


def _thinned(rows: Ints, questions: Ints, worths: Floats) -> Asked:
    """Keep at most `ROWS_A_QUESTION` rows for each question, from all over the table."""
    order = np.lexsort([(rows * 2654435761) % (1 << 32), questions])
    kept = order[rank_in_run(questions[order]) < ROWS_A_QUESTION]
    asked = {"row": rows[kept], "question": questions[kept].astype(np.int64)}
    return pl.DataFrame({**asked, "worth": worths[questions[kept]]})
