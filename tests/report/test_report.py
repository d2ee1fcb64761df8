import base64
import gzip
import hashlib
import re
import shutil
import stat
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from people import spoiled
from playwright.sync_api import expect, sync_playwright

import lowlift
from lowlift.findings import read_decisions

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def open_page(browser, tmp_path):
    """Scans a table and opens its page, which may raise nothing and ask for nothing."""
    page, path, events = browser.new_page(), tmp_path / "page.html", []
    page.set_default_timeout(20_000)
    for event in ("pageerror", "dialog"):
        page.on(event, lambda happening: events.append(happening))
    page.on(
        "request",
        lambda request: request.url.startswith(("file:", "blob:")) or events.append(request),
    )

    def open_page(table, whole_rows=True, **options):
        page.found = lowlift.review(table, path, browser=False, **options).scan
        if not whole_rows:
            page.found.report(path)
        page.goto(path.as_uri())
        page.locator("#download:enabled").wait_for()
        return page

    yield open_page
    page.close()
    assert not events


@pytest.fixture
def download(tmp_path):
    def download(page):
        with page.expect_download() as started:
            click(page, "Download decisions")
        started.value.save_as(path := tmp_path / "decisions.csv")
        return path

    return download


def click(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def finding(page, row):
    return page.get_by_role("group", name=f"Row {row}", exact=True).first


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


PADDED = pl.DataFrame({"kind": ["Private", "Public"] * 100 + ["Private "] * 4, "note": "x"})
COUNTRIES = {"United States": 50, "USA": 20, "US": 9, "America": 4, "Germany": 30, "Austria": 9}


def test_an_untouched_page_downloads_the_findings(open_page, download, dirty_file):
    page = open_page(dirty_file)
    assert read_decisions(download(page)).findings.equals(page.found.findings)


def test_from_clicks_to_apply(open_page, download, command, dirty, dirty_file, tmp_path):
    page = open_page(dirty_file, min_confidence=1)
    about = page.found.findings.filter(row=12).row(0, named=True)
    click(page.locator(f"[data-pattern='{about['pattern']}']"), "Accept all")
    for view in page.get_by_role("group", name="Row 2002").all():
        click(view, "Reject")
    click(finding(page, 32), "Edit")
    page.get_by_label("New city in row 32").fill(typed := '=1+1 "</script>", é')
    click(page, "Save")
    expect(finding(page, 32)).to_have_attribute("data-state", "accepted")
    decisions = download(page)
    assert ",\"'=1+1 " in decisions.read_text("utf-8")
    assert command("apply", dirty_file, decisions, "-o", tmp_path / "out.csv").status == 0
    expected = dirty.clone()
    expected[10, about["column"]], expected[30, "city"] = about["suggestion"], typed
    assert (tmp_path / "out.csv").read_bytes() == expected.write_csv().encode()


def test_a_rejection_outlasts_its_pattern_and_all_can_be_undone(open_page, download):
    page = open_page(PADDED, min_confidence=1, evidence="spelling")
    press(page, "j", "j", "r", "k", "a")
    expect(page.get_by_role("status")).to_contain_text("Kept your own decision on 1 finding")
    assert read_decisions(download(page)).said.to_list() == ["no", "yes", "yes", "yes"]
    click(page, "Reopen")
    expect(page.locator("#tally")).to_have_text("4 open, 0 accepted, 0 rejected")
    press(page, "u", "u")
    expect(page.locator("#tally")).to_have_text("3 open, 0 accepted, 1 rejected")


def test_work_survives_a_reload_and_can_be_loaded(open_page, download, tmp_path):
    page = open_page(PADDED)
    press(page, "j", "j", "r", "j", "o", "j", "e", *"007", "Enter")
    saved = download(page).read_bytes()
    page.reload()
    expect(page.locator("#tally")).to_have_text("1 open, 2 accepted, 1 rejected")
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.locator("#tally")).to_have_text("0 open, 4 accepted, 0 rejected")
    page.locator("#file").set_input_files(tmp_path / "decisions.csv")
    expect(page.get_by_role("status")).to_have_text("Loaded 3 decisions.")
    assert download(page).read_bytes() == saved


