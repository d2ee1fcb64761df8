"""Which corrections hold wherever their value occurs, and so become renames.

Either the two texts show it, or the scan doubted the value wherever it stands.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl
from rapidfuzz.distance import Indel

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.missing import MISSING_MARKERS, is_missing
from lowlift.domains.validity import RAREST_WORD, differing_tokens
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL
from lowlift.findings.topics import IS_SCANNED, VALUE_KINDS
from lowlift.steps.effects import effect_of
from lowlift.steps.rename import Rename, renames_for
from lowlift.text.folding import are_spelt_alike

RARER = 3  # Unless a value is this many times rarer than its correction, both may be real values.
NEARLY_ALL = 0.8
BY_CHANCE = 0.05
ESTABLISHED = 5  # So many rows make a valid value a real one, however common its correction is.


def renames_of_other_forms(
    column: ProfiledColumn, answers: pl.DataFrame, changes: pl.DataFrame
) -> list[Rename]:
    """Renames for the corrections that hold wherever the value occurs. Most do not."""
    disputed = answers.filter(pl.col("truth").n_unique().over("value") > 1)["value"]
    changes = changes.filter(~pl.col("value").is_in(disputed.implode()))
    is_example = pl.col("origin") == "example"
    counted = changes.group_by("value", "truth").agg(examples=is_example.sum(), changed=pl.len())
    rows = _rows_holding(column, counted)
    renamed = []
    for old, new, examples, changed in counted.sort("truth", "value").rows():
        is_name = (
            re.fullmatch(r"\D*[^\W\d]\D*", old)
            and not is_missing(pl.Series([old]), MISSING_MARKERS)[0]
        )
        is_wholly_renamed = is_name and changed == rows[old] > (RARER if rows[new] else 1)
        if is_wholly_renamed or _is_another_form(column, old, new, examples, rows):
            renamed.append((old, new))
    return renames_for(column.profile.name, renamed)


def _rows_holding(column: ProfiledColumn, changes: pl.DataFrame) -> dict[str, int]:
    """How many of the column's rows hold each `value` and `truth` of the changes."""
    texts = pl.concat([changes["value"], changes["truth"]]).implode()
    codes = column.values.is_in(texts).arg_true().to_numpy()
    counts = column.counts[codes].tolist()
    return defaultdict(int, zip(column.values.gather(codes), counts, strict=True))


def _is_another_form(
    column: ProfiledColumn, old: str, new: str, examples: int, rows: dict[str, int]
) -> bool:
    """Whether `old` is just another way to write `new`, so that it can be renamed in every row."""
    markers = (*MISSING_MARKERS, *column.profile.missing)
    was_missing, will_be_missing = is_missing(pl.Series([old, new]), markers)
    if was_missing:  # A blank may be anything, unless it gets a word such as "unknown".
        return bool(will_be_missing or (examples > 1 and not rows[new]))
    if re.search(r"\d", new) and not re.search(r"\d", old):
        # A word that stands for anything, unlike `thirty`, would seldom get one number each time.
        return examples > 1 and (rows[new] / column.known_rows) ** (examples - 1) < BY_CHANCE
    if re.findall(r"\d+", old) != re.findall(r"\d+", new):
        return False  # x7% may be 57% in one row, and 97% in the next.
    if are_spelt_alike(old, new):
        return True
    if _is_about_as_common(old, new, rows):
        return False  # Both are values in their own right.
    if effect_of(column, old, new) == "respell":
        return True
    if re.search(r"\d", old):
        return False
    if examples > 1 or _is_short_form(new, old):
        return True
    rivals = (text for text in set(column.sample) if text not in (old, new))
    return _is_short_form(old, new) and not any(_is_short_form(old, text) for text in rivals)


def _is_about_as_common(old: str, new: str, rows: dict[str, int]) -> bool:
    return RARER * rows[old] > rows[new] > 0 and rows[old] > 1


def _are_two_values(column: ProfiledColumn, old: str, new: str, rows: dict[str, int]) -> bool:
    """Whether both are established in the column, and one has a valid word for the other's."""
    tokens, other_tokens = differing_tokens(old, new)
    # Many rows alone do not make a value real, since a slip such as CTIVE recurs too.
    are_words = all(len(one) > 3 and column.words.zipf(one) >= RAREST_WORD for one in tokens)
    is_established = are_words and rows[new] > 0 and rows[old] >= ESTABLISHED
    if not (is_established or _is_about_as_common(old, new, rows)):
        return False
    markers = (*MISSING_MARKERS, *column.profile.missing)
    if is_missing(pl.Series([old, new]), markers).any() or effect_of(column, old, new) == "respell":
        return False
    own, others = " ".join(tokens), " ".join(other_tokens)
    return bool(own and others) and not (_is_short_form(own, others) or _is_short_form(others, own))


def _is_short_form(short: str, long: str) -> bool:
    """Whether `short` is a subsequence of `long` with the same initial, at most half as long."""
    short, long = (re.sub(r"\W", "", text.lower()) for text in (short, long))
    is_within = Indel.distance(short, long) == len(long) - len(short)
    return is_within and short[:1] == long[:1] != "" and 2 * len(short) <= len(long)


def renames_of_doubted_values(
    table: ProfiledTable, answers: pl.DataFrame, cells: pl.DataFrame
) -> Iterator[Rename]:
    """Yield a rename for each value that is doubted wherever it occurs, if its answers agree.

    A doubt and a single answer are too little to merge two real values, such as Hypotension and
    Hypertension: the person may have meant just that row.
    """
    items = table.dataset.cell_items(*(cells[name].to_numpy() for name in CELL))
    alike = pl.len().over("column", "value", "suggestion")
    is_always_so = alike >= NEARLY_ALL * pl.Series(table.dataset.supports[items])
    is_always_so &= pl.col("is_right") & (pl.len().over("column", "value") > 1)
    is_doubted = pl.col("kind").is_in(VALUE_KINDS) | (IS_SCANNED & is_always_so)
    is_doubted &= pl.col("truth") != pl.col("value")
    # A marker, or a code with a digit struck out, may stand for something else in each row.
    is_one_thing = pl.col("suggestion").eq_missing(pl.col("truth")) | ~pl.col("truth").str.contains(
        r"\d"
    )
    is_one_thing &= (pl.col("kind") != "sentinel") | (pl.col("truth") == "")
    doubted = cells.filter(is_doubted, is_one_thing).select("column", "value")
    agreed = answers.filter(pl.col("truth").n_unique().over("column", "value") == 1)
    renamed = agreed.join(doubted, on=["column", "value"], how="semi")
    for (at,), own in sorted(renamed.partition_by("column", as_dict=True).items()):
        column, rows = table.columns[at], _rows_holding(table.columns[at], own)
        changes = (
            (old, new)
            for old, new, answered in own.group_by("value", "truth").len().rows()
            if answered > 1 or not _are_two_values(column, old, new, rows)
        )
        yield from renames_for(column.profile.name, changes)
