"""Tables in which several sources report on the same things, as websites do on flights.

Only the user knows whether such reports should agree: shops may truly ask different prices. So the
sources vote only if their column is named.
"""

import numpy as np

from lowlift.domains.profiles import Role
from lowlift.errors import LowliftError
from lowlift.evidence.agreement import measure_agreement
from lowlift.evidence.profiled import ProfiledTable
from lowlift.phrases import shown
from lowlift.table.pairs import count_pairs

DISPUTED = (0.2, 0.97)  # the range of agreement beyond chance in which reports count as disputed
FEWEST_SOURCES = 3
FEWEST_THINGS = 20
ONE_ROW_EACH = 0.9
MOST_THINGS_TRIED = 5


def reported_columns(table: ProfiledTable) -> tuple[int, list[int]]:
    """Return the column that identifies the things, and the columns that the sources report."""
    source = table.dataset.position(table.settings.source or "")
    thing = next((at for at in _things(table) if _has_one_row_each(table, at, source)), None)
    if thing is None:
        raise LowliftError(
            f"no column names things on which each {table.settings.source!r} reports once, "
            "so the sources cannot vote"
        )
    agreement = table.cached(measure_agreement).beyond_chance(thing)
    return thing, [at for at in np.flatnonzero(agreement > DISPUTED[0]).tolist() if at != source]


def suggest_source(table: ProfiledTable) -> list[str]:
    """A note, if the table looks like reports that disagree and no source was named."""
    if table.settings.source is not None:
        return []
    agreement, counts = table.cached(measure_agreement), table.dataset.counts
    is_varied = np.array([len(own) >= FEWEST_THINGS for own in counts])
    for thing in _things(table)[:MOST_THINGS_TRIED]:
        own = agreement.beyond_chance(thing)[is_varied]
        if not is_varied[thing] or np.sum((own > DISPUTED[0]) & (own < DISPUTED[1])) < 2:
            continue
        for source, column in enumerate(table.columns):
            is_named = column.is_text and column.profile.role is Role.CATEGORY
            if (
                is_named
                and len(counts[source]) >= FEWEST_SOURCES
                and _has_one_row_each(table, thing, source)
            ):
                name, things = (shown(table.dataset.names[at]) for at in (source, thing))
                return [
                    f"each {name} has one row for each {things}, and they disagree; if they "
                    f"should agree, `source={table.dataset.names[source]!r}` lets them vote"
                ]
    return []


def _things(table: ProfiledTable) -> list[int]:
    """Return the columns that partly determine others, the most informative first."""
    agreements = map(table.cached(measure_agreement).beyond_chance, range(len(table.columns)))
    told = np.array([np.where(own > DISPUTED[0], own, 0).sum() for own in agreements])
    return [at for at in np.argsort(-told, kind="stable").tolist() if told[at]]


def _has_one_row_each(table: ProfiledTable, thing: int, source: int) -> bool:
    """Whether things repeat, but nearly every row has its own pair of a thing and a source."""
    dataset, needed = table.dataset, ONE_ROW_EACH * table.dataset.height
    if thing == source or len(dataset.counts[thing]) > dataset.height / 2:
        return False
    if len(dataset.counts[thing]) * len(dataset.counts[source]) < needed:
        return False
    return len(count_pairs(dataset, thing, source)[0]) >= needed
