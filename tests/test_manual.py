"""Every command in the manual runs, and prints what its page says."""

import argparse
import gzip
import runpy
import shlex
import shutil
import sqlite3
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

import polars as pl
import pytest
from manual import ROOT, blocks, run_in_shell
from reviews import Asker

import lowlift
from lowlift.table.cluster import connect

PAGES = {str(one.relative_to(ROOT)) for one in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]}
MEASURING = {"docs/benchmarks.md", "docs/paper.md", "docs/scorer.md"}
# The examples of the first two have tests of their own.
ELSEWHERE = {"docs/extending.md", "docs/reference/python.md", "docs/reference/scale.md"}
WITH_COMMANDS = sorted(one for one in PAGES - MEASURING - ELSEWHERE if blocks(one, "sh"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A reader's folder, where a review is done by accepting all steps and sure merges."""

    def finish_and_save(review):
        ask = Asker(review.url)
        for proposal in ask("Proposals"):
            ask("MakeSteps", title=proposal["aim"], steps=proposal["steps"])
        for cluster in ask("Clusters", column="country")["clusters"]:
            ask.merge("country", cluster["name"], *(one["value"] for one in cluster["members"]))
        review.save()

    monkeypatch.setattr(lowlift.ReviewResult, "wait", finish_and_save)
    monkeypatch.setattr("webbrowser.open", lambda _: False)
    (own := tmp_path / "reader").mkdir()
    monkeypatch.chdir(own)
    return own


def add_readers_files(page):
    """The files that a page takes its reader to have. A guide to follow along makes its own."""
    text = "".join(blocks(page, "sh"))
    survey = gzip.decompress(lowlift.example("rodents").read_bytes())
    table = pl.read_csv(survey, infer_schema=False)
    if "> survey.csv" not in text:
        Path("survey.csv").write_bytes(survey)
        table.head(1).write_csv("next.csv")
    if "--decisions decisions.csv" in text and "> decisions.csv" not in text:
        lowlift.scan("survey.csv").write("decisions.csv")
    if "sellers.csv" in text:
        table.select("locality", "state").write_csv("sellers.csv")
        for name, column in (("municipalities", "locality"), ("states", "state")):
            table.select(column).unique(maintain_order=True).drop_nulls().write_csv(f"{name}.csv")
    if "shop.db" in text:
        with closing(sqlite3.connect("shop.db")) as shop, shop:
            shop.execute("CREATE TABLE sales (id INTEGER PRIMARY KEY, city TEXT)")
            shop.executemany(
                "INSERT INTO sales VALUES (?, ?)", enumerate(["Oslo"] * 30 + ["Oslo "])
            )
    Path("models").mkdir()
    return table


@pytest.mark.parametrize("page", WITH_COMMANDS)
def test_a_page_runs_and_prints_what_it_says(page, folder, command):
    script = "".join(blocks(page, "sh"))
    if "sqlite3 " in script and not shutil.which("sqlite3"):
        pytest.skip("needs SQLite's shell")
    table = add_readers_files(page)
    printed = run_in_shell(script, command, folder.parent)
    if page == "README.md":
        tables = table, pl.read_csv("survey-cleaned.csv", infer_schema=False)
        for block, own in zip(blocks(page, "text"), tables, strict=True):
            names, *rows = (line.split(",") for line in block.splitlines())
            assert set(map(tuple, rows)) <= set(own.select(names).fill_null("").rows())
    elif "reference" not in page:
        for line in "".join(blocks(page, "text")).splitlines():
            assert line.removesuffix(" ...") in printed
    exec("".join(blocks(page, "python")), {"lowlift": lowlift, "data": table})


def test_the_page_on_clusters_runs(folder, command, monkeypatch):
    frames = pytest.importorskip("dask.dataframe")
    page, table = "docs/reference/scale.md", pl.DataFrame({"a": list("xy" * 20), "b": "z"})
    Path("parts").mkdir()
    table.write_parquet("parts/0.parquet")
    with connect("local", 1) as client:
        monkeypatch.setenv("SCHEDULER", client.scheduler.address)
        run_in_shell("".join(blocks(page, "sh")), command, folder.parent)
        given = {"client": client, "dask_dataframe": frames.read_parquet("parts")}
        exec("".join(blocks(page, "python")), {"lowlift": lowlift, **given})
    assert pl.read_parquet("cleaned").equals(table)


def run_benchmark(path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    for name in ("people", "tables"):  # The tests have modules of these names too.
        monkeypatch.setitem(sys.modules, name, import_module(f"benchmarks.{name}"))
    runpy.run_path(str(path), run_name="__main__")


class ParsedError(Exception):
    pass


MEASURING_COMMANDS = [
    words
    for page in sorted(MEASURING)
    for line in "".join(blocks(page, "sh")).splitlines()
    if (words := shlex.split(line, comments=True))[0] == "python"
]


@pytest.mark.parametrize("words", MEASURING_COMMANDS, ids=" ".join)
def test_a_measuring_command_loads_and_takes_its_arguments(words, monkeypatch):
    """To go further, it would need the public tables, and minutes."""

    def parse_and_stop(parser):
        parse(parser)
        raise ParsedError

    if words[1:3] == ["-m", "training"]:
        pytest.importorskip("lightgbm")
        app = runpy.run_module("training")["app"]
        assert app.parse_args(words[3:], exit_on_error=False)[0].__name__ == words[3].replace(
            "-", "_"
        )
        return
    parse = argparse.ArgumentParser.parse_args
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    monkeypatch.setattr(sys, "argv", words[1:])
    with pytest.raises(ParsedError):
        run_benchmark(ROOT / words[1], monkeypatch)


@pytest.mark.parametrize("script", ["splitter", "formats", "databases"])
def test_a_benchmark_that_calls_inner_functions_runs(script, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [script, "--rows", "200"])
    run_benchmark(ROOT / "benchmarks" / f"{script}.py", monkeypatch)
    assert capsys.readouterr().out.count("\n|") >= 2
