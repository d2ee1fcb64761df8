import pytest


@pytest.mark.parametrize(
    ("examples", "notes"),
    [
        ("2,30", ["the examples taught nothing about age"]),
        ("3,25", ["the examples taught nothing: they correct no cell"]),
        ("2,30\n5,30", []),
    ],
)
def test_a_note_says_when_examples_taught_nothing(command, tmp_path, examples, notes):
    table, corrected = tmp_path / "ages.csv", tmp_path / "examples.csv"
    ages = ["thirty", "25", "40"] * 30
    table.write_text("id,age\n" + "".join(f"R{at:02},{age}\n" for at, age in enumerate(ages)))
    corrected.write_text(f"row,age\n{examples}\n")
    done = command("clean", table, "--examples", corrected, "-o", tmp_path / "cleaned.csv")
    said = [line for line in done.notices if "taught nothing" in line]
    assert len(said) == len(notes)
    assert all(note in line for note, line in zip(notes, said, strict=True))
