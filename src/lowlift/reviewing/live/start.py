"""What a review is given by the function that starts it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lowlift.reviewing.live.history import Replayer
from lowlift.reviewing.live.looks import Proposing
from lowlift.rules import Rules
from lowlift.scanning.deciding import Detection
from lowlift.steps.recipe import Finished


@dataclass(frozen=True)
class Outputs:
    """How the result may be written."""

    table: Path  # unless the person names another
    check: Callable[..., None]  # It refuses paths that are inputs, or cannot be written.
    write: Callable[[Finished, Path, Path | None], None]  # the table, and its log
    next_input: Sequence[str]  # the words of a command that read the next file as this one
    scan_flags: Sequence[str]  # and those that scan it likewise


@dataclass(frozen=True)
class Scanned:
    """What a review starts from."""

    replayer: Replayer
    detection: Detection
    proposing: Proposing
    rules: Rules  # as given, with the steps and the refusals that the options add
    outputs: Outputs
