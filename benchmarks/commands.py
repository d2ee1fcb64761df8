"""Every command and its function, on a small and a large generated table."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

from measuring import LOWLIFT, markdown, median_time, run_command
from tables import generate

import lowlift

HEIGHTS = (2_000, 200_000)
Job = tuple[list[object], Callable[[], object]]
"""A command's arguments, and the call that does the same."""


def jobs(table: Path, folder: Path) -> dict[str, Job]:
    out, page, findings, rules = (
        folder / name for name in ("out.csv", "page.html", "findings.csv", "rules.json")
    )
    found = lowlift.scan(table)
    found.write(findings)
    found.save_rules(rules)
    to_out, mining = [table, "-o", out], ["--tau", 0.01, "--max-size", 3]
    return {
        "scan": (to_out, lambda: lowlift.scan(table).write(out)),
        "clean": (to_out, lambda: lowlift.clean(table).write(out)),
        "review": (
            [table, "-o", page, "--no-browser"],
            lambda: lowlift.review(table, page, browser=False),
        ),
        "sample": (to_out, lambda: lowlift.sample(table).write(out)),
        "dedupe": (to_out, lambda: lowlift.dedupe(table).write(out)),
        "apply": ([table, findings, "-o", out], lambda: apply(table, findings, out)),
        "check": (
            [table, "--rules", rules, "--tolerance", "100%"],
            lambda: lowlift.check(table, rules),
        ),
        "export": ([rules, "--to", "sql"], lambda: lowlift.export(rules, "sql")),
        "mine": ([table, *mining], lambda: list(lowlift.mine(table, 0.01, max_size=3))),
        "repair": ([*to_out, *mining], lambda: lowlift.repair(table, 0.01, max_size=3).write(out)),
        "sweep": ([table, "--max-size", 3], lambda: lowlift.sweep(table, max_size=3)),
    }


def apply(table: Path, findings: Path, out: Path) -> object:
    done = lowlift.apply(table, findings)
    done.write(out)
    return done.created  # The command reports these too.


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows: dict[str, list[object]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for height in HEIGHTS:
            generate(height, seed=5).table.write_csv(table := Path(scratch, "table.csv"))
            for name, (arguments, call) in jobs(table, Path(scratch)).items():
                command = *LOWLIFT, name, *arguments
                if name not in rows:
                    cache = f"NUMBA_CACHE_DIR={tempfile.mkdtemp(dir=scratch)}"
                    rows[name] = [name, run_command("env", cache, *command).seconds]
                rows[name] += [run_command(*command, repeats=3).seconds, median_time(call, 3)]
    ways = [f"{height:,} rows: {way} s" for height in HEIGHTS for way in ("command", "warm")]
    print(markdown(["Command", "First run s", *ways], rows.values()))
