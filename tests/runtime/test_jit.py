"""Guards for what we use of Numba beyond its decorators, which a new release might change."""

import runpy
import subprocess
import sys

import numpy as np
import pytest
from numba.core.errors import TypingError

from lowlift.cli.compiling import first_run
from lowlift.runtime import jit
from lowlift.runtime.bits import trailing_zeros
from lowlift.runtime.jit import helper, kernel

SCRIPT = """
import sys

import numpy as np

from lowlift.runtime.jit import kernel


@kernel
def first(numbers):
    return numbers[0]


result = first(np.array([7]))
print(result, first.stats.cache_hits.total(), "numba.np.linalg" in sys.modules)
"""


def test_a_second_run_loads_the_kernel_without_setting_up_the_compiler(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    runs = [subprocess.check_output([sys.executable, script], text=True) for _ in range(2)]
    assert runs == ["7 0 True\n", "7 1 False\n"]


@pytest.mark.parametrize("decorate", [kernel, helper])
def test_compiled_code_has_no_runtime_with_which_to_allocate(decorate):
    @decorate
    def allocate(size):
        return np.zeros(size)[0]

    with pytest.raises(TypingError, match="zeros"):
        allocate.compile("(int64,)")


def test_trailing_zeros():
    lowest_bit = helper(lambda word: trailing_zeros(word))
    in_kernel = kernel(lambda word: lowest_bit(word))
    words = [1, 0b101000, 1 << 63, 0]
    assert [in_kernel(np.uint64(word)) for word in words] == [0, 3, 63, 64]


def test_the_command_line_hears_when_a_kernel_is_compiled(capsys):
    with first_run(can_share=False):
        helper(lambda: 1).compile("()")
    assert capsys.readouterr().err.startswith("Compiling")


def test_a_kernel_that_another_process_is_compiling_is_awaited(tmp_path, monkeypatch):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen([sys.executable, script], stdout=subprocess.DEVNULL) as other:
        monkeypatch.setattr(jit, "elsewhere", [lambda _: other.poll() is None])
        own = runpy.run_path(str(script), run_name="__main__")["first"]
    assert own.stats.cache_hits.total() == 1


def test_a_first_run_shares_the_compiling_and_leaves_no_process(tmp_path, monkeypatch):
    monkeypatch.setattr("lowlift.cli.compiling._REHEARSE", "import time; time.sleep(99)")
    (script := tmp_path / "script.py").write_text(SCRIPT)
    with first_run(can_share=True):
        runpy.run_path(str(script), run_name="__main__")
        (is_compiling,) = jit.elsewhere
        assert is_compiling("lowlift.mining.level") and not is_compiling("lowlift.scoring.trees")
    assert not jit.elsewhere and not is_compiling("lowlift.mining.level")


REHEARSAL = """
import sys

from numba.extending import is_jitted

from lowlift.cli.compiling import REHEARSED
from lowlift.scanning.rehearsal import rehearse


def kernels():
    modules = [module for name, module in sys.modules.items() if name.startswith("lowlift.")]
    found = {one for module in modules for one in vars(module).values() if is_jitted(one)}
    return {one: len(one.signatures) for one in found if one.targetoptions.get("nogil")}


rehearse()
rehearsed = kernels()
for one, count in rehearsed.items():
    assert count == one.__module__.startswith(REHEARSED), one

import lowlift, polars

lowlift.scan(polars.read_csv(lowlift.example(), n_rows=1500))
for one, count in kernels().items():
    assert count == rehearsed.get(one) or not one.__module__.startswith(REHEARSED), one
"""


def test_the_rehearsal_compiles_its_share_and_no_more_for_the_types_of_a_scan():
    subprocess.run([sys.executable, "-c", REHEARSAL], check=True)
