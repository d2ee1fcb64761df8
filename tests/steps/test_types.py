"""The steps that read numbers, dates and truth values."""

from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lowlift
from lowlift.steps import ReadDate, ReadNumber, RenameColumn, SetTypes
from lowlift.table import Table
from lowlift.table.dataset import Dataset
from lowlift.table.draft import Draft


def run(step, texts, name="x"):
    """The column's name, type and texts after the step, and the remarks. A bar parts the texts."""
    frame = pl.DataFrame({name: texts.split("|")})
    draft = step.run(Draft.of(Dataset.from_table(Table.from_text(frame))))
    [column] = draft.columns
    said = " ".join(remark.text for remark in draft.remarks)
    return column.name, column.type, "|".join(draft.cells_of(column).text()), said


@pytest.mark.parametrize(
    ("texts", "name", "type", "plain"),
    [
        ("1,200| 7 |(30)|+4|007|NULL|30.0", "x", "integer", "1200|7|-30|4|7||30"),
        ("1.234,5|0,250|1.250", "x", "number", "1234.5|0.250|1250"),
        ("0,250|1,250", "x", "number", "0.250|1.250"),
        (".5|-.5|5.|1e3|1e-200", "x", "number", "0.5|-0.5|5|1000|1e-200"),
        ("thirty|SIXTY THOUSAND|1.5 million|4", "x", "integer", "30|60000|1500000|4"),
        ("$137K|($5)|$1.1m|12|5 USD", "x ($)", "integer", "137000|-5|1100000|12|5"),
        ("60K|1.5k|950", "x", "integer", "60000|1500|950"),
        ("5m|20k", "x", "integer", "5000000|20000"),
        ("5m|800 m|2 km", "x (m)", "integer", "5|800|2000"),
        ("4K|8K", "x (K)", "integer", "4|8"),
        ("1.5M|2M", "x (M)", "number", "1.5|2"),
        ("8GB|8GB|16 gb|4", "x (GB)", "integer", "8|8|16|4"),
        ("1.37kg|1kg|2 KG|500 g|1 lb", "x (kg)", "number", "1.37|1|2|0.5|0.45359237"),
        ("12.0 oz|1 oz|16 ounces|8 oz.", "x (oz)", "integer", "12|1|16|8"),
        ("2 hrs and 20 mins|1h 5m|45m|3 hrs", "x (min)", "integer", "140|65|45|180"),
        ("5'11\"|6' 2\"|6'", "x (in)", "integer", "71|74|72"),
        ("180cm|175cm|5'11\"", "x (cm)", "number", "180|175|180.34"),
        ("7 lb 8 oz|6 lb", "x (oz)", "integer", "120|96"),
        ("12%|7.5 %|30", "x (%)", "number", "12|7.5|30"),
        ("9007199254740993|1", "x", "integer", "9007199254740993|1"),
        ("0.30000000000000004|41.878113599999999", "x", "number", None),
        ("123456789012345678901|1", "x", None, None),
        ("0.12345678901234567890|1", "x", None, None),
        ("|n/a", "x", "integer", "|"),
    ],
)
def test_numbers_are_read(texts, name, type, plain):
    assert run(ReadNumber("x"), texts)[:3] == (name, type, plain or texts)


def test_one_slip_does_not_put_the_decimal_mark_in_doubt():
    texts = "|".join(["1,250", "3,5", *(f"{whole}.5" for whole in range(25))])
    assert run(ReadNumber("x"), texts)[2].startswith("1250|3,5|0.5")


@pytest.mark.parametrize(
    ("texts", "left"),
    [
        ("1|2|5-10", "5-10"),
        ("1|2|<5", "<5"),
        ("1h 5m|2h 5m|90", "90"),
        ("1h 5m|2h 5m|5m 1h", "5m 1h"),
        ("1 min|2 min|4'30\"", "4'30\""),
        ("1 year 2 months|5 months|1 year 3 days", "1 year 3 days"),
        ("1|2|o", "o"),
        ("1|2|12A", "12A"),
        ("1|2|5 kg", "5 kg"),
        ("$1|$2|€3", "€3"),
        ("1GB|2GB|1TB", "1TB"),
        ("1 kg|2 kg|1 ton", "1 ton"),
        ("1 g|2 g|1 oz", "1 oz"),
        ("1°C|2°C|50°F", "50°F"),
        ("1 MW|2 MW|3 mW", "3 mW"),
        ("1 kg|2000 g|2 kg|7", "7"),
        ("1%|2%|0.3", "0.3"),
        ("1.5|2.5|3,5|1,250", "1,250"),
        ("850|1.200", "1.200"),
    ],
)
def test_what_is_in_doubt_is_left_and_named(texts, left):
    _, type, plain, said = run(ReadNumber("x"), texts)
    assert (type, plain.split("|")[-1]) == (None, left)
    assert f"such as {left}" in said


