"""Rules as a dbt properties file, which uses only the tests that dbt has built in."""

import re
from functools import partial

lazy import yaml

from lowlift.constraints.exported import DbtTest
from lowlift.domains.sql import folded, trimmed
from lowlift.domains.sql_cells import is_missing
from lowlift.errors import LowliftError
from lowlift.rules.exported_tests import ExportedTest, tests_of
from lowlift.rules.model import RuleSet
from lowlift.rules.sql import notes_on_sql, query_of
from lowlift.sql_text import sql

_MODEL = "\0"  # stands for the model until the Jinja is escaped; no text in SQL can have it
_JINJA = re.compile(r"\{[{%#]")


def to_dbt(rules: RuleSet, model: str) -> tuple[str, list[str]]:
    """The file, and notes on where its tests differ from `check`."""
    if not re.fullmatch(r"[\w -]+", model):
        raise LowliftError(f"`table` must be the plain name of a dbt model, not {model!r}")
    entries, left_out = [], 0
    for test in tests_of(rules):
        kind, arguments = _own_form(test, rules) or _by_query(test, rules)
        # dbt takes this one argument as it is, so it has no way to escape Jinja there.
        if _JINJA.search(column := str(arguments.pop("column_name"))):
            left_out += len(test.constraints)
            continue
        escaped = {name: _escaped(one, model) for name, one in arguments.items()}
        entry = {"name": f"{model}_{test.name}", "arguments": {"column_name": column, **escaped}}
        entries.append({kind: entry})
    document = {"version": 2, "models": [{"name": model, "data_tests": entries}]}
    note = (
        f"left out {left_out:,} of {len(rules.constraints):,} rules: "
        "dbt might take the names of their columns for Jinja"
    )
    text = yaml.safe_dump(document, sort_keys=False, allow_unicode=False, width=100)
    tables = [f"the tests read a table {one!r}, outside dbt's graph" for one in rules.other_tables]
    return text, [*[note] * bool(left_out), *tables, *notes_on_sql(rules)]


def _own_form(test: ExportedTest, rules: RuleSet) -> DbtTest | None:
    own = test.constraints[0].dbt(partial(_cell, rules)) if test.is_plain else None
    return None if own and _JINJA.search(str(own[1]["column_name"])) else own


def _by_query(test: ExportedTest, rules: RuleSet) -> DbtTest:
    """Each row's cells must be among those of the rows that keep to the constraints."""
    texts = list(map(_text, test.columns))
    # With its length before each text, no two different rows give the same.
    counted = [f"length({text}) || ':' || {text}" for text in texts[:-1]]
    cells = " || ' ' || ".join([*counted, texts[-1]])
    sound = query_of(test.constraints, rules, _MODEL, of_sound_rows=True)
    to = f"(SELECT DISTINCT {cells} AS cells FROM ({sound}) AS sound_rows) AS sound"
    return "relationships", {"column_name": cells, "to": to, "field": "cells"}


def _text(name: str) -> str:
    return sql(t"coalesce(CAST({name:name} AS TEXT), '')")


def _cell(rules: RuleSet, name: str) -> str:
    lacks = is_missing(folded(_text(name)), rules.columns[name])
    return f"CASE WHEN NOT {lacks} THEN {trimmed(_text(name))} END"


def _escaped(argument: object, model: str) -> object:
    """Jinja that gives the same texts. It would turn a bare carriage return into a line feed."""
    if isinstance(argument, list):
        return [_escaped(one, model) for one in argument]
    if not isinstance(argument, str):
        return argument
    spellings = {"{": "{{ '{' }}", "\r": r"{{ '\r' }}", _MODEL: f"{{{{ ref('{model}') }}}}"}
    return argument.translate(str.maketrans(spellings))
