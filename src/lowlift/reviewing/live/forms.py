"""The steps that a person can make by filling in a form, in words that need no programming."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from lowlift.errors import LowliftError
from lowlift.sql_text import identifier
from lowlift.steps import Step
from lowlift.steps.stored import kind_of, written_out

MOST_COUNTED = 100


class Field(Struct, omit_defaults=True):
    """`name` is that of the step's field. The kind `names` asks for new columns."""

    name: str
    label: str
    kind: Literal["text", "number", "names", "columns", "tick"] = "text"
    hint: str = ""
    required: bool = True


type Entry = dict[str, Any]
"""A step as a recipe file has it."""


class Form(NamedTuple):
    label: str
    step: Entry  # the action, and any fields that are not asked for
    fields: tuple[Field, ...] = ()
    # For a step whose own fields would take a formula or a pattern.
    translate: Callable[[Entry], Entry] = dict


def _lacking_all(entry: Entry) -> Entry:
    tests = (f"{identifier(name)} IS NULL" for name in entry.pop("columns"))
    return entry | {"where": " AND ".join(tests)}


def _with_average(entry: Entry) -> Entry:
    name = identifier(entry["column"])
    return entry | {"formula": f"ROUND(AVG({name}), {_count(entry)})", "where": f"{name} IS NULL"}


def _padded(entry: Entry) -> Entry:
    name, width = identifier(entry["column"]), _count(entry)
    text = f"CAST({name} AS TEXT)"
    return entry | {"formula": f"LPAD({text}, {width}, '0')", "where": f"LENGTH({text}) < {width}"}


def _start_only(entry: Entry) -> Entry:
    return entry | {"from": f"(?s)^(.{{{_count(entry)}}}).+", "to": "$1"}


def _count(entry: Entry) -> int:
    if (count := entry.pop("count")) not in range(MOST_COUNTED + 1):
        raise LowliftError(f"give a whole number from 0 to {MOST_COUNTED}")
    return int(count)


_NEW_COLUMNS = Field("into", "Names of the new columns", "names", "city, state")
_WITH = Field("to", "Replace it with", required=False)

COLUMN_FORMS = (
    Form(
        "Read as numbers",
        {"do": "read number"},
        (
            Field("unit", "In this unit", hint="kg", required=False),
            Field("round", "Round to so many decimals", "number", required=False),
            Field("decimal", "The decimal mark, if in doubt", hint=",", required=False),
        ),
    ),
    Form(
        "Read as dates",
        {"do": "read date"},
        (Field("from", "Their format, if in doubt", hint="%d/%m/%Y", required=False),),
    ),
    Form("Round the numbers", {"do": "read number"}, (Field("round", "Decimals", "number"),)),
    Form("Write in Title Case", {"do": "case", "to": "title"}),
    Form("Write in UPPER CASE", {"do": "case", "to": "upper"}),
    Form("Write in lower case", {"do": "case", "to": "lower"}),
    Form("Remove stray spaces", {"do": "trim"}),
    Form("Replace a word or mark", {"do": "replace"}, (Field("from", "The word or mark"), _WITH)),
    Form("Drop the end of each text", {"do": "cut"}, (Field("from", "From this on", hint="("),)),
    Form(
        "Keep the first characters",
        {"do": "replace pattern"},
        (Field("count", "How many", "number"),),
        _start_only,
    ),
    Form(
        "Put zeros in front",
        {"do": "compute"},
        (Field("count", "Up to so many characters", "number"),),
        _padded,
    ),
    Form(
        "Split into columns",
        {"do": "split"},
        (
            Field("at", "Split at", hint=","),
            _NEW_COLUMNS,
            Field("from end", "Start from the end", "tick", required=False),
        ),
    ),
    Form("Empty markers such as NULL", {"do": "set missing"}),
    Form("Fill blanks from above", {"do": "fill down"}),
    Form(
        "Fill blanks from related rows",
        {"do": "fill from group"},
        (Field("by", "From the rows with the same", "columns"),),
    ),
    Form(
        "Fill blanks with the average",
        {"do": "compute"},
        (Field("count", "Decimals", "number"),),
        _with_average,
    ),
    Form("Rename the column", {"do": "rename column"}, (Field("to", "Its new name"),)),
    Form("Remove the column", {"do": "drop columns"}),
    Form(
        "Replace by a pattern (advanced)",
        {"do": "replace pattern"},
        (Field("from", "A regular expression", hint=r"\s*\(.*\)$"), _WITH),
    ),
    Form(
        "Extract by a pattern (advanced)",
        {"do": "extract"},
        (Field("pattern", "A regular expression", hint=r"(\d+)x(\d+)"), _NEW_COLUMNS),
    ),
    Form(
        "Work out by a formula (advanced)",
        {"do": "compute"},
        (
            Field("formula", "The formula, in SQL", hint="price * quantity"),
            Field("where", "Only where", hint="total IS NULL", required=False),
        ),
    ),
)

TABLE_FORMS = (
    Form(
        "Remove repeated rows",
        {"do": "drop duplicates"},
        (
            Field("ignore", "Compare all columns except", "columns", required=False),
            Field("by", "Or compare only", "columns", required=False),
        ),
    ),
    Form("Remove empty rows", {"do": "drop empty"}),
    Form(
        "Remove rows with blanks",
        {"do": "drop rows"},
        (Field("columns", "Where all of these are blank", "columns"),),
        _lacking_all,
    ),
    Form("Remove repeated headers and totals", {"do": "drop stray"}),
    Form("Empty markers such as NULL everywhere", {"do": "set missing"}),
    Form("Read all numbers, dates and truth values", {"do": "types"}),
    Form("Remove columns", {"do": "drop columns"}, (Field("columns", "The columns", "columns"),)),
    Form(
        "Remove rows by a condition (advanced)",
        {"do": "drop rows"},
        (Field("where", "The condition, in SQL", hint="total IS NULL AND share IS NULL"),),
    ),
    Form(
        "Add a column by a formula (advanced)",
        {"do": "compute"},
        (Field("column", "Its name"), Field("formula", "The formula, in SQL", hint="price * 2")),
    ),
)


def steps_of_form(label: str, column: str | None, answers: Mapping[str, Any]) -> list[Step]:
    forms = TABLE_FORMS if column is None else COLUMN_FORMS
    if not (form := next((one for one in forms if one.label == label), None)):
        raise LowliftError(f"there is no action {label!r}")
    entry = form.step | ({} if column is None else {"column": column})
    for field in form.fields:
        if (answer := answers.get(field.name)) not in (None, "", []):
            is_listing = field.kind == "names" and isinstance(answer, str)
            entry[field.name] = [one.strip() for one in answer.split(",")] if is_listing else answer
        elif field.required:
            raise LowliftError(f"fill in “{field.label}”")
    try:
        return [msgspec.convert(one, kind_of(entry)) for one in written_out(form.translate(entry))]
    except msgspec.ValidationError as error:
        raise LowliftError(re.sub(r"^the step .*? needs", "This needs", str(error))) from None
