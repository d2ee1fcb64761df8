import errno
import io
import os
import stat
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from lowlift.errors import LowliftError
from lowlift.files import atomic_output, check_outputs, export, outputs


@pytest.fixture(params=["unnamed", "hidden"])
def old(request, saved, monkeypatch):
    if request.param == "hidden":
        monkeypatch.setattr(outputs, "_open_unnamed", lambda folder: None)
    return saved("old", "out.csv")


def test_an_input_is_refused_by_any_name(saved, tmp_path):
    path = saved("x")
    (tmp_path / "soft").symlink_to(path)
    (tmp_path / "hard").hardlink_to(path)
    for name in ["in.csv", "soft", "hard", f"../{tmp_path.name}/in.csv"]:
        with pytest.raises(LowliftError, match="is an input"):
            check_outputs([None, pl.DataFrame(), str(path)], [None, tmp_path / name])


def test_other_bad_outputs(tmp_path):
    check_outputs(["-"], ["-", os.devnull, os.devnull, tmp_path / "new"])
    for paths, message in [
        ([tmp_path / "a", f"{tmp_path}/./a"], "two outputs"),
        (["-", "-"], "two outputs"),
        ([tmp_path / "no" / "a"], "no folder"),
        ([tmp_path], "is a folder"),
    ]:
        with pytest.raises(LowliftError, match=message):
            check_outputs([], paths)


def test_replacing_keeps_permissions_and_links(old, tmp_path):
    old.chmod(0o640)
    (link := tmp_path / "link").symlink_to(old)
    with atomic_output(link) as temporary:
        pl.DataFrame({"new": [1]}).write_csv(temporary)
        assert old.read_text() == "old"
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == ("new\n1\n", 0o640)
    assert link.is_symlink()
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), LowliftError)],
)
def test_a_failure_leaves_only_the_older_file(old, failure, raised):
    with pytest.raises(raised), atomic_output(old) as temporary:
        temporary.write_text("half")
        raise failure
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has unnamed files")
def test_a_kill_leaves_only_the_older_file(saved):
    old = saved("old")
    script = """
import os, sys
from lowlift.files import atomic_output
with atomic_output(sys.argv[1]) as temporary:
    temporary.write_text("half")
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script, old]).returncode == -9
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's devices")
def test_devices_are_written_not_replaced(capfd):
    for device in ["/dev/null", "/dev/stdout"]:
        with atomic_output(device) as temporary:
            temporary.write_text("text")
    assert Path("/dev/null").is_char_device()
    assert capfd.readouterr().out == "text"


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of files")
def test_a_full_disk_is_explained_in_every_form(tmp_path):
    script = """
import resource, numpy as np, polars as pl
from lowlift.errors import LowliftError
from lowlift.files import open_source
from lowlift.table import Edits
source = open_source(pl.DataFrame({"a": np.random.default_rng(0).random(2000)}))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for name in ["a.csv", "a.csv.gz", "a.parquet", "a.xlsx"]:
    try:
        source.write(Edits(np.arange(0), np.arange(0), []), name)
    except LowliftError as error:
        print(error)
"""
    done = subprocess.run([sys.executable, "-Bc", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.count(b"File too large\n") == 4
    assert not list(tmp_path.iterdir())


def test_a_stream_that_fails_under_the_csv_writer_gives_its_own_error():
    class Full(io.BytesIO):
        def write(self, content):
            raise OSError(errno.ENOSPC, "full")

    with pytest.raises(OSError, match="full") as caught:
        export.write_csv(pl.DataFrame({"a": ["x"]}), Full())
    assert caught.value.errno == errno.ENOSPC
