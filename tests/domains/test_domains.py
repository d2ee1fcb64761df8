import json
import random

import msgspec
import numpy as np
import polars as pl
import pytest
from people import doubts, respelled

import lowlift
from lowlift import domains
from lowlift.domains import Amounts
from lowlift.domains.roles import profile_column

RNG = random.Random(0)
SIZES = [RNG.uniform(20, 3000) for _ in range(400)]
DOLLARS = [f"${size:,.2f}" for size in SIZES]
WITH_MULTIPLES = ("brackets", "lakhs", "typographic", "multiples")


def domain_of(cells):
    values, counts = pl.Series("cells", cells).value_counts().sort("cells")
    return profile_column("cells", values, counts.to_numpy().astype(np.int64)).domain


def written(*forms):
    return [forms[at % len(forms)].format(size, int(size)) for at, size in enumerate(SIZES)]


@pytest.mark.parametrize(
    ("cells", "domain"),
    [
        (written("{:.2f}"), domains.Numbers()),
        (written("{:.2f}", "{:.2f}", "({:.2f})"), domains.Numbers(".", ("brackets",))),
        (written("{1:06}"), domains.DigitCodes()),
        ([f"{day}/12/2020" for day in range(1, 32)], domains.Dates("%d/%m/%Y")),
        (written("${:,.2f}", "(${:,.2f})", "-${:.0f}"), Amounts(prefix="$")),
        (written("USD {:.2f}"), Amounts(prefix="USD")),
        (written("{1},50 €"), Amounts(",", suffix="€")),
        (written("{:.1f}%"), Amounts(suffix="%")),
        (written("{:.1f}kg", "{:.1f} kg"), Amounts(suffix="kg")),
        (written("{1}m"), Amounts(suffix="m")),
        (written("{1} patients"), Amounts(suffix="patients")),
        (written("{1}M", "{1}K"), Amounts(extras=WITH_MULTIPLES)),
        (written("${1}m", "${1}"), Amounts(extras=WITH_MULTIPLES, prefix="$")),
        ([f"{1 + at % 90},{at % 80 + 10},000" for at in range(400)], Amounts()),
        (written("INV-{1:04}"), domains.Codes()),
        (written("yes", "no"), domains.Categories()),
        (written("Ann of the {1}th", "{1} Oak Street", "Bo"), domains.Names()),
        (written("It is a long story, and it goes on. " * 2 + "{}"), domains.Prose()),
    ],
    ids=lambda part: part[0][:20] if isinstance(part, list) else "",
)
def test_a_domain_is_recognised_and_is_its_own_stored_form(cells, domain):
    assert domain_of(cells) == domain
    assert msgspec.json.decode(msgspec.json.encode(domain), type=type(domain)) == domain


@pytest.mark.parametrize(
    "forms",
    [
        ["{1}A"],
        ["{1}B"],
        ["1B", "2B", "3B"],
        ["{1}th"],
        ["INV {1}"],
        ["{1:05} kg"],
        ["{1} WEEKS", "{1} YEARS", "{1} YEARS"],
        ["${1}", "€{1}"],
    ],
    ids=str,
)
def test_codes_and_mixed_units_are_no_amounts(forms):
    assert not domain_of(written(*forms)).is_quantity


def test_dollars_are_numbers_and_their_outlier_is_listed():
    result = lowlift.scan(pl.DataFrame({"paid": [*DOLLARS, "$9,000,000.00"], "team": "a"}))
    assert (result.columns[0].role, result.columns[0].notation, result.key) == ("number", ".", None)
    listed = doubts(result).select("value", "kind", "accept").rows()
    assert listed == [("$9,000,000.00", "outlier", False)]


@pytest.mark.parametrize("other", ["€9,000,000.00", "9000000", "$12,50"])
def test_another_unit_is_listed_and_never_compared(other):
    findings = doubts(lowlift.scan(pl.DataFrame({"paid": [*DOLLARS, other]})))
    assert findings.select("value", "kind", "suggestion").rows() == [(other, "format", None)]


def test_a_broken_sum_is_mended_as_the_column_writes():
    def in_books(size):
        return f"${size:,.2f}" if size >= 0 else f"(${-size:,.2f})"

    net, fee = ([round(size, 2) for size in sizes] for sizes in (SIZES, SIZES[::-1]))
    net = [-2 * size for size in net]
    total = [one + other for one, other in zip(net, fee, strict=True)]
    parts = {"net": net, "fee": fee, "total": total}
    table = pl.DataFrame({name: list(map(in_books, own)) for name, own in parts.items()})
    row = next(at for at, size in enumerate(total) if size < -2000)
    table[row, "total"] = in_books(10 * total[row])
    findings = doubts(lowlift.scan(table))
    assert findings.select("row", "suggestion").rows() == [(row, in_books(total[row]))]


def test_amounts_are_respelled_as_texts_and_keep_their_marks():
    assert respelled([*DOLLARS, "$1234.50", "1,234.50", "-$5", "($5.00)", "$5"]) == {}
    weights = [f"{10 + at % 80} pounds" for at in range(800)]
    faults = {"12  pounds": "12 pounds", "13 Pounds": "13 pounds", "14 pounds ": "14 pounds"}
    assert respelled([*weights, *faults]) == faults


def test_rules_keep_the_unit(tmp_path):
    table = pl.DataFrame({"paid": DOLLARS})
    lowlift.scan(table).save_rules(path := tmp_path / "rules.json")
    (column,) = json.loads(path.read_bytes())["columns"]
    assert column["domain"] == {"kind": "amounts", "prefix": "$"}
    later = pl.DataFrame({"paid": ["$20.00", "$9,000,000", "€9,000,000", "($50.00)"]})
    assert lowlift.check(later, path).rows == [1, 2, 3]  # The euros are outside the domain.


@pytest.mark.parametrize(
    ("fields", "mistake"),
    [
        ({"domain": {"kind": "money"}}, "must be one of dates, lists, .*, numbers"),
        ({"domain": {"kind": "names"}}, "cannot hold names"),
        ({"domain": {"kind": "numbers"}, "notation": "."}, "not both"),
        ({"domain": {"kind": "dates", "format": "d/m"}, "role": "date"}, "need a format"),
    ],
)
def test_a_wrong_domain_in_the_rules_is_refused(tmp_path, fields, mistake):
    columns = [{"name": "paid", "role": "number"} | fields]
    path = tmp_path / "rules.json"
    path.write_text(json.dumps({"format": "lowlift-rules", "version": 3, "columns": columns}))
    with pytest.raises(lowlift.LowliftError, match=mistake):
        lowlift.Rules.read(path)
