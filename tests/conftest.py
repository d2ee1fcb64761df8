import gzip
import os
import secrets
from types import SimpleNamespace

# On small tables, and with a worker on each core, a library's threads only wait for each other.
# They nearly double the suite's time. Each library reads its variable as it loads.
os.environ.setdefault("POLARS_MAX_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np
import polars as pl
import pytest
from people import people

import lowlift
from lowlift import cli


@pytest.fixture(scope="session", autouse=True)
def own_threads():
    """Lowlift takes as many threads as Polars has, but its own must still run side by side."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pl, "thread_pool_size", lambda: 2)
        yield


@pytest.fixture(autouse=True)
def own_work_folder(tmp_path_factory, monkeypatch):
    """No test may find, or leave, a review's work among the user's own."""
    folder = tmp_path_factory.getbasetemp() / "state" / secrets.token_hex(4)
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))


@pytest.fixture
def threaded_children(monkeypatch):
    """Gives Polars its usual threads in the processes that a test starts."""
    monkeypatch.delenv("POLARS_MAX_THREADS")


@pytest.fixture
def command(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        status = cli.run(list(map(str, arguments)))
        printed = capsys.readouterr()
        notices = [line for line in printed.err.splitlines() if not line.startswith("Compiling")]
        return SimpleNamespace(status=status, out=printed.out, notices=notices)

    return run


@pytest.fixture
def adult(tmp_path):
    path = tmp_path / "adult.csv"
    path.write_bytes(gzip.decompress(lowlift.example().read_bytes()))
    return path


# Text that a page, a query or a spreadsheet might run. Each job has its own tool.
TOOLS = {
    "</script><img src=x onerror=alert(1)>": "=1+1",
    'O\'Neil "the" cook': "007",
    "clerk; --": "@pen, blue",
    "pilot": "Łódź",
}
JOB, TOOL = "job \"</script>\" 'title'", "=tool"
WRONG_ROWS = [10, 2000]


@pytest.fixture(scope="session")
def make_staff():
    """Makes a table in which the job fixes the tool, and the office fixes the city."""

    def make(rows, seed=0):
        random = np.random.default_rng(seed)
        jobs, offices = random.choice(list(TOOLS), rows), random.integers(0, 400, rows)
        return pl.DataFrame(
            {
                "id": [f"P{seed}-{at:05}" for at in range(rows)],
                JOB: jobs,
                TOOL: [TOOLS[job] for job in jobs],
                "shift": random.choice(["early", "late", "night"], rows),
                "office": [f"office {office:03}" for office in offices],
                "city": [f"city {office // 2:03}" for office in offices],
                "remark": [f"secret {number}" for number in random.permutation(rows)],
            }
        )

    return make


@pytest.fixture(scope="session")
def dirty(make_staff):
    """Staff with two pilots who have a wrong tool, and one wrong city."""
    table = make_staff(4000)
    for row in WRONG_ROWS:
        table[row, JOB], table[row, TOOL] = "pilot", "=1+1"
    table[30, "city"] = "city 007"
    return table


@pytest.fixture
def dirty_file(dirty, tmp_path):
    dirty.write_csv(path := tmp_path / "staff.csv")
    return path


@pytest.fixture
def refused(command):
    """Runs a command that must fail with one line, and gives the line."""

    def run(*arguments):
        done = command(*arguments)
        assert (done.status, done.out, len(done.notices)) == (2, "", 1)
        return done.notices[0]

    return run


@pytest.fixture(scope="session")
def clean():
    return people()