def test_an_edit_can_be_cancelled_and_keeps_line_breaks(open_page, download):
    page = open_page(pl.DataFrame({"note": ["one\r\ntwo"] * 50 + ["one\r\ntwo "], "other": "x"}))
    press(page, "j", "j", "e", "j", "Escape")
    assert read_decisions(download(page)).findings.equals(page.found.findings)
    finding(page, 50).focus()
    press(page, "e", "ArrowRight", "s", "Enter")
    assert read_decisions(download(page)).findings["suggestion"][0] == "one\r\ntwos"


def test_a_protected_column_is_locked(open_page, download):
    page = open_page(PADDED, protect=["kind"])
    expect(page.locator("header .lock")).to_be_visible()
    press(page, "j", "a", "j", "a", "e")
    assert not read_decisions(download(page)).findings["accept"].any()


def test_a_cluster_takes_another_name_and_drops_a_member(open_page, download):
    table = pl.DataFrame({"land": list(Counter(COUNTRIES).elements()), "other": "x"})
    page = open_page(table)
    page.get_by_role("checkbox", name="America").uncheck()
    click(page, "Use the name USA")
    click(page, "Merge")
    merged = lowlift.apply(table, download(page)).table["land"]
    assert Counter(merged) == {"USA": 79, "America": 4, "Germany": 30, "Austria": 9}
    assert lowlift.clean(table, decisions=download(page)).table["land"].equals(merged)


def test_linked_cells_are_one_decision(open_page, download, clean):
    table = spoiled(clean, work={7: clean[7, "country"]}, country={7: clean[7, "work"]})
    page = open_page(table)
    click(finding(page, 7), "Accept")
    assert lowlift.apply(table, download(page)).table.equals(clean)


def test_a_finding_shows_its_reason_its_rows_and_what_differs(open_page, clean):
    table = spoiled(
        clean, city={7: clean[8, "city"]}, work={9: "Pri\u200bvate"}, amount={5: "86000.50"}
    )
    page = open_page(pl.concat([table, table[20]]))
    expect(finding(page, 7)).to_contain_text(f"have city={clean[7, 'city']}")
    assert finding(page, 7).locator("tr", has_text=clean[7, "zip"]).count() == 4
    expect(finding(page, 9).locator("del")).to_have_text("U+200B")
    expect(finding(page, 5).locator(".histogram .odd")).to_be_visible()
    assert finding(page, 3000).locator("tr", has_text=clean[20, "joined"]).count() == 2


def test_every_one_of_many_findings_can_be_reached(open_page, download):
    kinds = np.random.default_rng(0).choice(
        ["Private", "Public", "private "], 60_000, p=[0.6, 0.35, 0.05]
    )
    table = pl.DataFrame({"kind": kinds, "other": ["x"] * 59_999 + ["x "]})
    page = open_page(table)
    last = page.found.findings.filter(column="kind")["row"].max()
    page.get_by_label("Search").fill(f"row {last}")
    click(finding(page, last), "Reject")
    page.get_by_label("Search").fill("")
    page.locator("[name=column]").select_option("other")
    expect(page.locator(".finding")).to_have_count(1)
    page.locator("[name=column]").select_option("kind")
    page.locator("[name=state]").select_option("accepted")
    page.locator(".more").first.click()
    expect(page.locator(".finding")).to_have_count(125)
    click(page, "Reject all")
    assert read_decisions(download(page)).is_rejected.sum() == len(page.found.findings) - 1


def test_open_findings_come_first(open_page):
    page = open_page(PADDED)
    page.locator(".more").click()
    click(finding(page, 203), "Accept")
    page.reload()
    expect(page.locator(".finding").first).to_contain_text("Row 203")


@pytest.mark.parametrize("width", [360, 1280])
def test_text_stays_text_and_all_fits_the_screen(open_page, dirty, width):
    long = "a very long remark, " * 20
    page = open_page(dirty.with_columns(dirty["remark"].scatter(3, long)), min_confidence=0)
    expect(page.locator(".cross").first).to_be_visible()
    for text in ("</script><img src=x onerror=alert(1)>", "job \"</script>\" 'title'", "=1+1"):
        expect(page.locator("main")).to_contain_text(text)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    page.set_viewport_size({"width": width, "height": 700})
    edges = page.locator("button:visible, .change .text").evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().right)"
    )
    assert max(*edges, page.evaluate("document.documentElement.scrollWidth")) <= width


