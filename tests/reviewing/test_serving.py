"""Who gets in, and what is on disk."""

import os
import shlex
import signal
import socket
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from reviews import Asker, Refused, orders

import lowlift


def fetch(url, path=None, body=None, **headers):
    parts = urlsplit(url)
    with closing(HTTPConnection(parts.netloc)) as connection:
        connection.request("POST" if body else "GET", path or parts.path, body, headers)
        response = connection.getresponse()
        response.read()
        return response


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_only_its_own_page_on_this_machine_gets_in(ask):
    url, parts = ask.url, urlsplit(ask.url)
    listeners = [x for x in psutil.Process().net_connections() if x.status == psutil.CONN_LISTEN]
    assert {one.laddr.ip for one in listeners if one.laddr.port == parts.port} == {"127.0.0.1"}
    assert "default-src 'none'" in fetch(url).headers["Content-Security-Policy"]
    undo = parts.path + "ask", '{"ask": "Undo"}'
    for refused in (
        fetch(url, "/"),
        fetch(url, parts.path[:-2] + "/"),
        fetch(url, "/%C3%A9/"),
        fetch(url, "/ask", undo[1]),
        fetch(url, Host="example.test"),
        fetch(url, Host=f"localhost.example.test:{parts.port}"),
        fetch(url, *undo, Origin="http://example.test"),
        fetch(url, *undo, Origin="http://127.0.0.1:1"),
        fetch(url, *undo, Origin="null"),
    ):
        assert refused.status == 403
    # A tunnel has a name and a port of its own.
    assert fetch(url, *undo, Host="localhost:9000", Origin="http://localhost:9000").status == 200
    assert fetch(url, parts.path + "assets/../../templates.py").status == 404
    for wrong in ("{", '{"ask": "Nothing"}', '{"ask": "Rows", "start": -1}'):
        assert fetch(url, undo[0], wrong).status == 400


