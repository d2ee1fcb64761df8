import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import lowlift


def work(output):
    cleaned = lowlift.clean(lowlift.example(), tau=0.005)
    cleaned.write(output)
    return list(lowlift.mine(lowlift.example(), 0.01)), cleaned.review.rows(), output.read_bytes()


def refusal(_):
    with pytest.raises(lowlift.LowliftError) as error:
        lowlift.mine(lowlift.example(), 2)
    return str(error.value)


def test_calls_from_several_threads(tmp_path):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(work, [tmp_path / f"{at}.csv" for at in range(3)]))
    assert results == [work(tmp_path / "alone.csv")] * 3


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))
)
def test_calls_from_other_processes(method, tmp_path):
    expected = work(tmp_path / "here.csv")
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(work, [tmp_path / "there.csv"]).get(120) == expected
        assert "tau must be" in pool.apply_async(refusal, [None]).get(120)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_stops_the_command_quietly(tmp_path):
    script = """
import sys, lowlift.cli
from lowlift.runtime.resources import Resources
Resources.report = lambda _, stage, *__: "4" in stage and print(flush=True)
lowlift.cli.main()
"""
    arguments = ["repair", lowlift.example(), "--tau", "0.9", "-o", tmp_path / "out.csv"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, *arguments], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, notices = process.communicate(timeout=60)
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
    assert b"Traceback" not in notices
