"""The memory and the cores that a container, a batch system or `ulimit` leaves to this process."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import polars as pl
import psutil

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# Slurm, PBS, Grid Engine and LSF give a job's cores in these variables, but may not enforce them.
BATCH_CORES = ("SLURM_CPUS_PER_TASK", "NCPUS", "NSLOTS", "LSB_DJOB_NUMPROC")
MIB = 1 << 20


def available_cores() -> int:
    """Return the number of cores that this process should use.

    The size of Polars' thread pool already reflects processor affinity and a container's quota.
    """
    return min([pl.thread_pool_size(), *_numbers(*map(os.environ.get, BATCH_CORES))])


def available_memory() -> int:
    """Return the lowest of the memory limits on this process, in bytes."""
    limits = [_machine_memory(CGROUPS, OWN_CGROUPS)]
    for mebibytes in _numbers(os.environ.get("SLURM_MEM_PER_NODE")):
        limits.append(MIB * mebibytes)
    for mebibytes in _numbers(os.environ.get("SLURM_MEM_PER_CPU")):
        limits.append(MIB * mebibytes * available_cores())
    if hasattr(psutil, "RLIMIT_AS"):
        limits += _numbers(str(psutil.Process().rlimit(psutil.RLIMIT_AS)[0]))
    return int(min(limits))


def _numbers(*texts: str | None) -> list[int]:
    """Parse the texts that are whole numbers above 0. Any other, such as `max`, means no limit."""
    return [int(text) for text in texts if text and text.strip().isdecimal() and int(text)]


@cache
def _machine_memory(cgroups: Path, own_cgroups: Path) -> int:
    """Return the physical memory or, if lower, the memory limit of a control group (v1 or v2).

    A job's limit may be set on its own group, or on any group above it.
    """
    limits = [psutil.virtual_memory().total]
    lines = own_cgroups.read_text().splitlines() if own_cgroups.exists() else []
    for group in {Path(line.split(":", 2)[-1].lstrip("/")) for line in lines}:
        for place in (group, *group.parents):
            newer = cgroups / place / "memory.max"
            older = cgroups / "memory" / place / "memory.limit_in_bytes"
            for file in (newer, older):
                with suppress(OSError):
                    limits += _numbers(file.read_text())
    return int(min(limits))
