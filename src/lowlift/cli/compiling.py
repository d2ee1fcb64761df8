"""The first run, which compiles the kernels: saying so, and sharing the work with a second core."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

lazy from numba.core import event

from lowlift.cli.terminal import notice
lazy from lowlift.runtime import jit

# The kernels of mining are half of a scan's, and it needs them last.
_MINE_A_LITTLE = """
import gc, lowlift, polars
gc.disable()
rows = ["aaa", "bbb", "abb", "bab"] * 2 + ["aaa", "bbb"] * 20
list(lowlift.mine(polars.DataFrame([*map(list, rows)], orient="row"), 0.5, threads=1))
"""


@contextmanager
def first_run(can_share: bool) -> Iterator[None]:
    """If a kernel must be compiled and the work `can_share`, another process does mining's."""

    class OnFirstKernel(event.Listener):  # type: ignore[misc]
        is_heard = False

        def on_start(self, started: Any) -> None:
            if self.is_heard:
                return
            self.is_heard = True
            notice("Compiling for this machine. This takes some seconds, on the first run only.")
            kernel = started.data["dispatcher"]
            if can_share and jit.is_cached(kernel) and not _is_of_mining(kernel.__module__):
                stack.enter_context(_mining_compiled_elsewhere())

        def on_end(self, _: Any) -> None:
            """Nothing is left to say."""

    with event.install_listener("numba:compile", OnFirstKernel()), ExitStack() as stack:
        yield


@contextmanager
def _mining_compiled_elsewhere() -> Iterator[None]:
    """Numba compiles under one lock, so a thread would gain nothing."""
    command, quiet = [sys.executable, "-P", "-c", _MINE_A_LITTLE], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as other:
        jit.elsewhere.append(lambda module: _is_of_mining(module) and other.poll() is None)
        try:
            yield
        finally:
            other.kill()
            jit.elsewhere.pop()


def _is_of_mining(module: str) -> bool:
    return module.startswith("lowlift.mining.")