def test_a_unit_that_is_given_or_in_the_name_leaves_the_name():
    *column, said = run(ReadNumber("x", "GB"), "1TB|512MB|8")
    assert column == ["x", "number", "1000|0.512|8"]
    assert "1,000, not 1,024" in said
    assert run(ReadNumber("x", "°C"), "50°F|100°F")[2] == "10|37.7777777777778"
    for name in ("weight_kg", "Weight (kg)"):
        assert run(ReadNumber(name), "500 g|250 g|2kg", name)[::2] == (name, "0.5|0.25|2")
    assert run(ReadNumber("Size in 2020"), "2 in", "Size in 2020")[0] == "Size in 2020 (in)"
    assert run(ReadNumber("$ millions"), "5|$6M", "$ millions")[2] == "5|$6M"
    assert run(ReadNumber("x", decimal=","), "1.250|850")[2] == "1250|850"


@settings(max_examples=30)
@given(st.lists(st.decimals(-1e22, 1e22, places=19), min_size=1))
def test_conversions_lose_no_digit(numbers):
    numbers += [Decimal("0.125"), Decimal(0), Decimal(7000)]
    plain = run(ReadNumber("x", "kg"), "|".join(f"{one:f} g" for one in numbers))[2]
    assert [Fraction(one) * 1000 for one in plain.split("|")] == numbers


@settings(max_examples=30)
@given(st.lists(st.decimals(-1e12, 1e12, places=6), min_size=1), st.integers(0, 7))
def test_rounding_is_exact_and_half_away_from_zero(numbers, decimals):
    numbers += [Decimal("2.5"), Decimal("-0.5"), Decimal("1.005"), Decimal("1e-30")]
    texts = "|".join(f"{one:,}" for one in numbers)
    plain = run(ReadNumber("x", round=decimals), texts)[2]
    rounding = Context(40, ROUND_HALF_UP)
    expected = [rounding.quantize(one, Decimal(10) ** -decimals) for one in numbers]
    assert list(map(Decimal, plain.split("|"))) == expected


@pytest.mark.parametrize(
    ("texts", "given", "plain"),
    [
        ("1 Apr. 2010|April 5, 2018|2020/02/20|NULL", {}, "2010-04-01|2018-04-05|2020-02-20|"),
        ("3/4/2020|3/25/2020|20200102", {}, "2020-03-04|2020-03-25|2020-01-02"),
        ("03/04/20|25/04/20", {}, "2020-04-03|2020-04-25"),
        ("03/04/2020|5.6.2020", {"old": "%d/%m/%Y"}, "2020-04-03|2020-06-05"),
        ("1-Jan-55|1-Jan-99", {"years": (1950, 2000)}, "1955-01-01|1999-01-01"),
        ("99/12/25|98/01/02|97/01/02|01/02/03", {}, "1999-12-25|1998-01-02|1997-01-02|2001-02-03"),
        ("43831|2020-01-02", {"old": "excel"}, "2020-01-01|2020-01-02"),
        ("2020-01-02T00:00:00", {}, "2020-01-02"),
    ],
)
def test_dates_are_read(texts, given, plain):
    assert run(ReadDate("x", **given), texts) == ("x", "date", plain, "")


@pytest.mark.parametrize(
    ("texts", "advice"),
    [
        ("01/02/2020|03/04/2020", "give 'from'"),
        ("25/02/2020|02/25/2020|03/04/2020", "give 'from'"),
        ("25/02/2020|26/02/2020|03-04-2020", "give 'from'"),
        ("25/12/20|13/01/21|01/02/21|31/02/21", "in doubt"),
        ("2020-01-01 10:00-11:00", "could not be read"),
        ("1-Jan-55", "give 'years'"),
        ("2020-01-01|43831", "could not be read"),
        ("2020-01-01|2020-02-30", "could not be read"),
        ("2020-01-01|2020-01-01 10:00:00.123456789", "could not be read"),
        ("2020-01-01|2020-01-01 10:00 EST", "could not be read"),
        ("2020-01-01|2020-01-02|2020-01-01 10:00Z", "time zone"),
    ],
)
def test_a_date_in_doubt_is_left(texts, advice):
    _, type, plain, said = run(ReadDate("x"), texts)
    assert (type, plain.split("|")[-1]) == (None, texts.split("|")[-1])
    assert advice in said


def test_a_given_order_is_not_overruled():
    plain = run(ReadDate("x", old="%d/%m/%Y"), "12/25/2020|01/02/2020 10:00")[2]
    assert plain == "2020-12-25|01/02/2020 10:00"


def test_times_and_zones_are_kept():
    step = ReadDate("x")
    plain = "2020-03-25 21:05:00|2020-01-02 00:00:00|2020-01-02 03:04:05.123456"
    texts = "3/25/2020 9:05 PM|2020-01-02|2020-01-02T03:04:05.123456"
    assert run(step, texts)[:3] == ("x", "datetime", plain)
    assert run(step, "2020-01-02T03:00-05:30")[::2] == ("x (UTC-05:30)", "2020-01-02 03:00:00")
    mixed = run(step, "2020-01-02 03:00:00+02|2020-01-02T03:00:00Z")
    assert mixed[::2] == ("x (UTC)", "2020-01-02 01:00:00|2020-01-02 03:00:00")
    _, type, plain, said = run(ReadDate("x", new="%d.%m.%Y"), "2020-01-02 03:00")
    assert (type, plain, "dropped the times" in said) == (None, "02.01.2020", True)


