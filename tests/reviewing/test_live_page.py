"""The live page in Chromium."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect
from reviews import orders

SCROLL = """(view, top) => new Promise(done => {
  view.onscrollend = () => setTimeout(done, 150);
  view.scrollTop = top;
})"""
PERSIAN, FAMILY = "می\u200cخواهم", "👨\u200d👩\u200d👧"  # noqa: RUF001


class Tab:
    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.evaluate("new Promise(done => setTimeout(done))")
        self.page.locator("body[aria-busy=false]").wait_for()

    def click(self, name, within=None):
        pattern = re.compile(rf"^{re.escape(name)}( \([\d,]+\))?$")
        (within or self.page).get_by_role("button", name=pattern).first.click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def group(self, name):
        return self.page.get_by_role("group", name=name, exact=True).first


@pytest.fixture
def open_tab(browser):
    """Opens a review's page, which may raise nothing and ask nothing of another address."""
    pages, events = [], []

    def open_tab(ask, **options):
        pages.append(page := browser.new_page(**options))
        page.set_default_timeout(30_000)
        expect.set_options(timeout=30_000)
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda happening: events.append(happening))
        page.on("request", lambda sent: sent.url.startswith(ask.url) or events.append(sent))
        page.goto(ask.url)
        (tab := Tab(page)).settle()
        return tab

    yield open_tab
    for page in pages:
        page.close()
    assert not events


def test_from_raw_to_saved_with_the_mouse(ask, open_tab, tmp_path):
    page = (tab := open_tab(ask)).page
    expect(page.get_by_role("group").first).to_have_accessible_name("city")
    tab.click("city")
    cluster = tab.group("New York City")
    tab.click("Add…", cluster)
    page.get_by_label("Find a value to add").fill("bean")
    tab.click("Beantown 1", page.get_by_role("dialog"))
    cluster.get_by_role("checkbox", name="Beantown").uncheck()
    tab.click("Use the name NYC")
    expect(cluster.get_by_role("textbox")).to_have_value("NYC")
    tab.click("Merge", tab.group("Montréal"))  # What is ticked and named elsewhere stays.
    tab.click("Merge", cluster)
    tab.click("All values")
    for search, value in (("bos", "Boston, MA"), ("boston", "Boston")):
        page.get_by_label("Search the values").fill(search)
        page.get_by_role("checkbox", name=value, exact=True).check()
    tab.click("Merge")
    tab.click("Do this", page.get_by_role("complementary", name="Offers"))
    page.get_by_label("Change this column…").select_option("Write in UPPER CASE")
    tab.click("Do this", page.get_by_role("dialog"))
    tab.click("Save")
    tab.click("Save the files")
    expect(page.get_by_role("dialog")).to_contain_text("lowlift apply next.csv")
    cities = {"BOSTON", "AUSTIN", "DENVER", "MONTRÉAL", "NYC", "SALEM", "BEANTOWN"}
    assert set(pl.read_csv(tmp_path / "out.csv")["city"]) == cities
    tab.click("Stop Lowlift")
    expect(page.get_by_role("alert")).to_contain_text("Your work is kept")
    page.close()


def test_the_keyboard_cancels_types_edits_and_undoes(ask, open_tab):
    page = (tab := open_tab(ask)).page
    tab.press("j", "e")
    tab.group("New York City").focus()
    tab.press("e", *"Oops", "Escape", "a")
    assert ask.counts("city").keys().isdisjoint(["Oops", "NYC"])
    expect(page.locator(":focus")).to_have_class(re.compile("stop"))
    page.get_by_label("Column", exact=True).select_option("age")
    tab.group("-99 in 8 rows").focus()
    tab.press("e", "1", "Escape", "e", *"44")
    tab.click("Accept", tab.group("-99 in 8 rows"))
    assert ask.table()["age"][10:18].to_list() == ["44"] * 8
    tab.press("u", "t", "End", "ArrowRight", "Enter", *"Oslo", "Enter")
    assert ask.table()[-1, "city"] == "Oslo" and ask.counts("age")["-99"] == 8
    expect(page.get_by_role("gridcell", name="Oslo")).to_be_in_viewport()
    expect(page.get_by_role("grid")).to_be_focused()
    tab.press("/", *"row", "Space", *"26", "Enter")
    expect(tab.group("Row 26")).to_contain_text("2400.00kg")
    expect(page.get_by_role("grid").get_by_role("rowheader")).to_have_text(["26"])


