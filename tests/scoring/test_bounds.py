import numpy as np
import polars as pl
from people import doubts

import lowlift


def accounts(seed=0):
    rng = np.random.default_rng(seed)
    regions = np.array(["Northern", "Coastal", "Valley", "Islands"])
    holder = np.repeat(np.arange(400), 10)
    return rng, regions, holder, regions[holder % 4]


def scan(holder, region, **others):
    table = pl.DataFrame({"holder": [f"H{at:04}" for at in holder], "region": region, **others})
    return doubts(lowlift.scan(table, fix="all"))


def test_a_value_that_many_groups_fall_back_on_is_not_changed():
    rng, _, holder, region = accounts()
    region[rng.choice(4000, 40)] = "Coastal"
    findings = scan(holder, region)
    assert len(findings) > 20
    assert not findings["accept"].any()


def test_dissent_that_another_cell_explains_is_not_changed():
    rng, regions, holder, region = accounts()
    is_transfer = rng.random(4000) < 0.008
    region[is_transfer] = regions[(holder[is_transfer] + 1) % 4]
    kind = np.where(is_transfer, "transfer", rng.choice(["sale", "lease"], 4000))
    assert not scan(holder, region, kind=kind).filter(column="region")["accept"].any()


def test_an_error_that_repeats_in_a_small_table_is_listed():
    table = pl.read_csv(lowlift.example(), infer_schema=False, n_rows=1100)
    rows = (table["relationship"] == "Husband").arg_true()[10:17]
    table = table.with_columns(table["sex"].scatter(rows, "Female"))
    listed = lowlift.scan(table).findings.filter(pl.col("confidence") >= 0.5)
    assert set(rows) <= set(listed["row"])
    assert len(listed) <= 2 * len(rows)


def test_a_likely_value_fills_no_blank():
    rng, regions, _, _ = accounts()
    own = rng.choice(regions, 4000)
    partner = np.where(rng.random(4000) < 0.94, own, rng.choice(regions, 4000))
    partner[rng.random(4000) < 0.03] = ""
    findings = doubts(lowlift.scan(pl.DataFrame({"own": own, "partner": partner})))
    assert "fill" not in findings["effect"]
