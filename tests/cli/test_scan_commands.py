import csv


def test_the_commands_on_the_example(command, adult, tmp_path):
    findings, cleaned, log = (tmp_path / name for name in ("findings.csv", "out.csv", "log.csv"))
    printed = command("scan", adult, "-o", findings).out
    assert "relationship=Husband with sex=Female: 1 row, where about 6,500 were expected" in printed
    assert "at tau" in printed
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
