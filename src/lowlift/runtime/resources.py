"""What a job may use of the machine, and where it reports progress."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from threading import Event, Lock

from lowlift.errors import LowliftError
from lowlift.options import Progress
from lowlift.runtime.limits import available_cores, available_memory

DEFAULT_MEMORY_SHARE = 0.6


@dataclass(frozen=True)
class Resources:
    """One job's threads, memory limit and progress callback. None takes the default."""

    threads: int | None = None
    memory_limit: int | str | None = None
    progress: Progress | None = None
    _is_stopped: Event = field(default_factory=Event, init=False, compare=False)
    _reporting: Lock = field(default_factory=Lock, init=False, compare=False)

    def __post_init__(self) -> None:
        if self.threads is not None and self.threads < 1:
            raise LowliftError(f"threads must be 1 or more, not {self.threads}")
        if self.memory_limit is not None:
            parse_bytes(self.memory_limit)

    @cached_property
    def workers(self) -> int:
        return self.threads or available_cores()

    @cached_property
    def memory(self) -> int:
        """The bytes that a search may hold."""
        if self.memory_limit is not None:
            return parse_bytes(self.memory_limit)
        return int(DEFAULT_MEMORY_SHARE * available_memory())

    def report(self, stage: str, done: int = 0, total: int = 1) -> None:
        """Pass progress to the callback, or raise `CancelledError` if the job has been stopped."""
        if self._is_stopped.is_set():
            raise CancelledError
        if self.progress:
            with self._reporting:
                self.progress(stage, done, total)

    def map[Task, Result](
        self,
        stage: str,
        function: Callable[[Task], Result],
        tasks: Sequence[Task],
        are_brief: bool = False,
    ) -> Iterator[Result]:
        """Run the tasks on the job's threads, and yield their results in the order of the tasks.

        Progress is reported under the name `stage`. Only a few results are held at a time. Tasks
        that `are_brief` stay on this thread, since others would only wait for the GIL.
        """
        self.report(stage, 0, len(tasks))
        results = (
            map(function, tasks)
            if are_brief or min(len(tasks), self.workers) <= 1
            else self._on_threads(function, tasks)
        )
        for done, result in enumerate(results, 1):
            self.report(stage, done, len(tasks))
            yield result

    def from_both_ends[Result](self, works: Sequence[Callable[[], Result]]) -> list[Result]:
        """Do the works, another thread from the first on, and this one from the last back.

        So the longest should be at the ends. They are for work that often holds the GIL, to which
        a third thread would add nothing, and they may call `map`.
        """
        if self.workers == 1:
            return [work() for work in works]
        waiting, results = deque(enumerate(works)), dict[int, Result]()

        def work_off(take: Callable[[], tuple[int, Callable[[], Result]]]) -> None:
            while True:
                try:
                    at, work = take()
                except IndexError:
                    return
                results[at] = work()

        with ThreadPoolExecutor(1) as thread:
            other = thread.submit(work_off, waiting.popleft)
            try:
                work_off(waiting.pop)
                other.result()
            except BaseException:
                waiting.clear()
                self._is_stopped.set()  # Work stops at its next report, so Ctrl-C acts quickly.
                raise
        return [results[at] for at in range(len(works))]

    def _on_threads[Task, Result](
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> Iterator[Result]:
        running: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                running.append(self._pool.submit(function, task))
                if len(running) > 4 * self.workers:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        """The job's own thread pool, so that concurrent callers share nothing.

        Its threads end when the job is garbage-collected.
        """
        return ThreadPoolExecutor(self.workers)

    def __reduce__(self) -> tuple[object, ...]:
        return Resources, (self.threads, self.memory_limit)


def parse_bytes(size: int | str) -> int:
    """Read a size such as 500MB or 4GiB."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if not match or not float(match[1]):
        raise LowliftError(f"the memory limit must be a size such as 500MB or 4GiB, not {size!r}")
    power = "kmgt".index(match[2]) + 1 if match[2] else 0
    return int(float(match[1]) * (1024 if match[3] else 1000) ** power)
