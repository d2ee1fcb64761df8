import gzip
from types import SimpleNamespace

import pytest

import lowlift
from lowlift import cli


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