def test_a_proposer_can_ask_how_much_is_readable():
    values, counts = pl.Series(["8GB", "n/a", "lots", "2020-01-02"]), np.array([6, 9, 1, 1])
    assert ReadNumber("x").readable_share(values, counts) == 6 / 8
    assert ReadDate("x").readable_share(values, counts) == 1 / 8
    assert ReadDate("x").readable_share(values[1:2], counts[1:2]) == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda: ReadNumber("x", round=-1),
        lambda: ReadDate("x", old="dmy"),
        lambda: ReadDate("x", old="%F %R %Z"),
    ],
)
def test_a_wrong_field_is_refused(make):
    with pytest.raises(lowlift.LowliftError, match="needs"):
        make()


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("x", "02134|10001"),
        ("zip prefix", "2134|10001"),
        ("Vendor ID", "1|22"),
        ("x", "+12025550141|+442071838750"),
        ("x", "612 345 678|698 111 222"),
        ("x", "1234567890123456|5123"),
        ("x", "20250141|20251177|20253003"),
        ("isbn13", "9.78045122238e+12|9.7804390235e+12"),
        ("x", "1.9|1.10|2.0"),
        ("x", "3.7.14|3.8.10|1.2.13"),
        ("x", "1650s|1990s"),
        ("x", "2019/20|2020/21"),
        ("x", "4K|8K"),
        ("x", "12A|14A"),
        ("x", "5-10|10-20"),
        ("x", "NA|US|DE"),
        ("x", "Nan|Ann|Bob"),
        ("x", "F|F"),
        ("x", "NO|NO"),
        ("x", "Yes|No|Maybe"),
        ("x", "-1|-1|-1|Acme"),
        ("x", "09:30|10:00"),
    ],
)
def test_codes_and_texts_stay(name, texts):
    *column, said = run(SetTypes(), texts, name)
    assert column == [name, None, texts]
    assert "stays text" not in said


@pytest.mark.parametrize(
    ("name", "texts", "type"),
    [
        ("x", "1.9|1.10|2.05", "number"),
        ("phone calls", "1|22", "integer"),
        ("population", "2025014|3025117", "integer"),
        ("date", "20250131|20251107", "date"),
        ("x", "30.7.14|3.8.14", "date"),
        ("x", "Y|n|", "boolean"),
    ],
)
def test_look_alikes_of_codes_get_a_type(name, texts, type):
    assert run(SetTypes(), texts, name)[1] == type


RAW = 'ram,day,ok,zip,age,note\n8GB,3/25/2020,yes,02134,"1,000",NULL\n16GB,n/a,No,10001,20,x\n'
RAW += "4GB,1 Apr. 2010,,10002,<5,y\n"


def test_the_option_types_a_file_and_is_undone(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("raw.csv").write_text(RAW)
    done = command("clean", "raw.csv", "--types", "-o", "out.csv", "--changes", "log.csv")
    said = str(done.notices)
    assert "age stays text, for 1 cell that could not be read, such as <5 (row 4)" in said
    assert Path("out.csv").read_text().splitlines()[:2] == [
        "ram (GB),day,ok,zip,age,note",
        '8,2020-03-25,true,02134,"1,000",',
    ]
    command("apply", "out.csv", "log.csv", "--undo", "-o", "back.csv")
    assert pl.read_csv("back.csv").equals(pl.read_csv("raw.csv"))
    lowlift.clean("raw.csv", types=True).write("out.parquet")
    assert pl.read_parquet("out.parquet").row(0) == (
        *(8, date(2020, 3, 25), True),
        *("02134", "1,000", None),
    )


def test_typed_ignored_and_protected_columns_are_left():
    typed = {
        "whole": [1.0, 2.0],
        "exact": [Decimal("1.10"), Decimal("2.00")],
        "zoned": [datetime(2020, 1, 2, tzinfo=UTC)] * 2,
        "list": [[1], [2]],
    }
    frame = pl.DataFrame({**typed, **dict.fromkeys("abc", ("1", "NULL"))})
    done = lowlift.clean(frame, types=True, ignore=["a"], protect=["b"])
    untyped = lowlift.apply(frame, [RenameColumn("c", "d")]).table
    assert done.table.select(*typed).schema == untyped.select(*typed).schema
    assert done.table["c"].to_list() == [1, None]
    assert done.table["a", "b"].equals(frame["a", "b"])


def test_ignoring_follows_a_renamed_column_and_no_name_is_taken_twice():
    frame = pl.DataFrame({"a": ["1"], "w": ["2 kg"], "w (kg)": ["x"]})
    done = lowlift.apply(frame, [RenameColumn("a", "b"), SetTypes(ignore="a")])
    assert done.table.row(0) == ("1", "2 kg", "x")
    with pytest.raises(lowlift.LowliftError, match="nope"):
        lowlift.apply(frame, [SetTypes(ignore="nope")])
