"""Shards on the workers of a Dask cluster.

Every shard is the result of a task, never scattered data, so Dask rebuilds what a dead worker held.
"""

import logging
import signal
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from multiprocessing import resource_tracker
from operator import getitem
from threading import current_thread, main_thread
from typing import Any

from lowlift.errors import LowliftError
from lowlift.runtime.extras import first_line, import_extra
from lowlift.runtime.limits import available_cores
from lowlift.table.shards import Shards, itself

CONNECT_SECONDS = 10
MOST_PIECES = 64
LOOPBACK = "127.0.0.1"


class _Call:
    """A function and its arguments after the shard, wrapped so that Dask does not look inside."""

    def __init__(self, function: Callable[..., Any], *args: Any) -> None:
        self.function, self.args = function, args


def _run(call: _Call, *shard: Any) -> Any:
    return call.function(*shard, *call.args)


@dataclass(frozen=True)
class ClusterShards:
    """The implementation of `Shards` on Dask, with one future for each shard."""

    client: Any
    futures: Sequence[Any]

    @classmethod
    def of(cls, client: Any, values: Sequence[Any]) -> ClusterShards:
        """Send the values to the workers, each as one shard."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return cls(
                client, [client.submit(_run, _Call(itself, one), pure=False) for one in values]
            )

    def map[Result](self, function: Callable[..., Result], *args: Any) -> list[Result]:
        return list(self.client.gather(self._submit(function, args)))

    def derive[Result](self, function: Callable[..., Result], *args: Any) -> Shards[Result]:
        return ClusterShards(self.client, self._submit(function, args))

    def derive_each[Result](
        self, function: Callable[..., Result], args: dict[int, Any]
    ) -> Shards[Result]:
        calls = ClusterShards.of(self.client, [_Call(function, own) for own in args.values()])
        shards = [self.futures[at] for at in args]
        return ClusterShards(self.client, self.client.map(_run, calls.futures, shards, pure=False))

    def shuffled(self, split: Callable[..., list[Any]], *args: Any) -> ClusterShards:
        """Repartition the data between the workers: new shard i lists piece i of every old shard.

        `split` is called with a shard, the number of pieces to make, and the other arguments.
        """
        count = min(len(self.futures), MOST_PIECES)
        parts = self._submit(split, (count, *args))
        pieces = (self.client.map(getitem, parts, [at] * len(parts)) for at in range(count))
        return ClusterShards(self.client, [self.client.submit(list, own) for own in pieces])

    def _submit(self, function: Callable[..., Any], args: tuple[Any, ...]) -> list[Any]:
        # As a task of its own, the call travels once to each worker, however many shards it has.
        (call,) = ClusterShards.of(self.client, [_Call(function, *args)]).futures
        return self.client.map(_run, [call] * len(self.futures), self.futures, pure=False)


@contextmanager
def connect(scheduler: str, workers: int | None = None) -> Iterator[Any]:
    """Yield a Dask client for a scheduler's address. `local` starts workers on loopback instead."""
    distributed = import_extra("distributed", "dask")
    with ExitStack() as stack:
        target = scheduler
        if scheduler == "local":
            with _uninterrupted():
                target = stack.enter_context(_local_cluster(distributed, workers))
        try:
            client = distributed.Client(target, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise LowliftError(
                f"cannot reach the scheduler {scheduler}: {first_line(error)}"
            ) from None
        yield stack.enter_context(client)


def _local_cluster(distributed: Any, workers: int | None) -> Any:
    return distributed.LocalCluster(
        n_workers=workers or available_cores(),
        threads_per_worker=1,
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    )


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends, since a half-started cluster cannot be closed.

    Workers started meanwhile inherit the signal mask, so a later Ctrl-C reaches only this process,
    which then shuts them down.
    """
    if not hasattr(signal, "pthread_sigmask") or current_thread() is not main_thread():
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would unblock the signal.
    pressed: list[object] = []
    handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
    if pressed:
        raise KeyboardInterrupt
