"""Numbers as plain texts such as -1234.50, which lose no digit as a float would."""

import math
from decimal import Context, Decimal
from fractions import Fraction

import polars as pl
lazy from text_to_num import text2num

from lowlift.domains.numbers.grammar import MULTIPLES

EXACT_DIGITS = 15  # A float holds so many. Beyond them, 0.1 + 0.2 would show its binary noise.
MOST_ZEROS = 20  # With more, a number keeps its exponent.


def scaled(texts: pl.Series, factor: Fraction, offset: Fraction) -> pl.Series:
    """Multiply and add. A result that never ends, such as a third, gets the digits of a float."""
    power, results = round(math.log10(factor)), texts.clear(len(texts))
    if factor == Fraction(10) ** power and not offset:
        # Most conversions only move the point, which Polars does exactly if the digits fit.
        moved = (texts + f"e{power}").cast(pl.Decimal(38, MOST_ZEROS), strict=False)
        results = moved.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".")
        results = results.set(texts.str.len_bytes() > max(MOST_ZEROS + power, 0), None)
    rest = results.is_null().arg_true()
    singly = [scaled_text(text, factor, offset) for text in texts.gather(rest)]
    return results.scatter(rest, pl.Series(singly, dtype=pl.String))


def scaled_text(text: str, factor: Fraction, offset: Fraction) -> str:
    number = Fraction(text) * factor + offset
    context = Context(prec=max(EXACT_DIGITS, len(Decimal(text).as_tuple().digits)))
    result = context.divide(number.numerator, number.denominator).normalize(context)
    return f"{result:f}" if abs(result.adjusted()) <= MOST_ZEROS else f"{result:e}"


def rounded(texts: pl.Series, decimals: int) -> pl.Series:
    """Round half away from zero, which only the first of the dropped digits decides."""
    text = pl.col("text")
    ends = text.str.find(".", literal=True) + 1 + decimals
    number = text.str.head(ends + 1).cast(pl.Decimal(38, decimals + 1), strict=False)
    short = number.round(decimals, "half_away_from_zero").cast(pl.Decimal(38, decimals))
    result = (
        pl.when(text.str.contains("e-", literal=True))
        .then(pl.lit("0"))
        .when((text.str.len_bytes() > ends) & ~text.str.contains("e", literal=True))
        .then(short.cast(pl.String))
        .otherwise(text)
    )
    return texts.to_frame("text").select(result).to_series()


def are_too_fine(texts: pl.Series) -> pl.Series:
    """Flag the numbers whose digits a float could not give back."""
    is_long = (texts.str.len_bytes() > EXACT_DIGITS) | texts.str.contains("e", literal=True)
    long = texts.filter(is_long)
    doubtful = long.filter(long.cast(pl.Float64).cast(pl.String) != long)
    return texts.is_in([text for text in doubtful if not _survives(text)]).fill_null(False)


def _survives(text: str) -> bool:
    digits = text.partition("e")[0].replace(".", "").strip("-0")
    return Decimal(f"{float(text):.{max(len(digits), 1)}g}") == Decimal(text)


def from_words(text: str) -> str | None:
    """Read a whole number in English words, such as sixty thousand."""
    if len(text) < 3 or text.lower() in MULTIPLES:  # The library reads the letter o as zero.
        return None
    try:
        return str(text2num(text, "en"))
    except ValueError:
        return None
