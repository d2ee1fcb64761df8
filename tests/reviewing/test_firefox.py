"""One way through each page in Firefox, which Playwright cannot drive as Debian builds it."""

import shutil
import socket

import polars as pl
import pytest

import lowlift

marionette = pytest.importorskip("marionette_driver")
By, Keys, Wait = marionette.By, marionette.keys.Keys, marionette.Wait


@pytest.fixture
def firefox(tmp_path):
    if not (binary := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("there is no firefox on the path")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    driver = marionette.marionette.Marionette(
        port=port, bin=binary, headless=True, prefs=downloads, gecko_log=str(tmp_path / "log")
    )
    driver.start_session()
    driver.timeout.implicit = 10
    yield driver
    driver.quit(in_app=False)
    driver.cleanup()


def find(firefox, name):
    return firefox.find_element(By.XPATH, f"//*[@aria-label='{name}'] | //button[.='{name}']")


def settle(firefox):
    firefox.execute_async_script("setTimeout(arguments[0], 50)")
    firefox.find_element(By.CSS_SELECTOR, "body[aria-busy=false]")


def press(firefox, *keys):
    firefox.actions.sequence("key", "keyboard").send_keys(keys).perform()


def test_both_pages_by_keyboard_touch_and_labels(firefox, ask, tmp_path):
    firefox.navigate(ask.url)
    settle(firefox)
    press(firefox, "j", "e")
    settle(firefox)
    cluster = find(firefox, "New York City")
    assert (cluster.computed_role, cluster.computed_label) == ("group", "New York City")
    finger = firefox.actions.sequence("pointer", "finger", {"pointerType": "touch"})
    finger.click(find(firefox, "Use the name NYC")).perform()
    cluster.send_keys("a")
    settle(firefox)
    firefox.refresh()
    settle(firefox)
    for keys in (["t"], [Keys.ARROW_DOWN, Keys.ARROW_RIGHT, Keys.ENTER], [*"Oslo", Keys.ENTER]):
        press(firefox, *keys)
        settle(firefox)
    assert ask.table()[1, "city"] == "Oslo" and "New York City" not in ask.counts("city")
    controls = firefox.find_elements(By.CSS_SELECTOR, "main :is(input, select, textarea), #grid")
    assert controls and all(one.computed_label for one in controls)

    table = pl.DataFrame({"land": ["Germany", "Austria"] * 30 + ["Germany "] * 2, "other": "x"})
    firefox.navigate(lowlift.review(table, tmp_path / "page.html", browser=False).url)
    find(firefox, "Row by row").click()
    find(firefox, "Row 60").send_keys("r")
    press(firefox, "j", "e", "j", Keys.ESCAPE, "e", *"Prussia", Keys.ENTER)
    firefox.refresh()
    firefox.find_element(By.CSS_SELECTOR, "#download:enabled").click()
    saved = tmp_path / "decisions.csv"
    Wait(firefox, timeout=20).until(lambda _: saved.exists() and saved.stat().st_size)
    assert lowlift.apply(table, saved).table["land"][60:].to_list() == ["Germany ", "Prussia"]
