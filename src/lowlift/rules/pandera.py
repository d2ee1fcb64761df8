"""Rules as a Python module with a pandera schema for pandas. Users' text enters it by `repr`."""

from functools import partial

from lowlift.constraints.shift import Shift
from lowlift.domains.sql_cells import folded_markers
from lowlift.rules.exported_tests import ExportedTest, tests_of
from lowlift.rules.model import RuleSet
from lowlift.rules.sql import notes_on_sql, query_of

_PRELUDE = '''\
"""Rules exported by Lowlift. Test a dataframe with `schema.validate(table, lazy=True)`."""

import numpy as np
import pandas as pd
import pandera.pandas as pa

references = {}  # Put the dataframe of each reference table here, under its name.


def text(cells, missing):
    """The cells without the spaces around them, and null where they are missing."""
    texts = cells.astype("string").str.strip()
    return texts.mask(texts.str.lower().isin(missing))


def among(texts, values):
    return texts.isna() | texts.isin(values)


def are_unique(*texts):
    keys = pd.concat(texts, axis=1, ignore_index=True)
    return ~keys.duplicated(keep=False) | keys.isna().all(axis=1)


def not_found(table, columns, query):
    """Whether each row is absent from what the query returns."""
    import duckdb

    with duckdb.connect() as database:
        for name, reference in references.items():
            database.register(name, reference)
        database.register("lowlift_data", table[columns].assign(lowlift_row=np.arange(len(table))))
        found = database.execute(query).fetchnumpy()["lowlift_row"]
    return pd.Series(~np.isin(np.arange(len(table)), found), table.index)


def rule(name, test):
    return pa.Check(test, name=name, ignore_na=False)

'''


def to_pandera(rules: RuleSet) -> tuple[str, list[str]]:
    """The module, and notes on where its checks differ from `check`."""
    tests = list(tests_of(rules))
    names = dict.fromkeys(name for test in tests for name in test.columns)
    lines = [
        _PRELUDE,
        "schema = pa.DataFrameSchema(",
        "    {",
        *(f"        {name!r}: pa.Column(nullable=True)," for name in names),
        "    },",
        "    checks=[",
        *(f"        rule({one.name!r}, lambda table: {_code(one, rules)})," for one in tests),
        "    ],",
        ")\n",
    ]
    tables = [f"give the module a dataframe as references[{one!r}]" for one in rules.other_tables]
    return "\n".join(lines), [*tables, *notes_on_sql(rules)]


def _code(test: ExportedTest, rules: RuleSet) -> str:
    first = test.constraints[0]
    if test.is_plain and (own := first.pandera(partial(_cell, rules))):
        return own
    query = query_of(test.constraints, rules, "lowlift_data", outputs="t.lowlift_row")
    return f"not_found(table, {test.columns!r}, {query!r})" + ".all()" * isinstance(first, Shift)


def _cell(rules: RuleSet, name: str) -> str:
    return f"text(table[{name!r}], {folded_markers(rules.columns[name])!r})"
