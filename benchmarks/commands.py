"""Every command and its function, on a small and a large generated table."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measuring import LOWLIFT, markdown, median_time, run_command
from tables import generate

import lowlift

HEIGHTS = (2_000, 200_000)
Job = tuple[list[object], Callable[[], object]]
"""A command's arguments, and the call that does the same."""


def jobs(table: Path, folder: Path) -> dict[str, Job]:
    """Each has an output of its own, since no table may replace findings."""
    page, findings, rules = (folder / name for name in ("page.html", "findings.csv", "rules.json"))
    found = lowlift.scan(table)
    found.write(findings)
    found.save_rules(rules)
    mining = ["--tau", 0.01, "--max-size", 3]

    def writing(name: str, work: Callable[[], Any], *options: object) -> Job:
        out = folder / f"{name}.csv"
        return [table, *options, "-o", out], lambda: work().write(out)

    return {
        "scan": writing("scan", lambda: lowlift.scan(table)),
        "clean": writing("clean", lambda: lowlift.clean(table)),
        "review": (
            [table, "-o", page, "--no-browser"],
            lambda: lowlift.review(table, page, browser=False),
        ),
        "sample": writing("sample", lambda: lowlift.sample(table)),
        "dedupe": writing("dedupe", lambda: lowlift.dedupe(table)),
        "apply": writing("apply", lambda: applied(table, findings), findings),
        "check": (
            [table, "--rules", rules, "--tolerance", "100%"],
            lambda: lowlift.check(table, rules),
        ),
        "export": ([rules, "--to", "sql"], lambda: lowlift.export(rules, "sql")),
        "mine": ([table, *mining], lambda: list(lowlift.mine(table, 0.01, max_size=3))),
        "repair": writing("repair", lambda: lowlift.repair(table, 0.01, max_size=3), *mining),
        "sweep": ([table, "--max-size", 3], lambda: lowlift.sweep(table, max_size=3)),
    }


def applied(table: Path, findings: Path) -> object:
    done = lowlift.apply(table, findings)
    len(done.created)  # The command reports these too.
    return done


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows: dict[str, list[object]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for height in HEIGHTS:
            (folder := Path(scratch, str(height))).mkdir()
            generate(height, seed=5).table.write_csv(table := folder / "table.csv")
            for name, (arguments, call) in jobs(table, folder).items():
                command = *LOWLIFT, name, *arguments
                if name not in rows:
                    cache = f"NUMBA_CACHE_DIR={tempfile.mkdtemp(dir=scratch)}"
                    rows[name] = [name, run_command("env", cache, *command).seconds]
                rows[name] += [run_command(*command, repeats=3).seconds, median_time(call, 3)]
    ways = [f"{height:,} rows: {way} s" for height in HEIGHTS for way in ("command", "warm")]
    print(markdown(["Command", "First run s", *ways], rows.values()))
