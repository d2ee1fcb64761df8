"""One way through the page in Firefox, which Playwright cannot drive as Debian builds it."""

import shutil
import socket
from collections import Counter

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


def test_a_review_by_keyboard_and_mouse_survives_a_reload(firefox, tmp_path):
    lands = {"United States": 50, "USA": 20, "Germany": 30, "Germany ": 2, "Austria": 9}
    table = pl.DataFrame({"land": list(Counter(lands).elements()), "other": "x"})
    firefox.navigate(lowlift.review(table, tmp_path / "page.html", browser=False).path.as_uri())
    firefox.find_element(By.CSS_SELECTOR, "[aria-label='Use the name USA']").click()
    firefox.find_element(By.XPATH, "//button[.='Merge']").click()
    firefox.find_element(By.CSS_SELECTOR, ".finding").send_keys("r")
    keys = firefox.actions.sequence("key", "keyboard")
    keys.send_keys(["j", "e", "j", Keys.ESCAPE, "e", *"Prussia", Keys.ENTER]).perform()
    firefox.refresh()
    firefox.find_element(By.CSS_SELECTOR, "#download:enabled").click()
    saved = tmp_path / "decisions.csv"
    Wait(firefox, timeout=20).until(lambda _: saved.exists() and saved.stat().st_size)
    merged = Counter(lowlift.apply(table, saved).table["land"])
    assert merged == {"USA": 70, "Germany": 30, "Germany ": 1, "Prussia": 1, "Austria": 9}
