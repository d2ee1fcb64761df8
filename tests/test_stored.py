"""Files as a released version wrote them. Later versions must open them, so never renew them."""

from pathlib import Path

import lowlift

STORED = Path(__file__).parent / "stored"


def test_findings_of_format_version_1_apply():
    changes = lowlift.apply(STORED / "table.csv", STORED / "findings_1.csv").changes
    assert changes.select("row", "key", "suggestion").rows() == [(3, "001", "Government")]


def test_findings_of_format_version_2_apply():
    changes = lowlift.apply(STORED / "table.csv", STORED / "findings_2.csv").changes
    assert changes.select("row", "suggestion", "effect").rows() == [(3, "Government", "respell")]


def test_rules_of_format_version_1_check():
    checked = lowlift.check(STORED / "table.csv", STORED / "rules_1.json")
    assert (checked.rows, checked.unseen["column"].to_list()) == ([2], ["work"])


def test_rules_of_format_version_2_check():
    checked = lowlift.check(STORED / "orders.csv", STORED / "rules_2.json")
    assert checked.violations["row", "kind"].rows() == [
        (3, "relation"),
        (4, "outlier"),
        (5, "junk"),
    ]


def test_version_1_files_about_timestamps_still_fit():
    table = STORED / "moments.parquet"
    changed = lowlift.apply(table, STORED / "findings_1_moments.csv").table
    assert changed["city"].n_unique() == 2
    assert lowlift.check(table, STORED / "rules_1_moments.json").unseen.height == 1


def test_a_row_that_version_2_pinned_on_a_cell_stays_rejected():
    table = STORED / "repeats.csv"
    assert lowlift.scan(table).findings["scope"].to_list() == ["row", "row"]
    assert lowlift.scan(table, decisions=STORED / "findings_2_rows.csv").findings.is_empty()
    assert lowlift.scan(table, rules=STORED / "rules_2_rows.json").findings.is_empty()
