import hashlib
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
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
def open_report(browser, tmp_path):
    """Opens a result's report. The page may raise nothing and ask for nothing."""
    page, path, events = browser.new_page(), tmp_path / "report.html", []
    page.set_default_timeout(15_000)
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda happening: events.append(happening))
    page.on("request", lambda request: request.url == path.as_uri() or events.append(request))

    def open_page(result):
        result.report(path)
        page.goto(path.as_uri())
        page.locator("#download:enabled").wait_for()
        return page

    yield open_page
    page.close()
    assert not events


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download decisions").click()
    return started.value.path()


def test_an_untouched_page_downloads_the_findings(open_report, dirty_file):
    found = lowlift.scan(dirty_file)
    assert read_decisions(download(open_report(found))).findings.equals(found.findings)


def test_from_clicks_to_apply(open_report, command, dirty, dirty_file, tmp_path):
    found = lowlift.scan(dirty_file, min_confidence=1)
    page, finding = open_report(found), found.findings.filter(row=12).row(0, named=True)
    pattern = page.locator(f"[data-pattern='{finding['pattern']}']")
    pattern.get_by_role("button", name="Accept all").click()
    for button in pattern.get_by_role("group", name="Row 2002").get_by_text("Reject").all():
        button.click()
    page.get_by_label("New city in row 32").fill(typed := '=1+1 "</script>", é')
    expect(page.get_by_role("status")).to_contain_text("2 accepted")
    decisions = download(page)
    assert ",\"'=1+1 " in decisions.read_text("utf-8")
    assert command("apply", dirty_file, decisions, "-o", tmp_path / "out.csv").status == 0
    expected = dirty.clone()
    expected[10, finding["column"]], expected[30, "city"] = finding["suggestion"], typed
    assert (tmp_path / "out.csv").read_bytes() == expected.write_csv().encode()


def test_by_keyboard(open_report, dirty):
    page = open_report(lowlift.scan(dirty, evidence=["combination"], min_confidence=1))
    for key in ["j", "r", "j", "j", "a", "k", "e", *"(blank)", "Enter", "j", "r"]:
        page.keyboard.press(key)
    findings, is_rejected, *_ = read_decisions(download(page))
    assert findings["suggestion", "accept"].row(0) == ("", True)
    assert is_rejected.to_list() == [False, *(findings["pattern"][1:] == 1)]


def test_text_stays_text_and_fits_a_phone(open_report, dirty):
    page = open_report(lowlift.clean(dirty, min_confidence=0))
    expect(page.locator(".cross").first).to_be_visible()
    for text in ("</script><img src=x onerror=alert(1)>", "job \"</script>\" 'title'", "=1+1"):
        expect(page.locator("main")).to_contain_text(text)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_pattern_is_decided_beyond_the_rows_shown(open_report):
    kinds = np.random.default_rng(0).choice(
        ["Private", "Public", "private "], 60_000, p=[0.6, 0.35, 0.05]
    )
    found = lowlift.scan(pl.DataFrame({"kind": kinds, "other": "x"}))
    page = open_report(found)
    shown = page.locator("[data-finding]").count()
    expect(page.locator("article")).to_contain_text(
        f"page: {len(found.findings) - shown:,} findings"
    )
    page.get_by_role("button", name="Reject all").click()
    assert read_decisions(download(page)).is_rejected.sum() == len(found.findings) > shown


def test_a_table_with_no_findings(open_report):
    page = open_report(lowlift.scan(pl.DataFrame({"a": ["x"], "b": ["y"]})))
    expect(page.locator("main")).to_contain_text("Nothing looks wrong")
    assert read_decisions(download(page)).findings.is_empty()


def test_the_picture_counts_rows(open_report, adult):
    page = open_report(lowlift.scan(adult))
    odd = page.locator("article", has_text="Husband with sex=Female").locator(".odd")
    assert odd.inner_text().split() == ["1", "6,500"]


def test_it_records_its_origin_and_shows_only_what_is_involved(command, dirty_file, tmp_path):
    report = tmp_path / "report.html"
    command("scan", dirty_file, "--report", report, "--tau", "0.03")
    page = report.read_text("utf-8")
    for text in (hashlib.sha256(dirty_file.read_bytes()).hexdigest(), "τ 0.03", "P0-00010"):
        assert text in page
    assert "secret" not in page
    assert str(tmp_path) not in page
    command("clean", dirty_file, "-o", tmp_path / "out.csv", "--report", report, "--show", "remark")
    assert "secret" in report.read_text("utf-8")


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
