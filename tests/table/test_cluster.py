import ipaddress
import os
import signal

import dask
import dask.dataframe as dd
import pandas as pd
import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

import lowlift
from benchmarks.people import people, with_copies
from lowlift import steps
from lowlift.files import identifiers
from lowlift.table.cluster import connect

CUTS = [0, 7, 7, 5000, 5064, 16_000]  # uneven, and one part is empty
# Dask watches itself for a dashboard, which takes a quarter of these tests' time.
UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "10s",
}


@pytest.fixture(scope="module")
def client():
    with dask.config.set(UNWATCHED), connect("local", workers=2) as client:
        yield client


@pytest.fixture(scope="module")
def table():
    table = pl.read_csv(lowlift.example(), infer_schema=False, n_rows=CUTS[-1])
    for row in range(3, CUTS[-1] - 20, 200):
        table[row, "workclass"] = "Prvate"
        for step, column in enumerate(table.columns, 1):
            table[row + step, column] = table[CUTS[-1] - row, column]
    home = pl.int_range(pl.len()) % 3000
    table = table.with_columns(
        id=pl.int_range(pl.len()) * 7919 % 100_003,
        home=pl.format("H{}", home),
        town=pl.format("T{}", home // 10),
        part=pl.int_range(pl.len()) >= 5000,
    )
    hours = pl.col("hours_per_week").cast(int, strict=False)
    table = table.with_columns(pay=(hours * 17 + pl.col("id") % 50), bonus=pl.col("id") % 300)
    table = table.with_columns(total=pl.col("pay") + pl.col("bonus"))
    table[5001, "total"], table[8, "bonus"], table[9, "country"] = 3, 10**6, "US"
    table[11, "sex"], table[11, "race"] = table[11, "race"], table[11, "sex"]
    table[77, "town"], table[9000, "town"] = "T250", " T999"
    return table


@pytest.fixture(scope="module")
def folder(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    for at in range(len(CUTS) - 1):
        table[CUTS[at] : CUTS[at + 1]].write_parquet(folder / f"part.{at + 8}.parquet")
    return folder


def read_parts(folder):
    files = sorted(folder.iterdir(), key=lambda path: int(path.name.split(".")[1]))
    return pl.concat(map(pl.read_parquet, files))


def test_mining_equals_one_machine(client, table, folder):
    expected = list(lowlift.mine(table, 0.05))
    assert list(lowlift.mine(folder, 0.05, client=client)) == expected
    assert list(lowlift.mine(folder, 0.05)) == expected
    assert list(lowlift.mine(table, 0.05, client=client)) == expected


def test_clean_equals_one_machine_and_writes_part_by_part(
    client, table, folder, tmp_path, monkeypatch
):
    expected = lowlift.clean(table, fix="all")
    monkeypatch.delattr("lowlift.scoring.hypotheses.Hypotheses.of")  # Only workers may weigh.
    result = lowlift.clean(folder, fix="all", client=client)
    assert set(expected.changes["kind"]) >= {"spelling", "relation"}
    assert set(expected.review["kind"]) >= {"combination", "group", "name", "misplaced"}
    assert_frame_equal(result.scan.findings, expected.scan.findings)
    result.write(tmp_path / "out")
    assert_frame_equal(read_parts(tmp_path / "out"), expected.table)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    for refused in (folder, folder / "inner", tmp_path / "out", tmp_path / "out.csv"):
        with pytest.raises(lowlift.LowliftError, match="folder"):
            result.write(refused)


def test_check_equals_one_machine(client, table, folder):
    rules = lowlift.scan(lowlift.example()).rules
    expected = lowlift.check(table, rules)
    assert expected.rows
    assert_frame_equal(lowlift.check(folder, rules, client=client).violations, expected.violations)


def test_repair_of_a_dask_dataframe_equals_one_machine(client, table):
    whole = table.to_pandas()
    parts = dd.from_map(lambda at: whole.iloc[CUTS[at] : CUTS[at + 1]], range(5), meta=whole[:0])
    expected, result = lowlift.repair(whole, 0.03), lowlift.repair(parts, 0.03, client=client)
    assert_frame_equal(result.changes, pl.DataFrame(expected.changes).cast(result.changes.schema))
    pd.testing.assert_frame_equal(result.table.compute(), expected.table, check_dtype=False)


def test_a_worker_may_die_mid_run(client, table, folder):
    killed = []

    def kill_one(stage, *_):
        if stage == "Mining itemsets of 3 values" and not killed:
            held = client.has_what()
            killed.append(client.run(os.getpid)[max(held, key=lambda worker: len(held[worker]))])
            os.kill(killed[0], signal.SIGKILL)

    found = lowlift.mine(folder, 0.05, client=client, progress=kill_one)
    assert killed
    assert list(found) == list(lowlift.mine(table, 0.05))


def test_nothing_listens_beyond_loopback(client):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    pids = {process.pid for process in processes}
    sockets = [
        one for one in psutil.net_connections() if one.pid in pids and one.status == "LISTEN"
    ]
    assert len(sockets) >= 3
    assert all(ipaddress.ip_address(one.laddr.ip).is_loopback for one in sockets)


def test_the_command_line_takes_a_scheduler(client, command, folder):
    alone = command("mine", folder, "--tau", "0.05")
    assert (
        command("mine", folder, "--tau", "0.05", "--scheduler", client.scheduler.address) == alone
    )


def test_parts_with_other_columns_are_refused(tmp_path):
    with pytest.raises(lowlift.LowliftError, match="holds no Parquet files"):
        lowlift.scan(tmp_path)
    for name in "ab":
        pl.DataFrame({name: [1]}).write_parquet(tmp_path / f"{name}.parquet")
    with pytest.raises(lowlift.LowliftError, match="same columns"):
        lowlift.scan(tmp_path)


def in_parts(table, folder):
    folder.mkdir()
    for at, part in enumerate(table.iter_slices(3000)):
        part.write_parquet(folder / f"part.{at}.parquet")
    return folder


@pytest.fixture
def orders(table, monkeypatch):
    monkeypatch.setattr(identifiers, "MOST_SENT", 1000)
    order = pl.format("A-{}", pl.col("id") + 10**6).alias("order")
    return table.head(7000).select(order, *table.columns[:6])


def test_sound_identifiers_stay_on_the_workers(client, orders, tmp_path):
    folder = in_parts(orders, tmp_path / "parts")
    done, expected = lowlift.clean(folder, client=client), lowlift.clean(orders)
    assert len(done._job.dataset.values[0]) == 1
    assert_frame_equal(done.scan.findings, expected.scan.findings)
    assert done.table.equals(expected.table)
    assert lowlift.apply(folder, done.changes, client=client).table.equals(expected.table)
    done.report(page := tmp_path / "page.html")
    assert identifiers.STAND_IN not in page.read_text("utf-8")
    checked, alone = (
        lowlift.check(one, done.scan.rules, client=client) for one in (folder, orders)
    )
    assert checked.violations.equals(alone.violations)


def test_the_workers_write_a_recipe_that_reads_withheld_identifiers(client, orders, tmp_path):
    orders = orders.head(1200)
    folder, out, log = in_parts(orders, tmp_path / "parts"), tmp_path / "out", tmp_path / "log.csv"
    recipe = [
        steps.DropDuplicates(),
        steps.DropRows("\"order\" LIKE '%7'"),
        steps.Recase("order", "lower"),
    ]
    done = lowlift.apply(folder, recipe, client=client)
    assert "order" in done._job.dataset.withheld
    done.write(out, changes=log)
    assert lowlift.apply(out, log, undo=True, client=client).table.equals(orders)
    assert done.table.equals(lowlift.apply(orders, recipe).table)


@pytest.mark.parametrize("fault", ["repeats", "is padded"])
def test_identifiers_with_a_fault_are_sent_and_judged(client, orders, tmp_path, fault):
    odd = orders[5] if fault == "repeats" else orders[5].with_columns(order=pl.lit("A-2000000 "))
    folder = in_parts(pl.concat([orders, odd]), tmp_path / "parts")
    found = lowlift.scan(folder, client=client)
    assert len(orders) in found.findings.filter(column="order")["row"]
    assert "were sent here" in found.notes[0]
    assert len(lowlift.scan(folder, client=client, ignore="order")._job.dataset.values[0]) == 1


def test_a_reference_equals_one_machine(client, table, folder):
    options = {"reference": table["home", "town"][100:3100], "evidence": "reference"}
    expected = lowlift.scan(table, **options).findings
    assert expected.filter(row=77)["suggestion"].to_list() == ["T7"]
    assert_frame_equal(lowlift.scan(folder, client=client, **options).findings, expected)


def test_dedupe_equals_one_machine(client):
    table = with_copies(people(300), 0.3)[0].with_columns(id=pl.format("M{}", pl.int_range(390)))
    expected = lowlift.dedupe(table, merge=True)
    done = lowlift.dedupe(
        dd.from_pandas(table.to_pandas(), npartitions=3), merge=True, client=client
    )
    assert done.table.compute().to_numpy().tolist() == list(map(list, expected.table.rows()))
    assert done.findings["row", "reason"].equals(expected.findings["row", "reason"])
