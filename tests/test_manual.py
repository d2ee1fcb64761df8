"""The pages that a reader follows step by step do what they say."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import polars as pl
import pytest

import lowlift

ROOT = Path(__file__).parents[1]
NEEDS_SQLITE = pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs SQLite's shell")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.usefixtures("threaded_children")
@pytest.mark.parametrize(
    "page",
    ["tutorial.md", "recipes.md", "records.md", pytest.param("pipeline.md", marks=NEEDS_SQLITE)],
)
def test_a_page_runs_and_prints_what_it_says(page, tmp_path):
    page = f"docs/{page}"
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    done = subprocess.run(
        ["bash", "-euc", "".join(blocks(page, "sh"))],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for line in "".join(blocks(page, "text")).splitlines():
        assert line.removesuffix(" ...") in done.stdout
    subprocess.run(
        [sys.executable, "-c", "".join(blocks(page, "python"))], cwd=tmp_path, check=True
    )


def test_the_readmes_table_is_cleaned_as_it_shows():
    done = lowlift.clean(lowlift.example("rodents"))
    tables = pl.read_csv(lowlift.example("rodents"), infer_schema=False), done.table
    for block, table in zip(blocks("README.md", "text"), tables, strict=True):
        names, *rows = (line.split(",") for line in block.splitlines())
        shown = table.select(names).fill_null("").rows()
        assert all(tuple(row) in shown for row in rows)