def test_two_tabs_keep_and_show_each_others_work(ask, open_tab):
    tabs = [open_tab(ask), open_tab(ask)]
    for tab in tabs:
        tab.click("city")
    for tab, name in zip(tabs, ("New York City", "Montréal"), strict=True):
        tab.click("Merge", tab.group(name))
    assert ask.counts("city").keys().isdisjoint(["NYC", "Montreal"])
    expect(tabs[0].group("Montréal")).to_be_hidden()


def test_a_reload_an_undo_and_a_narrow_window_keep_the_place(ask, open_tab):
    page = (tab := open_tab(ask, viewport={"width": 1000, "height": 600})).page
    tab.click("code")
    page.get_by_label("Search the values").fill("K")
    page.get_by_label("Order").select_option("falling")
    tab.click("Show the table")
    page.get_by_role("gridcell", name=orders()[1, "code"]).dblclick()
    tab.press(*"X1", "Enter")
    for view, top in ((page.get_by_role("main"), 300), (page.get_by_role("grid"), 2800)):
        view.evaluate(SCROLL, top)
    for disturb in (page.reload, lambda: tab.click("Undo")):
        disturb()
        tab.settle()
        expect(page.get_by_label("Search the values")).to_have_value("K")
        expect(page.get_by_label("Order")).to_have_value("falling")
        expect(page.get_by_role("rowheader", name="102", exact=True)).to_be_visible()
        assert page.get_by_role("main").evaluate("view => view.scrollTop") == 300
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ("Overview", "Suggested steps", "All findings", "Duplicates", "History"):
        tab.click(name)
        widths = page.locator("html, main").evaluate_all("all => all.map(one => one.scrollWidth)")
        assert max(widths) <= 360


def test_touch_and_labels(ask, open_tab):
    page = (tab := open_tab(ask, has_touch=True, viewport={"width": 390, "height": 800})).page
    for name in (
        "Show the table",
        "All findings",
        "Suggested steps",
        "History",
        "Overview",
        "city",
        "All values",
        "Merges",
    ):
        (target := page.get_by_role("button", name=name).first).scroll_into_view_if_needed()
        assert target.bounding_box()["height"] >= 44
        target.tap()
        tab.settle()
        tree = page.locator("body").aria_snapshot()
        assert not re.search(
            r"- (button|checkbox|textbox|searchbox|combobox|grid|group|img)(:|$| \[)", tree, re.M
        )
    tab.group("New York City").get_by_role("button", name="Merge").tap()
    expect(page.get_by_role("status")).to_contain_text("change NYC to New York City")


def test_every_text_is_readable_and_stays_text(start, open_tab):
    odd = [
        PERSIAN,
        FAMILY,
        "two  spaces",
        "x" + " " * 4998 + "y",
        "word " * 999 + "end",
        "<img src=x>",
    ]
    ask = start(pl.DataFrame({"<b>": odd, "other": "1"}), evidence=())
    page = (tab := open_tab(ask)).page
    tab.click("<b>")
    tab.click("Show the table")
    texts = page.locator(".values .text").all_inner_texts()
    assert {PERSIAN, FAMILY, "two··spaces", "<img src=x>"} <= set(texts)
    assert (
        page.get_by_text(PERSIAN).first.evaluate("one => getComputedStyle(one).direction") == "rtl"
    )
    assert page.locator(".values").bounding_box()["height"] < 300
    tab.click("all 4,998 characters")
    expect(page.locator(".values")).to_contain_text("word end")
    assert page.locator("img, main b:not(.chips b)").count() == 0


def test_a_table_beyond_a_browsers_height_scrolls_to_its_end(start, open_tab):
    ask = start(pl.DataFrame({"n": range(400_000), "kind": "a"}), evidence=(), ignore=["n", "kind"])
    page = (tab := open_tab(ask)).page
    tab.press("t", "End")
    expect(page.get_by_role("gridcell", name="399999")).to_be_in_viewport(ratio=0.9)
    assert page.get_by_role("row").count() < 40
    tops = []
    for scroll in ("= 2_000_000", "+= 280"):  # a jump goes to its share, and a step just as far
        page.get_by_role("grid").evaluate(SCROLL.replace("= top", scroll))
        tab.settle()
        tops.append(page.evaluate("JSON.parse(decodeURIComponent(location.hash.slice(1))).top"))
    assert abs(tops[0] - 200_000) < 100 and tops[1] == tops[0] + 10
    expect(page.get_by_role("gridcell", name=str(tops[1] + 1))).to_be_in_viewport()