def test_work_is_private_and_survives_a_kill(orders_file, tmp_path, refused, start):
    command = [sys.executable, "-m", "lowlift", "review", orders_file, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first:
        try:
            heading, url = (first.stdout.readline().strip() for _ in range(2))
            ask = Asker(url)
            assert f"To check: {ask('Status')['tally'][1]} findings" in heading
            ask.merge("city", "Boston", "Beantown")
            assert "open in another review" in refused("review", orders_file, "--no-browser")
        finally:
            first.kill()
    folder = Path(os.environ["XDG_STATE_HOME"], "lowlift", "reviews")
    assert {mode(folder), *map(mode, folder.iterdir())} == {0o700, 0o600}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as second:
        try:
            earlier, _, url, _ = (second.stdout.readline().strip() for _ in range(4))
            assert earlier == "Going on from your 1 earlier decision."
            assert "Beantown" not in Asker(url).counts("city")
        finally:
            second.send_signal(signal.SIGINT)
        assert second.stdout.read().startswith("Stopped. To go on")
    assert second.returncode == 0


def test_another_table_starts_afresh_and_a_cell_may_be_run_again(tmp_path):
    table = orders().head(30)
    first = lowlift.review(table, browser=False)
    Asker(first.url)("SetCell", row=0, column="age", text="1")
    with (
        lowlift.review(table, browser=False) as again,
        lowlift.review(table[1:], browser=False) as other,
    ):
        assert (again.table["age"][0], Asker(other.url)("Status")["decisions"]) == ("1", 0)
        assert again.url in again._repr_html_() and first._repr_html_() is None
        assert again.url not in repr(again)
        again.save(tmp_path / "frame.csv")
    assert lowlift.apply(table, tmp_path / "frame.recipe.toml").table.equals(again.table)


def test_work_that_does_not_fit_is_refused_and_kept(start, orders_file, tmp_path):
    start(work=(work := tmp_path / "kept.json")).merge("city", "Boston", "Beantown")
    kept = work.read_bytes()
    with pytest.raises(lowlift.LowliftError, match=r"earlier work .* does not fit"):
        start(work=work, protect=["city"])
    assert work.read_bytes() == kept
    (other := tmp_path / "other.json").write_text('{"steps": []}')
    with pytest.raises(lowlift.LowliftError, match="holds no review's work"):
        start(work=other)
    with pytest.raises(lowlift.LowliftError, match="is an input"):
        start(work=orders_file)


def test_a_decision_that_cannot_be_kept_is_not_made(start, tmp_path):
    (folder := tmp_path / "gone").mkdir()
    ask = start(work=folder / "work.json")
    folder.rename(tmp_path / "moved")
    with pytest.raises(Refused, match="cannot write"):
        ask.merge("city", "Boston", "Beantown")
    assert "Beantown" in ask.counts("city")


def test_save_replaces_only_its_own_files_and_never_the_input(ask, orders_file, tmp_path):
    before = orders_file.read_bytes()
    with pytest.raises(Refused, match="is an input"):
        ask("Save", table=str(orders_file), overwrite=True)
    assert "files" in ask("Save", table="out.csv") and ask("Status")["isSaved"]
    ask.merge("city", "Boston", "Beantown")
    assert not ask("Status")["isSaved"]
    assert "files" in ask("Save", table="out.csv")
    (recipe := tmp_path / "out.recipe.toml").write_text("# mine")
    assert ask("Save", table="out.csv") == {"wouldReplace": "out.recipe.toml exists already"}
    assert recipe.read_text() == "# mine"
    assert "files" in ask("Save", table="out.csv", overwrite=True)
    assert orders_file.read_bytes() == before


def test_the_command_for_the_next_file_works(start, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    orders().write_csv(path := tmp_path / "my orders.txt", separator="|")
    path.chmod(0o600)
    ask = start(path, delimiter="|", protect=["id"])
    ask.merge("city", "Boston", "Beantown")
    ask("SetCell", row=24, column="weight", text="2.40kg")
    saved = ask("Save", table=ask("SaveTarget"))
    assert saved["files"]["table"] == str(tmp_path / "my orders-cleaned.txt")
    assert set(map(mode, saved["files"].values())) == {0o600}
    orders().reverse().write_csv("next.txt", separator="|")
    done = command(*shlex.split(saved["commands"]["apply"])[1:])
    assert done.out.splitlines()[-1].startswith(saved["effect"].capitalize())
    assert saved["commands"]["review"].endswith("--protect=id '--delimiter=|'")
    lines = [
        Path(one).read_text().splitlines() for one in (saved["files"]["table"], "next-cleaned.txt")
    ]
    assert lines[0][1:] == lines[1][:0:-1]


def test_a_database_gets_a_script(start, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop.db")) as database:
        database.executescript(
            "CREATE TABLE t (id INTEGER PRIMARY KEY, city TEXT);"
            "INSERT INTO t VALUES (1, 'Oslo'), (2, 'Olso');"
        )
        with lowlift.review(f"sqlite:///{path}", table="t", browser=False) as live:
            ask = Asker(live.url)
            ask.merge("city", "Oslo", "Olso")
            saved = ask("Save", table=ask("SaveTarget"))
        assert saved["commands"]["apply"].endswith("-o next-cleaned.sql --table=t")
        database.executescript((tmp_path / "shop-cleaned.sql").read_text())
        assert database.execute("SELECT DISTINCT city FROM t").fetchall() == [("Oslo",)]


def test_a_browser_gets_a_private_file_and_a_script_waits(monkeypatch, tmp_path):
    opened = []

    def use_and_stop(address):
        opened.append(page := Path.from_uri(address))
        url = page.read_text().partition('href="')[2].partition('"')[0]
        return fetch(url, urlsplit(url).path + "stop", "{}").status == 204

    monkeypatch.setattr("webbrowser.open", use_and_stop)
    monkeypatch.setenv("DISPLAY", ":0")
    result = lowlift.review(orders().head(20))
    assert result.is_opened and not result._server.is_running
    assert [mode(opened[0]), mode(opened[0].parent)] == [0o600, 0o700]


def test_a_port_that_is_taken_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(lowlift.LowliftError, match=f"cannot listen on port {port}"):
            lowlift.review(orders().head(20), browser=False, port=port)
    with lowlift.review(orders().head(20), browser=False, port=port) as live:
        assert urlsplit(live.url).port == port
