from fractions import Fraction
from itertools import permutations

import pint

from lowlift.domains.numbers.units import _ASSUMED, _CERTAIN, _SPELLINGS, conversion


def test_every_conversion_is_that_of_pint():
    registry = pint.UnitRegistry(non_int_type=Fraction)
    for family in (*_CERTAIN, *_ASSUMED):
        for units in permutations(family.split(), 2):
            way = conversion(*((_SPELLINGS[unit].split() or [unit])[0] for unit in units))
            for size in map(Fraction, (0, 7)):
                assert size * way.factor + way.offset == registry.convert(size, *units), units
