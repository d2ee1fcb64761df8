"""The name of a country or a state, among a fixed set of categories that are no places."""

from functools import cache

import numpy as np

from lowlift.detectors.rows.misplaced.borrowed import is_closed, is_rare
from lowlift.detectors.rows.misplaced.suspects import FEWEST_ROWS
from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains import Categories
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.standards import iso
from lowlift.domains.standards.synonyms import bare
from lowlift.scoring.verdicts import Verdict

MOST_CATEGORIES = 12  # Among more, such as teams or cities, one may be named after a place.


@by_column
def find_stray_places(column: ProfiledColumn) -> list[Suspect]:
    if not isinstance(column.profile.domain, Categories) or column.known_rows < FEWEST_ROWS:
        return []
    rare = is_rare(column)
    usual = column.texts.filter(~rare & ~column.is_missing)
    if not rare.any() or len(usual) > MOST_CATEGORIES or any(map(_is_place, usual)):
        return []
    texts = column.texts_by_code(np.flatnonzero(rare))
    places = [code for code, text in texts.items() if _is_place(text)]
    if not places or not is_closed(column, np.array(places)):
        return []
    fault = "the name of a place among other things"
    return one_pattern(column, "junk", fault, dict.fromkeys(places), verdict=Verdict.ODD)


def _is_place(text: str) -> bool:
    return bare(text) in _place_names()


@cache
def _place_names() -> frozenset[str]:
    """Without the codes, which may stand for anything."""
    lists = [iso.countries(), *map(iso.states, iso.FEDERATIONS)]
    names = (name for things in lists for thing in things for name in thing)
    return frozenset(bare(name) for name in names if name and not name.isupper())
