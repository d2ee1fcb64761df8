"""Sharing a job's work among its threads."""

from functools import partial
from threading import Barrier, Event, current_thread

import pytest

from lowlift.runtime.resources import Resources


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("count", [0, 1, 40])
def test_each_work_is_done_once_and_keeps_its_place(threads, count):
    done = []

    def work(number):
        done.append(number)
        return number * number

    works = [partial(work, number) for number in range(count)]
    assert Resources(threads).from_both_ends(works) == [one * one for one in range(count)]
    assert sorted(done) == list(range(count))


def test_the_first_work_and_the_last_run_at_once():
    both = Barrier(2, timeout=30)

    def meet():
        both.wait()
        return current_thread()

    first, _, last = Resources(2).from_both_ends([meet, current_thread, meet])
    assert first is not last is current_thread()


def test_a_failure_stops_the_other_thread():
    resources, has_started, later = Resources(2), Event(), []

    def go_on():
        has_started.set()
        while True:
            resources.report("Going on")

    def fail():
        has_started.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        resources.from_both_ends([go_on, partial(later.append, 1), fail])
    assert not later


def test_a_failure_in_the_other_thread_is_raised():
    has_failed = Event()

    def fail():
        has_failed.set()
        raise ValueError

    with pytest.raises(ValueError):
        Resources(2).from_both_ends([fail, has_failed.wait])
