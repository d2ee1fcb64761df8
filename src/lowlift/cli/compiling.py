"""The first run, which compiles the kernels: saying so, and sharing the work with a second core."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

lazy import numpy as np
lazy from numba.core import event

from lowlift.cli.terminal import notice
lazy from lowlift.runtime import jit
lazy from lowlift.table.codes import count_codes

# These kernels are nearly half of a scan's, and it needs them last.
REHEARSED = ("lowlift.mining.", "lowlift.evidence.combinations.mixture")
_REHEARSE = "import gc; gc.disable(); from lowlift.scanning.rehearsal import rehearse; rehearse()"


@contextmanager
def first_run(can_share: bool) -> Iterator[None]:
    """If a kernel must be compiled and the work `can_share`, another process does a part."""

    class OnFirstKernel(event.Listener):  # type: ignore[misc]
        is_heard = False

        def on_start(self, started: Any) -> None:
            if self.is_heard:
                return
            self.is_heard = True
            notice("Compiling for this machine. This takes some seconds, on the first run only.")
            kernel = started.data["dispatcher"]
            if can_share and jit.is_cached(kernel) and not kernel.__module__.startswith(REHEARSED):
                stack.enter_context(_rehearsed_elsewhere())

        def on_end(self, _: Any) -> None:
            """Nothing is left to say."""

    with event.install_listener("numba:compile", OnFirstKernel()), ExitStack() as stack:
        if can_share:  # Any scan needs this kernel. It tells of a first run before the rest loads.
            count_codes(np.zeros(1, np.int32), 1)
        yield


@contextmanager
def _rehearsed_elsewhere() -> Iterator[None]:
    """Numba compiles under one lock, so a thread would gain nothing."""
    command, quiet = [sys.executable, "-P", "-c", _REHEARSE], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as other:
        jit.elsewhere.append(lambda module: module.startswith(REHEARSED) and other.poll() is None)
        try:
            yield
        finally:
            other.kill()
            jit.elsewhere.pop()