def test_a_table_with_no_findings(open_page, download):
    page = open_page(pl.DataFrame({"a": ["x"], "b": ["y"]}))
    expect(page.locator("main")).to_contain_text("Nothing looks wrong")
    assert read_decisions(download(page)).findings.is_empty()


def test_the_picture_counts_rows(open_page, adult):
    page = open_page(adult, whole_rows=False)
    odd = page.locator("article", has_text="Husband with sex=Female").locator(".odd")
    assert odd.inner_text().split() == ["1", "6,500"]


def test_an_old_browser_gets_a_message(browser, tmp_path):
    path = lowlift.review(PADDED, tmp_path / "page.html", browser=False).path
    with browser.new_page() as page:
        page.add_init_script("delete window.DecompressionStream")
        page.goto(path.as_uri())
        expect(page.get_by_text("open this page in a browser from")).to_be_visible()


def test_touch(browser, download, tmp_path):
    path = lowlift.review(PADDED, tmp_path / "page.html", browser=False).path
    with browser.new_page(has_touch=True, viewport={"width": 390, "height": 800}) as page:
        page.goto(path.as_uri())
        reject = finding(page, 200).get_by_role("button", name="Reject")
        reject.tap()
        assert reject.bounding_box()["height"] >= 44
        assert read_decisions(download(page)).is_rejected.sum() == 1


def whole_text(path):
    page = path.read_text("utf-8")
    packed = re.search(r'id="content"[^>]*>([^<]*)', page)[1]
    return page + gzip.decompress(base64.b64decode(packed)).decode()


def test_review_shows_whole_rows_to_its_user_alone(command, dirty_file, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda address: opened.append(address) or True)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("DISPLAY", ":0")
    path = Path(command("review", dirty_file).out.splitlines()[-1])
    assert opened == [path.as_uri()]
    assert [stat.S_IMODE(one.stat().st_mode) for one in (path, path.parent)] == [0o600, 0o700]
    assert "secret" in whole_text(path)


def test_it_records_its_origin_and_shows_only_what_is_involved(command, dirty_file, tmp_path):
    report = tmp_path / "report.html"
    command("scan", dirty_file, "--report", report, "--tau", "0.03")
    page = whole_text(report)
    for text in (hashlib.sha256(dirty_file.read_bytes()).hexdigest(), "τ 0.03", "P0-00010"):
        assert text in page
    assert "secret" not in page
    assert str(tmp_path) not in page
    command("clean", dirty_file, "-o", tmp_path / "out.csv", "--report", report, "--show", "remark")
    assert "secret" in whole_text(report)


def test_results_display_in_a_notebook(dirty):
    found = lowlift.scan(dirty, min_confidence=0, fix="all")
    for result in (found, lowlift.apply(dirty, found.findings), lowlift.check(dirty, found.rules)):
        html = result._repr_html_()
        assert ("<table" in html, "&lt;/script&gt;" in html, "</script>" in html) == (
            True,
            True,
            False,
        )


def test_a_plain_scan_loads_no_template_or_workbook_library(dirty_file):
    script = "import sys, lowlift.cli; lowlift.cli.run(sys.argv[1:]); print(*sys.modules)"
    arguments = [sys.executable, "-c", script, "scan", dirty_file, "-o", "-"]
    loaded = set(subprocess.run(arguments, capture_output=True, text=True).stdout.split())
    assert "lowlift.findings" in loaded
    assert not loaded & {"jinja2", "xlsxwriter", "openpyxl", "fastexcel"}


def test_proposed_steps_are_accepted_and_rejected_on_the_page(open_page, download):
    table = pl.DataFrame({"index": range(30), "<b>ram": ["8GB", "4GB", "16GB"] * 10})
    page = open_page(table)
    unit, counter = page.get_by_role("group", name="Proposed step").all()
    expect(unit).to_contain_text("write <b>ram as plain numbers")
    click(unit, "Reject")
    click(counter, "Accept")
    saved = download(page)
    assert lowlift.apply(table, saved).table.columns == ["<b>ram"]
    assert not lowlift.scan(table, decisions=saved).proposed
    press(page, "u", "u")
    page.locator("#file").set_input_files(saved)
    expect(counter).to_have_attribute("data-state", "accepted")
