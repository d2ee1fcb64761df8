import polars as pl

import lowlift


def test_one_messy_column_does_not_crowd_out_the_others():
    names = ["Elsevier", "Springer Nature", "Wiley Blackwell", "Oxford Press", "Public Library"]
    publishers = [one for name in names for one in [name] * 55 + [f"The {name} Ltd"] * 5]
    sizes = pl.Series([*(str(100 + at % 90) for at in range(299)), "-99"]).shuffle(0)
    findings = lowlift.scan(pl.DataFrame({"publisher": publishers, "size": sizes})).findings
    patterns = findings.group_by("pattern").agg(pl.first("column"), pl.max("confidence"))
    patterns = patterns.sort("pattern")
    assert patterns["column"].to_list() == ["publisher"] * 2 + ["size"] + ["publisher"] * 3
    assert patterns["confidence"][2] < patterns["confidence"][3]
