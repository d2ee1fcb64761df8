"""The order of day, month and year, which only some of a format's dates show."""

import re
from collections import Counter

# How many unambiguous dates, with none against, prove the order of day and month in another format:
# if that is the column's own order, and if it is not.
PROOFS_OF_OWN_ORDER, PROOFS_OF_OTHER_ORDER = 3, 10


def is_proven(order: str, shown: Counter[str], own_order: str) -> bool:
    """`shown` counts, for each order such as "dmy", the format's dates that have no other."""
    needed = PROOFS_OF_OWN_ORDER if order == own_order else PROOFS_OF_OTHER_ORDER
    return set(shown) == {order} and shown[order] >= needed


def order_of(notation: str) -> str:
    return "".join(re.findall("%-?([dmbByY])", notation)).lower().replace("b", "m")
