"""Texts that are numbers, or nearly so, for testing whatever reads numbers."""

import random

from lowlift.domains import Amounts, Numbers

_ALL = ("brackets", "lakhs", "multiples", "typographic")
DOMAINS = [
    Numbers(),
    Numbers(","),
    Numbers(".", ("brackets", "lakhs")),
    Amounts(prefix="$"),
    Amounts(".", _ALL, prefix="Rs."),
    Amounts(".", _ALL),
    Amounts(",", _ALL, suffix="€"),
    Amounts(suffix="%"),
    Amounts(suffix="mW"),
]
_DIGITS = [
    *("0", "7", "012", "1234", "1.1", "12,5", ".5", "5.", "1e3", "2.5E-1", "1,234", "1.234"),
    *("1 234", "1'234'567", "1,234.50", "1.234,50", "12,34,567", "1,23,45,678.9", "0,123"),
    *("123,45,678", "1,23,456,789", "1 23 456", "1,2345", "1,23", "1,234.", "1,234e2", "1,23,4"),
]


def texts_near(domain, count):
    """Most have the domain's unit. Some have another, a misplaced sign or a stray character."""
    rng, grammar = random.Random(0), domain.grammar

    def seldom(*choices, otherwise=""):
        return rng.choice(choices) if rng.random() < 0.12 else otherwise

    def text():
        sign = rng.choice(["", "", "", "-", "+", "(", "\u2212"])
        prefix = seldom("", "€", "rs.", otherwise=grammar.prefix) + seldom(" ")
        multiple = seldom("K", "M", " million", "bn") + seldom(" ")
        suffix = seldom("", "lb", "MW", otherwise=grammar.suffix)
        start = rng.choice([sign + prefix, prefix + sign]) + seldom("-", "(", "")
        close = seldom(")", "", otherwise=")" * (sign == "("))
        return start + rng.choice(_DIGITS) + multiple + suffix + close + seldom(" ", "x", "")

    return [text() for _ in range(count)]
