import csv
import json
import subprocess
import sys

import polars as pl
import pytest

from lowlift.cli import COMMANDS
from lowlift.signatures import declared_parameters


def test_mine_prints_json_lines(command, adult):
    done = command("mine", adult, "--tau", "0.01", "--format", "jsonl")
    first = json.loads(done.out.splitlines()[0])
    assert (first["items"], first["support"]) == ({"relationship": "Husband", "sex": "Female"}, 1)
    assert (round(first["lift"], 6), first["rows"]) == (0.000153, [7111])
    assert done.notices[-1].startswith("5 itemsets in 29 rows")


def test_mine_prints_csv_and_a_table(command, adult):
    printed = command("mine", adult, "--tau", "0.01", "--format", "csv").out
    assert [line["support"] for line in csv.DictReader(printed.splitlines())] == [
        "1",
        "3",
        "23",
        "1",
        "2",
    ]
    table = command("mine", adult, "--top", "1", "--measure", "confidence").out
    assert table.split()[5:] == [
        "0.000062",
        "1",
        "6,536.2",
        "relationship=Husband",
        "with",
        "sex=Female",
        "7111",
    ]


def test_sweep(command, adult):
    printed = command("sweep", adult, "--tau", "0.01", "0.05", "--format", "csv").out
    assert printed.splitlines()[1:] == ["0.01,5,29,122", "0.05,28,253,626"]


def test_repair_writes_the_table_and_its_log(command, adult, tmp_path):
    output, log = tmp_path / "out.csv", tmp_path / "log.csv"
    done = command(
        "repair", adult, "--tau", "0.01", "-o", output, "--changes", log, "--weight", "race=0.5"
    )
    lines = zip(adult.read_bytes().splitlines(), output.read_bytes().splitlines(), strict=True)
    differing = [number for number, (old, new) in enumerate(lines, 1) if old != new]
    assert (done.status, len(differing)) == (0, 29)
    assert pl.read_csv(log)["row"].to_list() == differing


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("mine MISSING --tau 0.1", "No such file"),
        ("mine EMPTY --tau 0.1", "empty"),
        ("repair RAGGED --tau 0.1 -o OUT", "row 3"),
        ("mine GOOD --tau 0", "tau must be"),
        ("mine GOOD --tau 1", "tau must be"),
        ("mine GOOD --tau nan", "tau must be"),
        ("mine GOOD", "give --tau"),
        ("mine GOOD --tau 0.1 --max-size 1", "2 or more"),
        ("mine GOOD --tau 0.1 --threads 0", "1 or more"),
        ("mine GOOD --tau 0.1 --memory-limit lots", "such as 500MB"),
        ("mine GOOD --tau 0.1 --pruning magic", "no pruning rule"),
        ("mine GOOD --tau 0.1 --measure confidence", "--top"),
        ("repair GOOD --tau 0.1", "--output"),
        ("repair GOOD --tau 0.1 -o GOOD", "is an input"),
        ("repair GOOD --tau 0.8 -o OUT --safety paper", "0.75"),
        ("repair GOOD --tau 0.1 -o OUT --block-size 3", "--safety paper"),
        ("repair GOOD --tau 0.1 -o OUT --weight colur=2", "'colour'"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(command, tmp_path, arguments, cause):
    for name, text in {
        "EMPTY": "",
        "RAGGED": "a,b\n1,2\n1\n3,4\n",
        "GOOD": "colour,b\nx,y\n",
    }.items():
        (tmp_path / name).write_text(text)
    done = command(*(tmp_path / word if word.isupper() else word for word in arguments.split()))
    assert (done.status, done.out, len(done.notices)) == (2, "", 1)
    assert cause in done.notices[0].replace(str(tmp_path), "")
    assert not (tmp_path / "OUT").exists()


def test_help_loads_neither_numba_nor_polars():
    script = "import sys, lowlift.cli; lowlift.cli.run(['mine', '--help']); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "--tau" in printed
    assert not {"numba", "polars", "numpy"} & set(printed.split())


def test_every_option_has_a_default_of_its_type():
    """Cyclopts validates the defaults too, if the user's environment has Pydantic."""
    for command in COMMANDS:
        for parameter, option in declared_parameters(command):
            if option and parameter.annotation is bool:
                assert parameter.default is False, parameter.name


def test_a_lacking_extra_is_named_before_any_work(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    done = command("clean", tmp_path / "not read.csv", "-o", tmp_path / "out.xlsx")
    assert done.notices == ["lowlift: this needs xlsxwriter: pip install 'lowlift[excel]'"]
