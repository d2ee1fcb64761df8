"""Reading a findings table, which a person may have edited and a spreadsheet may have altered."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl

from lowlift.errors import LowliftError, NoRowsError
from lowlift.files import Data, open_source
from lowlift.files.delimited.encodings import WESTERN, unicode_encoding
from lowlift.files.forms import Form, form_of
from lowlift.files.origin import Origin
from lowlift.files.typed.text import pandas_text
from lowlift.findings.escaping import is_respelling, may_be_mangled, unescaped
from lowlift.findings.schema import SCHEMA
from lowlift.findings.steps import IS_PROPOSED, STEP
from lowlift.options import ReadOptions
from lowlift.phrases import counted, shown

REQUIRED = ("row", "column", "value", "suggestion", "accept")
# A spreadsheet saves true and false in its own language.
_TRUE = "true 1 wahr vrai waar verdadero verdadeiro vero"
_AFFIRMED = "yes y x accept ja oui"
_ACCEPTED = f"{_TRUE} {_AFFIRMED}"
_NOT_ACCEPTED = "false 0 falsch faux onwaar falso open"
_REJECTED = "no n reject nein non nee"
_SAID = (
    {"open": "open"}
    | dict.fromkeys(_AFFIRMED.split(), "yes")
    | dict.fromkeys(_REJECTED.split(), "no")
)


class Decisions(NamedTuple):
    """A findings table as read back, with a person's decisions."""

    findings: pl.DataFrame
    # "yes", "no" or "open" if `accept` has such a word; null for true, false or blank.
    said: pl.Series
    notes: list[str]  # messages for the user about the reading
    encoding: str | None  # of the table that the findings are about
    steps: pl.DataFrame  # the lines of the kind `step`, apart from the others, with their `said`

    @property
    def is_rejected(self) -> pl.Series:
        return self.said.eq_missing("no")


def read_decisions(data: Data) -> Decisions:
    """Read a findings file, or take a dataframe of findings as it is."""
    is_file = isinstance(data, str | os.PathLike)
    name = os.fspath(data) if is_file else "the findings"
    given, code_page = _read_text(data) if is_file else (_as_frame(data), None)
    cells = _with_all_columns(given, name)
    encoding = given["encoding"].drop_nulls().first() if "encoding" in given else None
    word = cells["accept"].fill_null("").str.strip_chars().str.to_lowercase()
    rows = _numbers(cells["row"], pl.Int64)
    is_known = word.is_in(["", *f"{_ACCEPTED} {_NOT_ACCEPTED} {_REJECTED}".split()])
    _require(is_known, cells["accept"], name, "yes or no")
    is_step = cells["kind"].eq_missing(STEP)
    _require(rows.is_not_null() | is_step, cells["row"], name, "a row's number")
    findings = cells.with_columns(
        *(
            _numbers(cells[one], SCHEMA[one])
            for one in ("confidence", "donor_row", "pattern", "linked", "position")
        ),
        row=rows,
        accept=word.is_in(_ACCEPTED.split()),
    )
    findings, notes = _unsealed(findings, name, code_page) if is_file else (findings, [])
    findings = findings.with_columns(
        pl.col("column", "value").fill_null(""), pl.col("fingerprint").str.extract("^([^/]+)")
    )
    findings = _with_scopes(findings)
    findings = findings.cast(SCHEMA).with_columns(given.select(pl.col("^type$").cast(pl.String)))
    said = word.replace_strict(_SAID, default=None, return_dtype=pl.String)
    # To set the whole column to true is to accept the suggested cells, and not to drop columns.
    is_wholesale = (findings["accept"] & said.is_null()).all() and not is_step.all()
    if is_wholesale and (proposed := len(findings.filter(IS_PROPOSED))):
        passed = f"passed over {counted(proposed, 'proposed step')}"
        notes.append(f"{passed}, since every finding has true; write yes to accept one")
        findings = findings.with_columns(accept=~IS_PROPOSED.fill_null(False))
    return Decisions(
        findings.filter(~is_step),
        said.filter(~is_step),
        notes,
        str(encoding) if encoding else None,
        findings.with_columns(said=said).filter(is_step),
    )


def _with_scopes(findings: pl.DataFrame) -> pl.DataFrame:
    """Before format version 3, only its kind and reason told what a finding was about."""
    is_row = pl.col("kind").is_in(["duplicate", "misplaced"])
    is_row &= pl.col("reason").str.starts_with("the row ")
    scope = pl.when(is_row).then(pl.lit("row")).when(kind="name").then(pl.lit("cluster"))
    return findings.with_columns(scope=pl.coalesce("scope", scope, pl.lit("cell")))


