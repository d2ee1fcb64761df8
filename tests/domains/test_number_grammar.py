"""The number grammar, against a naive reader that uses no patterns and nothing of the product."""

import math
import random
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from number_texts import DOMAINS, texts_near

from lowlift.domains import Amounts, Numbers
from lowlift.domains.numbers.grammar import read
from lowlift.domains.numbers.style import NumberStyle

POWERS = {"K": 3, "M": 6, "million": 6, "bn": 9}


def naive(text, decimal_mark, extras, prefix="", suffix=""):
    text, leads = text.strip(), ""
    signs = "+-" + "(" * ("brackets" in extras) + "\u2212" * ("typographic" in extras)
    if text and text[0] in signs:
        leads, text = text[0], text[1:]
    if prefix:
        if not text.startswith(prefix):
            return math.nan
        text = text[len(prefix) :].lstrip(" ")
        if text and text[0] in signs:
            leads, text = leads + text[0], text[1:]
    ending = suffix + ")" * (leads == "(")
    if len(leads) > 1 or not text.endswith(ending):
        return math.nan
    text = text.removesuffix(ending).rstrip(" " if suffix else "")
    power = ""
    for multiple in POWERS if "multiples" in extras else ():
        if text.endswith(multiple) and not power:
            text, power = text.removesuffix(multiple).rstrip(" "), f"e{POWERS[multiple]}"
    size = naive_size(text, power, decimal_mark, "lakhs" in extras)
    return size if leads in "+" else -size


def naive_size(text, power, decimal_mark, has_lakhs):
    whole, mark, fraction = text.partition(decimal_mark)
    groups = whole.replace("'", " ").replace("," if decimal_mark == "." else ".", " ").split(" ")
    if len(groups) > 1:
        first, *inner, last = map(len, groups)
        is_western = first in (1, 2, 3) and set(inner) <= {3}
        is_indian = has_lakhs and first in (1, 2) and set(inner) == {2}
        is_indian = is_indian and whole.count(",") == len(groups) - 1
        whole = "".join(groups)
        are_digits = (whole + fraction).isdigit() and bool(mark) == bool(fraction)
        if not (are_digits and last == 3 and whole[0] != "0" and (is_western or is_indian)):
            return math.nan
    if "." in fraction or text[:1] in "+-" or text != text.strip():
        return math.nan
    try:
        size = float(whole + "." * len(mark) + fraction + power)
    except ValueError:
        return math.nan
    return size if math.isfinite(size) else math.nan


@pytest.mark.parametrize("domain", DOMAINS, ids=repr)
def test_a_column_is_parsed_as_the_naive_reader_does(domain):
    texts = texts_near(domain, 4000)
    expected = np.array([naive(text, *domain.grammar) for text in texts])
    parsed = domain.parse(pl.Series(texts))
    is_same = (parsed == expected) | (np.isnan(parsed) & np.isnan(expected))
    assert [text for text, same in zip(texts, is_same, strict=True) if not same] == []
    assert 0.1 < np.isnan(expected).mean() < 0.9


@pytest.mark.parametrize("domain", DOMAINS, ids=repr)
def test_one_text_is_read_as_its_column_is_parsed(domain):
    texts, grammar = texts_near(domain, 1000), domain.grammar
    for text, parsed in zip(texts, domain.parse(pl.Series(texts)), strict=True):
        if not np.isnan(parsed):
            one = read(text.strip(), grammar.decimal_mark)
            assert (one.prefix, one.suffix) == (grammar.prefix, grammar.suffix)
            assert float(one.exact.scaleb(POWERS.get(one.multiple, 0))) == parsed


@pytest.mark.parametrize(
    ("domain", "sample", "written"),
    [
        (Numbers(), ["1000.5", "7.25"], "-1234567.5"),
        (Numbers(), ["1000.5", "(7)"], "-1234567.5"),
        (Numbers(","), ["1.000,50", "7,25"], "-1.234.567,50"),
        (Amounts(prefix="$"), ["$1,000.00", "($7.25)"], "($1,234,567.50)"),
        (Amounts(prefix="₹"), ["₹ 1,00,000.5", "₹ 7.5"], "-₹ 12,34,567.5"),
        (Amounts(suffix="kg"), ["1000.5 kg", "7.5 kg", "2kg"], "-1234567.5 kg"),
    ],
)
def test_a_number_is_written_as_its_column_writes_and_reads_back(domain, sample, written):
    style, rng = NumberStyle(domain.grammar, sample), random.Random(0)
    assert style.write_rounded(Decimal("-1234567.5")) == written
    numbers = [Decimal(rng.randint(-(10**9), 10**9)).scaleb(rng.randint(-9, 2)) for _ in range(300)]
    parsed = domain.parse(pl.Series([style.write(number) for number in numbers]))
    assert parsed.tolist() == list(map(float, numbers))
