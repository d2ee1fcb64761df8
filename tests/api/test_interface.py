import doctest
import inspect
import re
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import lowlift
from docs import make_reference

PUBLIC = {name: getattr(lowlift, name) for name in lowlift.__all__}
FUNCTIONS = [name for name in PUBLIC if name.islower()]
TABLE = pd.DataFrame({"city": ["Oslo", "Rome"] * 30 + ["Rome "], "size": [*range(60), 9999]})


@pytest.mark.parametrize("name", [one for one in PUBLIC if ">>>" in PUBLIC[one].__doc__])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(PUBLIC[name])
    example = doctest.DocTestParser().get_doctest(text, {"lowlift": lowlift}, name, None, 0)
    assert not doctest.DocTestRunner().run(example).failed


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_names_and_describes_each_keyword(name):
    parameters = inspect.signature(PUBLIC[name]).parameters
    assert "options" not in parameters
    assert all(f"\n{one} : " in PUBLIC[name].__doc__ for one in parameters)
    assert "\nReturns\n" in PUBLIC[name].__doc__


def test_every_function_and_result_has_an_example():
    results = [name for name in PUBLIC if name.endswith("Result")]
    assert all(">>>" in PUBLIC[name].__doc__ for name in [*FUNCTIONS, *results])


def test_an_unknown_keyword_is_refused_before_any_work():
    with pytest.raises(TypeError, match=r"clean\(\) got an unexpected keyword argument 'fixes'"):
        lowlift.clean("no such file", fixes="all")


def test_the_reference_is_current():
    assert make_reference.PAGE.read_text(encoding="utf-8") == make_reference.reference()


def test_pandas_in_gives_pandas_out():
    done = lowlift.clean(TABLE)
    checked, applied = lowlift.check(TABLE, done.scan.rules), lowlift.apply(TABLE, done.changes)
    tables = [done.changes, done.review, done.scan.findings, checked.violations, checked.unseen]
    tables += [applied.created, lowlift.sample(TABLE, 2).table, lowlift.sweep(TABLE)]
    tables += [lowlift.repair(TABLE, 0.1).changes, lowlift.mine(TABLE, 0.1).to_frame()]
    assert all(isinstance(one, pd.DataFrame) for one in tables)
    assert applied.table.equals(done.table)
    assert isinstance(lowlift.scan(pl.DataFrame(TABLE)).findings, pl.DataFrame)


def test_findings_decided_in_pandas_apply():
    findings = lowlift.scan(TABLE).findings.astype({"accept": object})
    typed = {"row": 60, "column": "size", "value": "9999", "suggestion": "60", "accept": "yes"}
    findings = pd.concat([findings, pd.DataFrame([typed])])
    assert lowlift.apply(TABLE, findings).table.iloc[-1].tolist() == ["Rome", 60]


def test_a_message_names_the_keyword_or_the_flag(refused, tmp_path):
    with pytest.raises(lowlift.LowliftError, match="give `header_row` or `no_header`"):
        lowlift.scan(lowlift.example(), header_row=2, no_header=True)
    flags = "--header-row", 2, "--no-header"
    assert "give --header-row or --no-header" in refused("scan", lowlift.example(), *flags)


def test_no_message_below_the_command_line_names_a_flag():
    root = Path(lowlift.__file__).parent
    texts = {one: one.read_text("utf-8") for one in root.rglob("*.py") if "cli" not in one.parts}
    assert [one.name for one, text in texts.items() if re.search(r"[ (]--[a-z]{2}", text)] == []