def _as_frame(data: Data) -> pl.DataFrame:
    if not hasattr(data, "isna"):
        return data if isinstance(data, pl.DataFrame) else pl.DataFrame(data)
    # In pandas, a column may mix True with "yes", which Polars would refuse.
    return pl.DataFrame(
        {
            str(name): pandas_text(cells).set(pl.Series(cells.isna().to_numpy()), None)
            for name, cells in data.items()
        }
    )


def _read_text(path: Data) -> tuple[pl.DataFrame, str | None]:
    """Return a file's unescaped cells, and its assumed code page, or None for Unicode."""
    try:
        source = open_source(path, **_reading_options(Path(path)))
        source.refuse_ragged_rows()
        text, code_page = source.table.text(), source.legacy_encoding
    except NoRowsError as error:
        text, code_page = pl.DataFrame(schema=dict.fromkeys(error.header, pl.String)), None
    # A misread byte-order mark has become part of the first name.
    text = text.rename(lambda name: re.sub(r'^([^ -~]|\?)+"?|"$', "", name) or name)
    return text.select(unescaped(pl.all()).name.keep()), code_page


def _reading_options(path: Path) -> ReadOptions:
    """Settle what a guess could get wrong, as when the cells are full of semicolons.

    Any code page will do, since the seals restore the letters beyond ASCII.
    """
    if not path.is_file() or form_of(origin := Origin(path)) is not Form.CSV:
        return {}
    found = re.match(rb'[^\w{]*[a-z_]+"*([,;\t])', origin.read(40))
    delimiter = found[1].decode() if found else None
    return {"delimiter": delimiter, "encoding": unicode_encoding(origin) or WESTERN}


def _with_all_columns(cells: pl.DataFrame, name: str) -> pl.DataFrame:
    if lacking := [column for column in REQUIRED if column not in cells.columns]:
        raise LowliftError(f"{name} is not a findings table: it has no column {lacking[0]!r}")
    return cells.select(
        (pl.col(one) if one in cells.columns else pl.lit(None)).cast(pl.String).alias(one)
        for one in SCHEMA
    )


def _numbers(text: pl.Series, dtype: pl.DataType | type[pl.DataType]) -> pl.Series:
    plain = text.str.strip_chars().str.replace(",", ".", literal=True)
    return plain.str.replace(r"\.00?$", "").cast(dtype, strict=False)


def _require(is_valid: pl.Series, cells: pl.Series, name: str, meaning: str) -> None:
    if not is_valid.all():
        text = shown(cells.filter(~is_valid)[0] or "")
        raise LowliftError(f"{name} has {text} in the column {cells.name!r}, which takes {meaning}")


def _unsealed(
    findings: pl.DataFrame, name: str, code_page: str | None
) -> tuple[pl.DataFrame, list[str]]:
    """Restore the values and suggestions that a spreadsheet has respelt, from their seals.

    Return the findings, and notes for the user. Raise if an accepted suggestion has changed in a
    way that may be a spreadsheet's doing. `escaping.py` explains seals.
    """
    values, suggestions = findings["value"].to_list(), findings["suggestion"].to_list()
    parts, restored = findings["fingerprint"].str.split("/"), 0
    sealed: set[str] = set()
    for at in (parts.list.len() == 3).arg_true():
        _, value, original = map(unquote, parts[at])
        sealed.add(original)
        values[at], text = value or values[at], suggestions[at]
        if not original or not text or text == original:
            continue
        if is_respelling(original, text):
            suggestions[at], restored = original, restored + 1
        elif findings["accept"][at] and may_be_mangled(original, text):
            raise LowliftError(
                f"{name}: the suggestion for row {findings['row'][at]} was {shown(original)} and "
                f"is now {shown(text)}, perhaps by a spreadsheet's doing; put it back or, to keep "
                "the new one, delete what follows the last / in its fingerprint"
            )
    if code_page:
        _refuse_typed_letters(
            findings.with_columns(suggestion=pl.Series(suggestions, dtype=pl.String)), sealed, name
        )
    notes = [f"put back {counted(restored, 'suggestion')} that a spreadsheet had respelt"]
    texts = {"value": values, "suggestion": suggestions}
    return findings.with_columns(
        pl.Series(column, cells, pl.String) for column, cells in texts.items()
    ), notes * bool(restored)


def _refuse_typed_letters(findings: pl.DataFrame, sealed: set[str], name: str) -> None:
    """Refuse accepted suggestions with non-ASCII letters that no seal vouches for.

    The file is in a legacy code page, and nothing tells which, so a typed letter may be misread.
    """
    suggestion = pl.col("suggestion")
    is_typed = suggestion.str.contains(r"[^\x00-\x7f]") & ~suggestion.is_in(list(sealed))
    if len(typed := findings.filter("accept", is_typed)):
        raise LowliftError(
            f"{name} is not saved as Unicode, so the suggestion for row {typed['row'][0]} may be "
            f"other than {shown(typed['suggestion'][0])}; save it as CSV UTF-8, or as .xlsx"
        )
