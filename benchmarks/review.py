"""The live review in Chromium: how soon a decision shows, and how smoothly the table scrolls.

A decision is timed within the page, from the click to the frame that shows its result.
"""

import argparse
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median, quantiles

from measuring import markdown
from playwright.sync_api import Locator, Page, sync_playwright
from tables import generate

import lowlift

REPEATS = 7
PIXELS_A_FRAME = 40  # about 85 rows a second
_TIME_A_CLICK = """async (button) => {
  const frame = () => new Promise(requestAnimationFrame);
  await frame();
  const start = performance.now();
  const isShown = new Promise((done) => {
    const observer = new MutationObserver(() => done(observer.disconnect()));
    observer.observe(document.getElementById("page"), { childList: true, subtree: true });
  });
  button.click();
  await isShown;
  await frame();
  return (performance.now() - start) / 1000;
}"""
_TIME_SCROLLING = """async (grid, pixels) => {
  const frames = [];
  let last = await new Promise(requestAnimationFrame);
  while (frames.length < 300) {
    grid.scrollTop += pixels;
    const now = await new Promise(requestAnimationFrame);
    frames.push([now - last, Boolean(grid.querySelector("[role=rowheader]:empty"))]);
    last = now;
  }
  return frames;
}"""
_TIME_A_JUMP = """async (grid, share) => {
  const frame = () => new Promise(requestAnimationFrame);
  const start = performance.now();
  grid.scrollTop = share * grid.scrollHeight;
  do await frame();
  while (grid.querySelector("[role=rowheader]:empty"));
  return performance.now() - start;
}"""


def button(page: Page, name: str) -> Locator:
    page.locator("body[aria-busy=false]").wait_for()
    return page.get_by_role("button", name=name).first


def decisions(page: Page) -> Iterator[tuple[str, Callable[[], Locator]]]:
    """Yield each sort of decision, with a function that prepares one and gives its button."""

    def rename() -> Locator:
        page.locator(".values input").nth(3).check()
        field = page.get_by_label("The new name")
        field.fill(field.input_value() + "x")
        return button(page, "Rename").and_(page.locator(".accept"))

    def edit() -> Locator:
        page.get_by_role("gridcell").nth(2).click()
        page.get_by_role("dialog").get_by_role("textbox").fill(f"Typed {time.monotonic()}")
        return button(page, "Change the cell")

    button(page, "All findings").click()
    yield "accept a finding", lambda: page.locator(".line .accept:enabled").first
    yield "reject a finding", lambda: page.locator(".line .reject").first
    for column in ("city", "customer"):
        button(page, "Overview").click()
        page.get_by_role("button", name=column, exact=True).click()
        button(page, "All values").click()
        yield f"rename a {column}", rename
    button(page, "Show the table").click()
    button(page, "Overview").click()
    yield "edit a cell, below the overview", edit
    yield "undo", lambda: button(page, "Undo")


def time_decisions(page: Page, scan_seconds: float) -> Iterator[list[object]]:
    for name, prepare in decisions(page):
        times = []
        for _ in range(REPEATS):
            page.wait_for_timeout(300)
            page.locator("body[aria-busy=false]").wait_for()
            times.append(prepare().evaluate(_TIME_A_CLICK))
        yield [name, median(times), max(times), scan_seconds / median(times)]


def time_scrolling(page: Page) -> list[object]:
    button(page, "Show the table").click()
    button(page, "Larger").click()
    page.get_by_role("gridcell").first.wait_for()
    grid = page.get_by_role("grid")
    lengths, are_blank = zip(*grid.evaluate(_TIME_SCROLLING, PIXELS_A_FRAME), strict=True)
    jumps = [grid.evaluate(_TIME_A_JUMP, share / 10) for share in range(1, 10)]
    return [median(lengths), quantiles(lengths, n=20)[-1], sum(are_blank), median(jumps)]


def measure(page: Page, folder: Path, height: int, seed: int) -> None:
    generate(height, seed=seed).table.write_csv(table := folder / f"{height}.csv")
    start = time.perf_counter()
    assert lowlift.scan(table).findings is not None
    scan_seconds = time.perf_counter() - start
    with lowlift.review(table, browser=False, work=folder / f"{height}.json") as live:
        page.goto(live.url)
        print(f"{height:,} rows; a warm scan takes {scan_seconds:.2f} s\n")
        header = ["Decision", "Median s", "Slowest s", "Scan ÷ median"]
        print(markdown(header, list(time_decisions(page, scan_seconds))))
        button(page, "Hide").click()
        header = ["Median frame ms", "95% of frames ms", "Frames with a blank row", "Jump ms"]
        print(markdown(header, [time_scrolling(page)]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("heights", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--seed", type=int, default=7)
    arguments = parser.parse_args()
    lowlift.scan(generate(20_000).table)  # to load the libraries and the kernels
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for height in arguments.heights:
            with browser.new_page(viewport={"width": 1360, "height": 820}) as page:
                measure(page, Path(scratch), height, arguments.seed)
