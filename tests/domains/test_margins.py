import pytest

import lowlift

LINES = {
    "always a space": '{n}, {city}, "Lee, {city}", big',
    "no space before needed quotes": "{n}, {city},{name}, big",
    "no space before a quoted column": '{n},"{city}","Lee", big',
}


@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_a_space_after_each_separator_is_no_fault(tmp_path, line):
    rows = [
        line.format(n=n, city=["Oslo", "Rome"][n % 2], name=[" Lee", '"Lee, Ann"', " Bo"][n % 3])
        for n in range(90)
    ]
    text = "\n".join(["id, city, name, size", *rows])
    (tmp_path / "in.csv").write_text(text + " \n")
    lowlift.clean(tmp_path / "in.csv").write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == text + "\n"


def test_one_padded_column_is_trimmed(tmp_path):
    (tmp_path / "in.csv").write_text(
        "id,city,size\n" + "".join(f"{n}, Oslo,big\n" for n in range(40))
    )
    assert set(lowlift.clean(tmp_path / "in.csv").table["city"]) == {"Oslo"}


def test_a_name_with_and_without_the_margin_is_no_cluster(tmp_path):
    names = [f" {a}{b}n {c}s" for a in "BDKLM" for b in "aeiou" for c in ("Farm", "Mill")]
    names += ["Charity: No Kid Hungry"] * 3 + [" Charity: No Kid Hungry"] * 2
    (path := tmp_path / "in.csv").write_text(
        "id,cause\n" + "".join(f"{n},{one}\n" for n, one in enumerate(names))
    )
    assert lowlift.scan(path).findings.filter(kind="name", value=names[-1]).is_empty()
