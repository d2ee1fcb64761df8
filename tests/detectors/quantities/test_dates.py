from datetime import date, timedelta

import pytest
from people import listed, respelled

DAYS = [date(2012, 1, 1) + timedelta(7 * week) for week in range(200)]


def written(notation, days=DAYS):
    return [day.strftime(notation) for day in days]


@pytest.mark.parametrize(
    ("notation", "text", "meant"),
    [
        ("%Y-%m-%d", "5 March 2014", "2014-03-05"),
        ("%Y-%m-%d", "Mar 5th, 2014", "2014-03-05"),
        ("%Y-%m-%d", "Wednesday, March 5, 2014", "2014-03-05"),
        ("%Y-%m-%d", "05-Mar-14", "2014-03-05"),
        ("%Y-%m-%d", "25/03/2014", "2014-03-25"),
        ("%Y-%m-%d", "3/25/2014", "2014-03-25"),
        ("%Y-%m-%d", "2014/3/5", "2014-03-05"),
        ("%Y-%m-%d", "2014-3-5", "2014-03-05"),
        ("%Y-%m-%d", "20140305", "2014-03-05"),
        ("%Y-%m-%d", "2014-03-05 00:00:00", "2014-03-05"),
        ("%d.%m.%Y", "2014-03-05", "05.03.2014"),
        ("%m/%d/%Y", "3/5/2014", "03/05/2014"),
        ("%d-%b-%y", "2014-03-05", "05-Mar-14"),
        ("%B %d, %Y", "2014-03-05", "March 05, 2014"),
        ("%Y-%m-%dT08:15:00", "3/25/2014 2:30 PM", "2014-03-25T14:30:00"),
        ("%Y-%m-%d 08:15:00+01:00", "25.03.2014 09:00:00+02:00", "2014-03-25 09:00:00+02:00"),
    ],
)
def test_a_date_with_one_reading_takes_the_format_of_its_column(notation, text, meant):
    assert respelled([*written(notation), text]) == {text: meant}


def test_the_padding_and_letter_case_of_the_column_are_kept():
    unpadded = [f"{day.month}/{day.day}/{day.year}" for day in DAYS]
    assert respelled([*unpadded, "2014-03-05"]) == {"2014-03-05": "3/5/2014"}
    capitals = [text.upper() for text in written("%d-%b-%Y")]
    assert respelled([*capitals, "2014-03-05"]) == {"2014-03-05": "05-MAR-2014"}


@pytest.mark.parametrize(
    ("notation", "text", "suggestion"),
    [
        ("%Y-%m-%d", "03/05/2014", "2014-05-03"),
        ("%m/%d/%Y", "03-05-2014", "03/05/2014"),
        ("%m/%d/%Y", "25/03/2014", "03/25/2014"),
        ("%Y-%m-%d", "31 April 2014", None),
        ("%Y-%m-%d", "2014-03-05 10:30", None),
        ("%Y-%m-%d 08:15", "25/03/2014 10:30:45", None),
        ("%d/%m/%y", "1914-03-05", None),
    ],
)
def test_a_date_that_is_in_doubt_or_would_lose_something_is_listed(notation, text, suggestion):
    assert listed([*written(notation), text]) == {text: (suggestion, suggestion and "replace")}


def test_the_other_dates_in_a_format_show_its_order():
    others = written("%d/%m/%Y", DAYS[:80])
    expected = dict(zip(others, written("%Y-%m-%d"), strict=False))
    assert respelled([*others, *written("%Y-%m-%d", DAYS[80:])]) == expected
    assert "05/02/2012" not in respelled([*others, "03/25/2014", *written("%Y-%m-%d", DAYS[80:])])


def test_nothing_is_written_into_a_column_whose_own_order_is_unknown():
    firsts = [f"01/{month:02}/{year}" for year in range(2010, 2016) for month in range(1, 13)]
    assert respelled([*firsts, "2014-03-05"]) == {}


def test_versions_are_no_dates():
    versions = [f"{a}.{b}.{c}" for a in (1, 2, 3) for b in range(1, 9) for c in range(10, 20)]
    assert respelled([*versions, "1.02.10"]) == {}
