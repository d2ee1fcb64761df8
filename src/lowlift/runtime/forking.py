"""Keeping the API usable in a forked process.

Polars' threads do not survive a fork, and its next query would wait for them for ever. So where
Polars was loaded before the fork, each call runs in a fresh interpreter and its result comes back
pickled.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import wraps
from pkgutil import resolve_name

from lowlift.errors import LowliftError

_has_lost_threads = False


def _note_fork() -> None:
    global _has_lost_threads
    _has_lost_threads = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)


def refuse_after_fork(work: str) -> None:
    """For work whose result cannot come back from a fresh interpreter."""
    if _has_lost_threads:
        raise LowliftError(f"{work} cannot be used in a forked process; spawn it")


def fork_safe[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Make a function run in a fresh interpreter if a fork has cost Polars its threads.

    Such a call reports no progress, and refuses the arguments `choose` and `client`.
    """

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if not _has_lost_threads:
            return function(*args, **kwargs)
        if kwargs.get("choose") or kwargs.get("client"):
            refuse_after_fork("choose and client")
        kwargs.pop("progress", None)
        request = pickle.dumps((f"{function.__module__}:{function.__qualname__}", args, kwargs))
        command = [sys.executable, "-P", "-c", f"import {__name__}; {__name__}._serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        error, result = pickle.loads(
            subprocess.check_output(command, input=request, env=environment)
        )
        if error:
            raise error
        return result

    return call


def _serve() -> None:
    """In the fresh interpreter, run the call pickled on stdin, and pickle the outcome to stdout."""
    name, args, kwargs = pickle.load(sys.stdin.buffer)
    found = resolve_name(name)
    function = getattr(found, "func", None) or getattr(found, "fget", found)  # of a property
    try:
        reply = None, function(*args, **kwargs)
    except (LowliftError, TypeError) as error:
        reply = error, None  # type: ignore[assignment]
    pickle.dump(reply, sys.stdout.buffer)
    gc.freeze()  # The caller would wait while the libraries' objects are collected at exit.
