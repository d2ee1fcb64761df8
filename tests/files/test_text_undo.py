import json
import struct
from compression import zstd

import pytest
from files.helpers import cells

import lowlift
from lowlift.errors import LowliftError
from lowlift.files import open_source


def applied_and_undone(path, column, value, suggestion, row):
    """The file's text with one change, after checking that its log undoes the change."""
    changed, log, undone = (path.with_name(name) for name in ("changed", "log.csv", "undone"))
    finding = {"row": row, "column": column, "value": value, "suggestion": suggestion}
    lowlift.apply(path, [finding | {"accept": True}]).write(changed, changes=log)
    lowlift.apply(changed, log, undo=True).write(undone)
    assert undone.read_bytes() == path.read_bytes()
    return changed.read_text("utf-8")


@pytest.mark.parametrize(
    ("old", "new", "written"),
    [
        ("2.0", "3", "3"),
        ("1e3", "3", "3"),
        ("NaN", "3", "3"),
        ("-Infinity", "3", "3"),
        (r'"a\/b "', "a/b", r'"a\/b"'),
        (r'"a\/b"', "x", '"x"'),
        (r'"\u00C9"', "E", '"E"'),
    ],
)
def test_undo_restores_the_spelling_of_a_json_value(saved, old, new, written):
    path = saved(f'{{"id": 1, "v": {old}}}\n{{"id": 2, "v": {written}}}\n', "in.jsonl")
    changed = applied_and_undone(path, "v", cells(open_source(path))[0][1], new, row=1)
    assert changed.startswith(f'{{"id": 1, "v": {written}}}\n')


@pytest.mark.parametrize("name", ["changed.csv", "changed.xlsx", "changed.parquet"])
def test_a_logged_spelling_does_not_hinder_undo_in_another_format(saved, tmp_path, name):
    path = saved('{"id": 1, "v": 2.0}\n{"id": 2, "v": 5}\n', "in.jsonl")
    finding = {"row": 1, "column": "v", "value": "2", "suggestion": "3", "accept": True}
    lowlift.apply(path, [finding]).write(tmp_path / name, changes=tmp_path / "log.csv")
    lowlift.apply(tmp_path / name, tmp_path / "log.csv", undo=True).write(tmp_path / f"un{name}")
    assert cells(open_source(tmp_path / f"un{name}")) == [["1", "2"], ["2", "5"]]


def test_an_infinite_json_number_is_no_blank(saved):
    path = saved('{"v": Infinity}\n{"v": NaN}\n', "in.jsonl")
    assert cells(open_source(path)) == [["Infinity"], [""]]


def test_undo_of_a_huge_cell(saved):
    huge = "é" * 5_000_000
    path = saved(f"id,v\n1,{huge} \n2,x\n")
    assert applied_and_undone(path, "v", huge + " ", huge, row=2) == f"id,v\n1,{huge}\n2,x\n"


@pytest.mark.parametrize(("keys", "message"), [(100_000, "100,000 columns"), (9000, "share few")])
def test_json_lines_with_a_key_for_each_line_are_refused(saved, keys, message):
    lines = (json.dumps({f"k{n}": 1, f"k{n + 1}": 1}) for n in range(0, keys, 2))
    with pytest.raises(LowliftError, match=message):
        open_source(saved("\n".join(lines), "in.jsonl"))


def test_zstd_with_skippable_frames(saved):
    frames = map(zstd.compress, [b"a,b\n1,", b"2\n"])
    content = b"".join(struct.pack("<III", 0x184D2A50, 4, len(one)) + one for one in frames)
    assert cells(open_source(saved(content, "in.csv.zst"))) == [["1", "2"]]
