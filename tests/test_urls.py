from pathlib import Path

import polars as pl
import pytest
from databases import POSTGRESQL

import lowlift

SECRET = "s3cret"
# Lowlift takes none of these notations, so it tries no connection.
STRINGS = [
    f"jdbc:postgresql://127.0.0.1/shop?user=ann&password={SECRET}",
    f"jdbc:postgresql://127.0.0.1:5/shop?password=a@{SECRET}",
    f"jdbc:mysql://ann:{SECRET}@127.0.0.1/shop",
    f"jdbc:sqlserver://127.0.0.1;user=ann;password={SECRET};",
    f"jdbc:oracle:thin:ann/{SECRET}@127.0.0.1:5:shop",
    f"host=127.0.0.1 password={SECRET} dbname=shop",
    f"host=127.0.0.1 password = 'my\n{SECRET}'",
    f"Server=127.0.0.1;Pwd={SECRET}",
    f"mysql://ann:{SECRET}@127.0.0.1/shop",
]
CALLS = {
    "data": lambda text, table: lowlift.scan(text, table="t"),
    "path": lambda text, table: lowlift.scan(Path(text)),
    "rules": lambda text, table: lowlift.check(table, text),
    "findings": lambda text, table: lowlift.apply(table, text),
    "examples": lambda text, table: lowlift.scan(table, examples=text),
    "output": lambda text, table: lowlift.clean(table).write(f"{text}/out.csv"),
}


def chain(error):
    """What a logger can show of an error, even of the context that a traceback leaves out."""
    return f"{error} {error!r} {vars(error)} {chain(error.__context__)}" if error else ""


@pytest.mark.parametrize("place", CALLS)
@pytest.mark.parametrize("text", STRINGS)
def test_no_error_has_the_password(text, place):
    with pytest.raises(lowlift.LowliftError) as raised:
        CALLS[place](text, pl.DataFrame({"a": ["x", "y"]}))
    assert SECRET not in chain(raised.value)


@pytest.mark.skipif(not POSTGRESQL, reason="there is no PostgreSQL to test on")
def test_neither_a_drivers_error_nor_a_result_has_the_password():
    password = POSTGRESQL.partition("@")[0].rpartition(":")[2]
    with pytest.raises(lowlift.LowliftError) as raised:
        lowlift.scan(POSTGRESQL.replace(password, f"{SECRET}%zz"), table="t")
    assert SECRET not in chain(raised.value)
    for function in (lowlift.scan, lowlift.clean):
        result = function(POSTGRESQL, query="SELECT 1 AS a")
        assert password not in f"{result} {result!r} {vars(result)}"


def test_a_file_may_have_a_name_like_a_connection_string(tmp_path):
    (path := tmp_path / "token=btc.csv").write_text("a,b\n1,2\n")
    assert lowlift.scan(str(path)).findings.is_empty()
