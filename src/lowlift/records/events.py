"""Telling a table of events from one of entities: two orders by a customer are no duplicates."""

from collections.abc import Sequence

from lowlift.domains.prose import Prose
from lowlift.records.comparing import CLOSE, EQUAL, FAINT, MISSING, NEAR, SIMILAR, Levels
from lowlift.records.fields import Field, Measure

MOST_DIFFERING = 0.5  # of the alike pairs
LEAST_RETYPED = 0.25
FEWEST_REPEATS = 0.01  # A code that fewer rows repeat only numbers the records.


def fields_that_part(fields: Sequence[Field], alike: Levels, are_people: bool) -> dict[int, int]:
    """The fields in which most alike records differ, each with the level that a duplicate needs.

    For people, one date or code may only say when and as what they were entered again. That shows
    in their other fields, which were typed anew, where those of an event are copies.
    """
    parting = [at for at, field in enumerate(fields) if _differs_mostly(field, alike[:, at])]
    if are_people:  # They move, and relatives are told apart by other means.
        parting = [at for at in parting if fields[at].measure is not Measure.TEXT]
    naming = alike[:, [one.is_identifying and not one.is_issued for one in fields]]
    retyped = ((naming >= SIMILAR) & (naming <= NEAR)).any(axis=1).sum()
    quantities = sum(fields[at].is_quantity for at in parting)
    if are_people and quantities <= 1 and retyped >= LEAST_RETYPED * len(alike):
        return {}
    return {at: CLOSE if fields[at].measure is Measure.TEXT else EQUAL for at in parting}


def _differs_mostly(field: Field, levels: Levels) -> bool:
    if field.is_quantity:  # A date may have a typing error, and a price may vary a little.
        least = NEAR if field.is_date else CLOSE
    elif field.is_issued:
        is_repeated = len(field.texts) < (1 - FEWEST_REPEATS) * field.column.known_rows
        least = EQUAL if is_repeated else MISSING
    else:  # The shops of a chain have other addresses, and the stalls of a market other names.
        is_name = field.is_identifying and not isinstance(field.column.profile.domain, Prose)
        least = FAINT if is_name and field.measure is Measure.TEXT else MISSING
    differing = (levels != MISSING) & (levels < least)
    return bool(differing.sum() > MOST_DIFFERING * len(levels))
