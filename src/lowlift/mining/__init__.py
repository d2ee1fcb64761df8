"""Mining: the itemsets of low lift, their supports and their rows."""

from lowlift.mining.index import Holders, count_itemsets, find_holders
from lowlift.mining.itemsets import Itemsets, is_among, stack_padded, without
from lowlift.mining.query import Query, parse_tau
from lowlift.mining.search import Search

__all__ = [
    "Holders",
    "Itemsets",
    "Query",
    "Search",
    "count_itemsets",
    "find_holders",
    "is_among",
    "parse_tau",
    "stack_padded",
    "without",
]
