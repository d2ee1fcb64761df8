import base64
import gzip
import hashlib
import json
import re
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from people import spoiled
from playwright.sync_api import expect
from reviews import orders

import lowlift
from lowlift.findings import read_decisions
from lowlift.scanning.deciding import decide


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


def test_an_untouched_page_downloads_the_findings(open_page, download, dirty_file):
    page = open_page(dirty_file)
    assert read_decisions(download(page)).findings.equals(page.found.findings)


def test_from_clicks_to_apply(open_page, download, command, dirty, dirty_file, tmp_path):
    page = open_page(dirty_file, min_confidence=1)
    about = page.found.findings.filter(row=12).row(0, named=True)
    page.get_by_label("Search").fill("row 12")
    click(finding(page, 12), "Accept")
    page.get_by_label("Search").fill("P0-00030")
    click(finding(page, 32), "Type a value")
    page.get_by_label("New city in row 32").fill(typed := '=1+1 "</script>", é')
    click(finding(page, 32), "Accept")
    expect(finding(page, 32).locator("[aria-pressed=true]")).to_have_text("Accept")
    decisions = download(page)
    assert ",\"'=1+1 " in decisions.read_text("utf-8")
    assert command("apply", dirty_file, decisions, "-o", tmp_path / "out.csv").status == 0
    expected = dirty.clone()
    expected[10, about["column"]], expected[30, "city"] = about["suggestion"], typed
    assert (tmp_path / "out.csv").read_bytes() == expected.write_csv().encode()


def test_it_opens_on_the_overview_which_leads_to_a_columns_findings(open_page):
    page = open_page(orders(), whole_rows=False)
    expect(page.get_by_role("group").first).to_contain_text("several names for one thing")
    click(page, "age")
    expect(page.locator(".line")).to_have_count(1)
    page.locator(".line").focus()
    press(page, "e", *"44", "Enter")
    page.reload()
    expect(page.locator("[name=column]")).to_have_value("age")
    expect(page.locator(".line")).to_contain_text("-99→448 rows")


def test_a_rejection_outlasts_its_card_and_all_can_be_undone(open_page, download):
    page = open_page(PADDED, min_confidence=1, evidence="spelling")
    click(page, "Row by row")
    finding(page, 200).focus()
    press(page, "r", "k", "a")
    assert read_decisions(download(page)).said.to_list() == ["no", "yes", "yes", "yes"]
    press(page, "u")
    expect(page.locator("#tally")).to_have_text("0 accepted, 3 to check, 1 rejected")


def test_two_tabs_keep_each_others_work(open_page, download):
    page = open_page(PADDED)
    click(page, "Row by row")
    with page.expect_popup() as opened:
        page.evaluate("open(location.href)")
    click(opened.value, "Row by row")
    click(finding(page, 200), "Reject")
    expect(opened.value.locator("#tally")).to_contain_text("1 rejected")
    click(finding(opened.value, 201), "Reject")
    expect(page.locator("#tally")).to_have_text("2 accepted, 0 to check, 2 rejected")
    assert read_decisions(download(page)).is_rejected.to_list() == [True, True, False, False]


def test_of_a_merge_and_its_reverse_the_later_wins(open_page, download, monkeypatch):
    def with_reverse(analysis, guidance):
        found = decide(analysis, guidance)
        first = found.cells.filter(pl.col("value").str.starts_with("Montr")).head(1)
        row = table["city"].index_of(first["suggestion"].item())
        reverse = first.with_columns(row=row, value="suggestion", suggestion="value")
        return replace(found, cells=pl.concat([found.cells, reverse], how="vertical_relaxed"))

    table = orders()
    monkeypatch.setattr("lowlift.api.scan.decide", with_reverse)
    page = open_page(table)
    for change in ("Montreal→Montréal", "Montréal→Montreal"):
        click(page.locator(".line", has_text=change), "Accept")
    cities = lowlift.apply(table, download(page)).table["city"]
    assert cities.filter(table["city"] == "Montreal").unique().to_list() == ["Montreal"]
    assert (cities == "Montreal").sum() > (table["city"] == "Montreal").sum()


def test_a_card_accepts_what_it_shows_and_no_more(open_page, download):
    names = [
        f"{word} {other}" for word in ("red", "blue", "green") for other in ("car", "van", "bus")
    ]
    page = open_page(
        pl.DataFrame({"name": names * 20 + [f"{one} " for one in names]}),
        min_confidence=1,
        evidence="spelling",
    )
    click(page, "Accept these 5")
    assert read_decisions(download(page)).findings["accept"].sum() == 5


def test_an_edit_can_be_cancelled_and_keeps_line_breaks(open_page, download):
    page = open_page(pl.DataFrame({"note": ["one\r\ntwo"] * 50 + ["one\r\ntwo "], "other": "x"}))
    finding(page, 50).focus()
    press(page, "e", "j", "Escape")
    assert read_decisions(download(page)).findings.equals(page.found.findings)
    finding(page, 50).focus()
    press(page, "e", "ArrowRight", "s", "Enter")
    assert read_decisions(download(page)).findings["suggestion"][0] == "one\r\ntwos"


def test_a_protected_column_is_locked(open_page, download):
    page = open_page(PADDED, protect=["kind"])
    expect(page.locator(".line")).to_contain_text("protected")
    page.locator(".heading").focus()
    press(page, "a", "j", "a", "e")
    assert not read_decisions(download(page)).findings["accept"].any()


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
    page.locator("[name=column]").select_option("kind")
    click(page, "Row by row")
    page.locator(".more").first.click()
    expect(page.locator(".line")).to_have_count(205)
    click(page, "Group alike rows")
    click(page, "Reject")
    assert read_decisions(download(page)).is_rejected.sum() == len(page.found.findings) - 1


def test_a_search_finds_a_key_exactly_and_any_cell_of_a_row(open_page):
    page = open_page(table := orders().head(-1))
    for text in ("25", table["code"][24]):
        page.get_by_label("Search").fill(text)
        assert {one.get_attribute("aria-label") for one in page.locator(".line").all()} == {
            "Row 24"
        }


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
        reject = page.locator(".line").get_by_role("button", name="Reject")
        reject.tap()
        assert reject.bounding_box()["height"] >= 44
        assert read_decisions(download(page)).is_rejected.sum() == 4


def whole_text(path):
    page = path.read_text("utf-8")
    packed = re.search(r'id="content"[^>]*>([^<]*)', page)[1]
    return page + gzip.decompress(base64.b64decode(packed)).decode()


def test_review_shows_whole_rows_to_its_user_alone(command, dirty_file, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda address: opened.append(address) or True)
    monkeypatch.setenv("DISPLAY", ":0")
    path = Path(command("review", dirty_file, "-o", tmp_path / "page.html").out.splitlines()[-1])
    assert opened == [path.as_uri()]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "secret" in whole_text(path)


def test_a_report_embeds_only_the_rows_and_values_that_it_shows(tmp_path):
    table = orders().with_columns(plan=pl.Series(["gold", "basic", "basic"] * 99)[: len(orders())])
    (found := lowlift.scan(table.head(-1))).report(path := tmp_path / "report.html")
    content = json.loads(whole_text(path).partition("</html>")[2])
    assert len(content["findings"]["row"]) == len(found.findings)
    shown = {*content["rowPlaces"], *(row for rows in content["peers"].values() for row in rows)}
    assert shown == set(range(len(content["rowNumbers"])))
    assert "gold" not in whole_text(path)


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
