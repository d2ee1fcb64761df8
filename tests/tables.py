"""Bridges between the oracle's plain tables and the product's."""

import polars as pl


def frame(rows):
    return pl.DataFrame(rows, [f"c{at}" for at in range(len(rows[0]))], orient="row")


def plain(itemset):
    return frozenset((int(name[1:]), value) for name, value in itemset.items.items())
