"""The memory and the cores that a container, a batch system or `ulimit` leaves to this process."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# Slurm, PBS, Grid Engine and LSF say so where they do not enforce it.
BATCH_CORES = ("SLURM_CPUS_PER_TASK", "NCPUS", "NSLOTS", "LSB_DJOB_NUMPROC")
MIB = 1 << 20


def available_cores() -> int:
    """Polars has already heeded the processor affinity and a container's quota."""
    return min([pl.thread_pool_size(), *_numbers(*map(os.environ.get, BATCH_CORES))])


def available_memory() -> int:
    per_node, per_core = (
        _numbers(os.environ.get(f"SLURM_MEM_PER_{one}")) for one in ("NODE", "CPU")
    )
    limits = [psutil.virtual_memory().total, *_cgroup_limits()]
    limits += [MIB * size for size in per_node] + [
        MIB * size * available_cores() for size in per_core
    ]
    if hasattr(psutil, "RLIMIT_AS"):
        limits += _numbers(str(psutil.Process().rlimit(psutil.RLIMIT_AS)[0]))
    return int(min(limits))


def _numbers(*texts: str | None) -> list[int]:
    """Those that are whole numbers above 0. Anything else, such as `max`, is no limit."""
    return [int(text) for text in texts if text and text.strip().isdecimal() and int(text)]


def _cgroup_limits() -> Iterator[int]:
    """A job's limit may be on its own control group, or on any above it."""
    lines = OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []
    for group in {Path(line.split(":", 2)[-1].lstrip("/")) for line in lines}:
        for place in (group, *group.parents):
            for file in (
                CGROUPS / place / "memory.max",
                CGROUPS / "memory" / place / "memory.limit_in_bytes",
            ):
                with suppress(OSError):
                    yield from _numbers(file.read_text())
