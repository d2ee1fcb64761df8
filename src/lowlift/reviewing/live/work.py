"""A person's work on a table, and the file that has it after each decision."""

from hashlib import sha256
from pathlib import Path
from typing import Literal, Union

import filelock
import msgspec
import platformdirs
from msgspec import Struct

from lowlift.errors import LowliftError
from lowlift.files import Source, atomic_output
from lowlift.files.permissions import OWNER_ONLY
from lowlift.steps import FIXES, STEPS, Step
from lowlift.table.dataset import Dataset
from lowlift.table.row_tags import row_hashes


class Dismissal(Struct, frozen=True):
    """Findings that a person has said no to. `is_fix` if Lowlift had made their changes."""

    column: str  # as the input names it, and empty for whole rows
    kind: str
    is_fix: bool
    rows: tuple[str, ...]  # their tags


class Regrouping(Struct, frozen=True):
    """Values of a column that a person has put together, and apart from all others."""

    column: int | str  # its `identity`
    groups: tuple[tuple[str, ...], ...]


class Decision[AnyStep: Step](Struct, frozen=True, omit_defaults=True):
    title: str
    steps: tuple[AnyStep, ...] = ()
    dismissed: tuple[Dismissal, ...] = ()
    declined: tuple[AnyStep, ...] = ()  # proposed steps
    regrouped: Regrouping | None = None
    distinct_rows: tuple[tuple[str, ...], ...] = ()  # groups of tags that are not one thing


class Work[AnyStep: Step](Struct, frozen=True, forbid_unknown_fields=True):
    """Each entry of the history has a *key*. That of a decision is its place in `decisions`."""

    format: Literal["lowlift-review"] = "lowlift-review"
    version: Literal[1] = 1
    decisions: tuple[Decision[AnyStep], ...] = ()
    taken_back: frozenset[str] = frozenset()
    # For each action in turn, the keys that it made or took back.
    switched: tuple[tuple[str, ...], ...] = ()
    written: dict[str, int] = {}  # the files that Save wrote, each with its time in nanoseconds

    @property
    def standing(self) -> dict[str, Decision[AnyStep]]:
        """The decisions that are not taken back, by key."""
        keyed = ((str(at), one) for at, one in enumerate(self.decisions))
        return {key: one for key, one in keyed if key not in self.taken_back}

    @property
    def dismissals(self) -> list[Dismissal]:
        return [one for decision in self.standing.values() for one in decision.dismissed]


class WorkFile:
    """The file of one review, which no other may use meanwhile."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = filelock.FileLock(f"{path}.lock", mode=0o600, thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except filelock.Timeout:
            raise LowliftError(
                "this table is open in another review; use its page, or stop it there"
            ) from None
        except OSError as error:
            raise LowliftError(f"cannot keep work in {path}: {error.strerror}") from None

    def read(self) -> Work[Step]:
        if not self.path.exists():
            return Work()
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=Work[Union[*FIXES, *STEPS]])  # type: ignore[valid-type]
        except (msgspec.MsgspecError, OSError) as error:
            raise LowliftError(
                f"{self.path} is damaged, or holds no review's work ({error}); "
                "name another file with `work`"
            ) from None

    def write(self, work: Work[Step]) -> None:
        with atomic_output(self.path, OWNER_ONLY) as temporary:
            temporary.write_bytes(msgspec.json.encode(work, enc_hook=dict))

    def close(self) -> None:
        self._lock.release()


def usual_work_path(source: Source, dataset: Dataset) -> Path:
    """A file among the user's own, for this table as it now is. A changed table starts afresh."""
    place = source.path.resolve() if source.path else source.name
    name = sha256(msgspec.json.encode([str(place), dataset.names]) + row_hashes(dataset).tobytes())
    folder = platformdirs.user_state_path("lowlift") / "reviews"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise LowliftError(
            f"cannot keep work in {folder}: {error.strerror}; name a file with `work`"
        ) from None
    return folder / f"{name.hexdigest()[:24]}.json"
