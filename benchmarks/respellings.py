"""How many planted faults of spelling and format `clean` puts right with its default settings."""

import argparse
import contextlib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from random import Random

import polars as pl
from measuring import markdown

import lowlift

ROWS = 5000
PLANTED_SHARE = 0.02
FITTING_SHARE = 0.95
DATE_FORMATS = ("%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%b-%y")

# For each text of a column, the faulty forms in which it still has only one reading.
Forms = dict[str, list[str]]


def fitting(texts: list[str], pattern: str) -> list[str]:
    """The texts that match, if nearly all do."""
    matches = [text for text in texts if re.fullmatch(pattern, text)]
    return matches if len(matches) >= FITTING_SHARE * len(texts) else []


def spaces(texts: list[str]) -> Forms:
    return {
        text: [f" {text}", f"{text} ", f"{text}\xa0", f"{text}\u200b"]
        + [text.replace(" ", space, 1) for space in ("  ", "\xa0")]
        for text in texts
    }


def mojibake(texts: list[str]) -> Forms:
    return {text: [text.encode().decode("cp1252", "replace")] for text in texts}


def escapes(texts: list[str]) -> Forms:
    return {
        text: [
            text.encode().decode("ascii", "backslashreplace"),
            re.sub(r"[\x80-\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text),
            text.replace("&", "&amp;").encode("ascii", "xmlcharrefreplace").decode(),
        ]
        for text in texts
    }


def combining_accents(texts: list[str]) -> Forms:
    return {text: [unicodedata.normalize("NFD", text)] for text in texts}


def dropped_accents(texts: list[str]) -> Forms:
    """Only of texts that repeat, so that the accented form stays in the column."""
    return {
        text: [re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))]
        for text, count in Counter(texts).items()
        if count >= 5
    }


def dates(texts: list[str]) -> Forms:
    candidates = fitting(texts, r"\d+[-/.]\w+[-/.]\d+")
    for style in DATE_FORMATS:
        with contextlib.suppress(ValueError):
            days = {text: datetime.strptime(text, style) for text in candidates}
            return {
                text: [f"{day.day} {day:%B %Y}", f"{day:%b} {day.day}, {day:%Y}", f"{day:%Y-%m-%d}"]
                + ([f"{day:%d/%m/%Y}", f"{day:%m/%d/%Y}"] if day.day > 12 else [])
                for text, day in days.items()
            }
    return {}


def numbers(texts: list[str]) -> Forms:
    """A decimal comma, unless it reads as a thousands separator, or separators before a point."""
    forms: Forms = {}
    for text in fitting(texts, r"-?(0|[1-9]\d*)(\.\d+)?"):
        whole, _, fraction = text.partition(".")
        if fraction:
            forms[text] = [f"{whole},{fraction}"] if len(fraction) != 3 else []
            if abs(int(whole)) >= 1000:
                forms[text].append(f"{int(whole):,}.{fraction}")
    return forms


def lost_zeros(texts: list[str]) -> Forms:
    codes = (code for width in range(4, 13) for code in fitting(texts, rf"\d{{{width}}}"))
    return {code: [code.lstrip("0")] for code in codes if int(code)}


def lost_hyphens(texts: list[str]) -> Forms:
    return {code: [code.replace("-", "")] for code in fitting(texts, r"[A-Z]+(-[A-Z]+)*-[A-Z]?\d+")}


# Kinds that fit few cells choose first, as a cell takes one fault.
KINDS: dict[str, Callable[[list[str]], Forms]] = {
    "lost hyphens": lost_hyphens,
    "lost zeros": lost_zeros,
    "numbers": numbers,
    "dates": dates,
    "dropped accents": dropped_accents,
    "combining accents": combining_accents,
    "escapes": escapes,
    "mojibake": mojibake,
    "spaces": spaces,
}


def faults(cells: list[str | None], random: Random) -> Iterator[tuple[str, int, str]]:
    """Kind, row and new text. A kind takes at most a tenth of the cells that it fits."""
    free = {row: text for row, text in enumerate(cells) if text and text == text.strip()}
    texts = list(free.values())
    for kind, spell in KINDS.items():
        forms = {
            text: [form for form in faulty if form != text and "\ufffd" not in form]
            for text, faulty in spell(texts).items()
        }
        rows = [row for row, text in free.items() if forms.get(text)]
        for row in random.sample(rows, round(min(PLANTED_SHARE * len(texts), len(rows) / 10))):
            yield kind, row, random.choice(forms[free.pop(row)])


def outcomes(path: Path, seed: int) -> Iterator[dict[str, object]]:
    """Each fault planted in one table, and what `clean` made of it."""
    raw = pl.read_csv(path, infer_schema=False, n_rows=ROWS, encoding="utf8-lossy")
    truth, random = lowlift.clean(raw).table, Random(seed)
    dirty = truth.to_dict(as_series=False)
    planted = [(name, *fault) for name, cells in dirty.items() for fault in faults(cells, random)]
    for name, _, row, text in planted:
        dirty[name][row] = text
    cleaned = lowlift.clean(pl.DataFrame(dirty, schema=truth.schema)).table
    for name, kind, row, text in planted:
        texts = {"truth": truth[row, name], "planted": text, "cleaned": cleaned[row, name]}
        yield {"kind": kind, "table": path.stem, "column": name, **texts}


def summary(cells: pl.DataFrame) -> str:
    right = pl.col("cleaned").eq_missing(pl.col("truth")).mean()
    rows = cells.group_by("kind").agg(pl.col("table").n_unique(), pl.len(), right).sort("kind")
    return markdown(["Kind", "Tables", "Planted", "Share put right"], rows.rows())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has CSV files")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    paths = sorted(given.folder.glob("*.csv"))
    if not paths:
        parser.error(f"no CSV files in {given.folder}")
    print(summary(pl.DataFrame([cell for path in paths for cell in outcomes(path, given.seed)])))
