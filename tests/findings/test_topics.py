import polars as pl
import pytest

from lowlift.findings.topics import topic_of_findings


@pytest.mark.parametrize(
    ("suggestion", "topic"),
    [
        (" St. \u00a0Louis\u200b", "spaces"),
        ("ST.  LOUIS", "letter case"),
        ("st louis", "punctuation"),
        ("St. Lewis", "spelling"),
        (None, "spelling"),
    ],
)
def test_only_a_spelling_is_known_by_what_it_changes(suggestion, topic):
    findings = pl.DataFrame({"kind": ["spelling", "name"], "value": "St. Louis"})
    findings = findings.with_columns(suggestion=pl.lit(suggestion, pl.String))
    assert findings.select(topic_of_findings())["topic"].to_list() == [topic, "name"]
