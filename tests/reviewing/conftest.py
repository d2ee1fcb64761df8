import shutil
from itertools import count

import pytest
from playwright.sync_api import sync_playwright
from reviews import Asker, orders

import lowlift
from lowlift.api.live_review import serve

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(scope="session")
def orders_file(tmp_path_factory):
    orders().write_csv(path := tmp_path_factory.mktemp("orders") / "orders.csv")
    return path


@pytest.fixture(scope="session")
def scanned(orders_file):
    return lowlift.scan(orders_file)


@pytest.fixture
def start(scanned, orders_file, tmp_path):
    """Starts a review of the orders, which are scanned only once, or of another table."""
    servers, numbers = [], count()

    def start(table=None, work=None, **options):
        work = work or tmp_path / f"work{next(numbers)}.json"
        if table is None and not options:
            server = serve(scanned, orders_file, {}, tmp_path / "out.csv", work, 0)
        else:
            data = orders_file if table is None else table
            server = lowlift.review(data, browser=False, work=work, **options)
        servers.append(server)
        return Asker(server.url)

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def ask(start):
    return start()
