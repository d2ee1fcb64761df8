import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

import lowlift
from lowlift.runtime import limits
from lowlift.runtime.resources import Resources

pytestmark = pytest.mark.usefixtures("threaded_children")


def work(output):
    cleaned = lowlift.clean(lowlift.example(), tau=0.005)
    cleaned.write(output)
    return list(lowlift.mine(lowlift.example(), 0.01)), cleaned.review.rows(), output.read_bytes()


def refusal(_):
    with pytest.raises(lowlift.LowliftError) as error:
        lowlift.mine(lowlift.example(), 2)
    return str(error.value)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return work(tmp_path_factory.mktemp("alone") / "out.csv")


def test_calls_from_several_threads(expected, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(work, [tmp_path / f"{at}.csv" for at in range(3)]))
    assert results == [expected] * 3


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))
)
def test_calls_from_other_processes(method, expected, tmp_path):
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


def shown(path):
    result = lowlift.clean(path)
    checked = lowlift.check(path, result.scan.rules)
    return [
        text for one in (result, result.scan, checked) for text in (repr(one), one._repr_html_())
    ]


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_a_result_prints_in_a_forked_child(tmp_path):
    pl.DataFrame({"a": ["x"] * 50 + ["x "], "b": "y"}).write_csv(path := tmp_path / "in.csv")
    expected = shown(path)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(shown, [path]).get(60) == expected


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("delay", [0.05, 0.6])
def test_ctrl_c_while_the_cluster_starts(delay):
    script = """
import lowlift.cli
from lowlift.table import cluster
start = cluster._local_cluster
cluster._local_cluster = lambda *given: print(flush=True) or start(*given)
lowlift.cli.main()
"""
    command = [sys.executable, "-c", script, "scan", lowlift.example(), "--scheduler", "local"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        time.sleep(delay)
        os.killpg(process.pid, signal.SIGINT)
        _, notices = process.communicate(timeout=60)
    assert (process.returncode, notices) == (130, b"")


def test_a_batch_jobs_limits_are_kept(monkeypatch, tmp_path):
    (group := tmp_path / "job" / "step").mkdir(parents=True)
    (group / "memory.max").write_text("max\n")
    (group.parent / "memory.max").write_text("900000000\n")
    (tmp_path / "own").write_text("0::/job/step\n")
    monkeypatch.setattr(limits, "CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert (Resources().workers, Resources().memory) == (1, 540_000_000)
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "100")
    assert limits.available_memory() == 100 << 20
