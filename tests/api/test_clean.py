import pandas as pd
import polars as pl
import pytest
from people import first, spoiled

import lowlift


@pytest.fixture(scope="module")
def messy(clean):
    """One error of each effect."""
    other = next(city for city in clean["city"] if city != clean[3, "city"])
    return spoiled(clean, work={1: f"{clean[1, 'work']} "}, city={2: "", 3: other})


@pytest.mark.parametrize(
    ("fix", "rows"),
    [(None, [1]), ("fill", [1, 2]), ("replace", [1, 3]), ("all", [1, 2, 3]), (["fill"], [1, 2])],
)
def test_only_the_effects_that_were_asked_for_are_applied(messy, fix, rows):
    done = lowlift.clean(messy, fix=fix)
    assert sorted(done.changes["row"]) == rows
    effects = dict(done.scan.findings.select("row", "effect").rows())
    assert effects == {1: "respell", 2: "fill", 3: "replace"}


def test_the_closing_line_says_what_waits(command, messy, tmp_path):
    messy.write_csv(path := tmp_path / "a.csv")
    *_, left, waiting = command("clean", path, "-o", tmp_path / "b.csv").out.splitlines()
    assert left.startswith("Left for review: 2 findings; see the page that --report")
    assert waiting == "--fix all would also fill 1 value and replace 1 value."
    done = command("clean", path, "-o", tmp_path / "b.csv", "--fix", "fill", "--fix", "replace")
    assert done.out.splitlines()[-1] == f"Changed 3 cells and wrote {tmp_path / 'b.csv'}."


def test_an_unknown_effect_is_refused(messy):
    with pytest.raises(lowlift.LowliftError, match="fix must be among"):
        lowlift.clean(messy, fix="everything")


def test_a_value_with_several_faults_is_one_finding(clean):
    row = first(clean, work="Self-employed")[0]
    findings = lowlift.scan(spoiled(clean, work={row: r" self-employed\xc2\xa0"})).findings
    assert findings["suggestion", "effect", "accept"].rows() == [("Self-employed", "respell", True)]


@pytest.mark.parametrize("kind", ["spelling", "format", "sentinel", "text", "duplicate", "group"])
def test_evidence_limits_every_kind(messy, kind):
    table = spoiled(messy, amount={5: "9999", 6: "none", 7: "12,50"})
    assert set(lowlift.scan(pl.concat([table, table[9]]), evidence=kind).findings["kind"]) == {kind}


def test_the_rodents_example_is_cleaned_safely():
    done = lowlift.clean(lowlift.example("rodents"))
    names = set(done.changes["suggestion"])
    assert (len(done.changes), names) == (4, {"Amphispiza bilineata", "Ammospermophilus harrisii"})


def test_new_texts_go_only_into_types_that_can_take_them():
    cells = ["red "] * 5 + ["blue"] * 5
    frame = pd.DataFrame({"a": pd.Categorical(cells), "b": pd.Categorical(cells, ordered=True)})
    assert lowlift.clean(frame).table.iloc[0].tolist() == ["red", "red "]
    typed = pl.DataFrame({"a": cells, "b": [[f"{one} x"] for one in cells]})
    done = lowlift.clean(typed.cast({"a": pl.Enum(["red ", "blue"])}))
    assert done.changes.is_empty()
    assert "cannot hold the new text" in done.review["reason"][0]


@pytest.mark.parametrize(
    ("content", "encoding", "changed"),
    [
        ("a,b\nx,New\u00a0York\ny,Bern\n", "cp1252", 1),  # Cleaning leaves only ASCII.
        ("a,b\né,\\u0141ask\ny,Bern\n", "cp1252", 0),  # This encoding has no such letter.
        ('a,b\nx,5" nail \ny,"a, b "\n', "utf-8", 2),
    ],
)
def test_undo_restores_every_byte(tmp_path, content, encoding, changed):
    source, cleaned, log, undone = (tmp_path / f"{name}.csv" for name in "abcd")
    source.write_bytes(content.encode(encoding))
    (done := lowlift.clean(source)).write(cleaned, changes=log)
    lowlift.apply(cleaned, log, undo=True).write(undone)
    assert (len(done.changes), undone.read_bytes()) == (changed, source.read_bytes())
