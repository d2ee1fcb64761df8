"""What a corrected cell says about the other rows of its group."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.detectors.candidates import Candidates
from lowlift.evidence.dependencies import Dependency, find_dependencies
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.reports import reported_columns
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import TAUGHT
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict
from lowlift.steps import Rename
from lowlift.steps.effects import effect_of
from lowlift.table.editing import find_items

PURE_GROUPS = 0.6  # the share of a dependency's groups that must have one value
# The largest block, as a share of the rows. A larger one is taken to be legitimate, even if a few
# of its rows were corrected.
SMALL_BLOCK = 0.02


def is_firm(dependency: Dependency) -> bool:
    """Whether most groups have one value, however much dissent a few large ones have."""
    is_shared = dependency.sizes > 1
    is_pure = dependency.usual_counts == dependency.sizes
    return bool(is_shared.any() and is_pure[is_shared].mean() >= PURE_GROUPS)


def infer_blocks(table: ProfiledTable, answers: pl.DataFrame) -> list[Rename]:
    """Infer renames that extend a correction to its *block*: its group's rows with the same error.

    This applies where a person corrected a cell to its group's usual value.
    """
    if table.settings.source is not None:  # The vote settles these.
        answers = answers.filter(~pl.col("column").is_in(table.cached(reported_columns)[1]))
    dependencies = filter(is_firm, table.cached(find_dependencies))
    blocks = [block for one in dependencies for block in _blocks(table, one, answers)]
    # Explain each correction once, by the dependency with the best agreement and the purest group.
    renames, explained = [], set[tuple[int, str]]()
    for _, rows, rename in sorted(blocks, key=lambda block: -block[0]):
        cells = {(row, rename.column) for row in rows}
        if not cells <= explained:
            renames.append(rename)
            explained |= cells
    return renames


def _blocks(
    table: ProfiledTable, dependency: Dependency, answers: pl.DataFrame
) -> Iterator[tuple[float, list[int], Rename]]:
    dataset, key, at = table.dataset, dependency.determinant, dependency.dependent
    answers = answers.filter(column=at)
    items = dataset.take(answers["row"].to_numpy())
    truths = find_items(dataset, answers["column"].to_numpy(), answers["truth"])
    groups = dependency.groups_of(items[:, key])
    is_usual = (truths == dependency.usual_items[groups]) & (truths >= 0)
    is_fix = is_usual & (truths != items[:, at]) & ~table.missing[items[:, key]]
    cells = pl.DataFrame(
        {"group": groups, "held": items[:, at], "is_fix": is_fix, "row": answers["row"]}
    )
    blocks = (
        cells.group_by("group", "held", maintain_order=True)
        .agg("row", pl.all("is_fix"))
        .filter("is_fix")
    )
    for group, held, rows, _ in blocks.iter_rows():
        is_blank = table.missing[held]
        alike = dependency.rows_with(np.array([group]), np.array([held]))[0]
        size = dependency.blanks[group] if is_blank else alike
        is_asked_for = is_blank or size <= SMALL_BLOCK * dataset.height
        if size > len(rows) and is_asked_for and dependency.usual_counts[group] > 1:
            where, old, new = dataset.texts_of(
                np.array([group + dependency.first_item, held, dependency.usual_items[group]])
            )
            rename = Rename(dataset.names[at], (old,), new, frozendict({dataset.names[key]: where}))
            purity = dependency.usual_counts[group] / dependency.sizes[group]
            yield dependency.agreement * purity, rows, rename


def find_answered_reports(table: ProfiledTable, answers: pl.DataFrame) -> Candidates:
    """Extend an answer about one source's report to all the other reports on the same thing."""
    dataset = table.dataset
    if table.settings.source is None:
        return Candidates.none()
    thing, reported = table.cached(reported_columns)
    answers = answers.filter(pl.col("column").is_in(reported))
    answers = answers.with_columns(thing=dataset.take(answers["row"].to_numpy())[:, thing])
    answers = answers.filter(
        pl.col("truth").n_unique().over("thing", "column") == 1,
        pl.Series(~table.missing[answers["thing"].to_numpy()]),
    ).unique(["thing", "column"], keep="first", maintain_order=True)
    return Candidates.concatenate(
        _reports(table, thing, at, own)
        for (at,), own in answers.partition_by("column", as_dict=True).items()
    )


def _reports(table: ProfiledTable, thing: int, at: int, answers: pl.DataFrame) -> Candidates:
    dataset = table.dataset
    rows, answered = dataset.rows_with(answers["thing"].to_numpy())
    held, truths = dataset.texts_of(dataset.take(rows)[:, at]), answers["truth"].gather(answered)
    differing: Ints = np.flatnonzero((held != truths).to_numpy())
    pairs = zip(held.gather(differing), truths.gather(differing), strict=True)
    names = dataset.names[thing], dataset.names[at]
    text = f"{shown(names[1])} differs from your answer for the same {shown(names[0])}"
    return Candidates.of(
        [Pattern(TAUGHT, text, names)],
        row=rows[differing],
        column=at,
        suggestion=truths.gather(differing),
        effect=[effect_of(table.columns[at], *pair) for pair in pairs],
        pattern=0,
        verdict=Verdict.TAUGHT.value,
    )
