import csv

from people import first, spoiled


def test_the_commands_on_the_example(command, adult, tmp_path):
    findings, cleaned, log = (tmp_path / name for name in ("findings.csv", "out.csv", "log.csv"))
    printed = command("scan", adult, "-o", findings).out
    assert "relationship=Husband with sex=Female: 1 row, where about 6,500 were expected" in printed
    assert "tau" not in printed.replace(str(tmp_path), "")
    assert (
        command(
            "clean",
            adult,
            "-o",
            cleaned,
            "--changes",
            log,
            "--fix",
            "all",
            "--bins",
            "hours_per_week=0",
        ).status
        == 0
    )
    changes = list(csv.DictReader(log.read_text(encoding="utf-8-sig").splitlines()))
    assert ("7111", "Male") in [(one["row"], one["suggestion"]) for one in changes]
    lines = zip(adult.read_text().splitlines(), cleaned.read_text().splitlines(), strict=True)
    assert sum(old != new for old, new in lines) == len(changes)


def test_the_terminal_sums_up_respellings_and_puts_the_likeliest_first(command, clean, tmp_path):
    spaces = {row: f"{clean[row, 'city']} " for row in range(100, 140)}
    dirty = spoiled(
        clean,
        city=spaces,
        work={first(clean, work="Private")[0]: "private"},
        amount={3: "9999", 4: "-81234.50"},
    )
    dirty.write_csv(path := tmp_path / "people.csv")
    lines = command("scan", path).out.splitlines()
    start = lines.index("Safe to fix, since only the writing changes")
    assert [line.split()[:3] for line in lines[start + 1 : start + 4]] == [
        ["city", "40", "cells"],
        ["work", "1", "cell"],
        [],
    ]
    assert lines[start + 5].startswith("1. amount has values far below")
