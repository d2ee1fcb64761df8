"""The state of a review, which nothing but a `Session` holds or changes."""

from collections.abc import Iterable
from functools import partial
from itertools import starmap
from pathlib import Path
from zlib import crc32

import polars as pl
from msgspec.structs import replace

from lowlift.arrays import Ints
from lowlift.errors import LowliftError
from lowlift.proposals.catalogue import propose
from lowlift.reviewing.live.facets import Facet, Facets
from lowlift.reviewing.live.history import Entry, FailedEntryError, Stage, written_for
from lowlift.reviewing.live.looks import Look
from lowlift.reviewing.live.matching import Matched
from lowlift.reviewing.live.safe_fixes import fixing_entries, is_taken_back
from lowlift.reviewing.live.start import Scanned
from lowlift.reviewing.live.state import Followed, State
from lowlift.reviewing.live.tracking import Tracker, are_dismissed
from lowlift.reviewing.live.work import Decision, Work, WorkFile
from lowlift.steps import Step
from lowlift.steps.stored import step_text
from lowlift.table.draft import Draft


class Session:
    """Each change is on disk before anyone sees it, and one that fails changes nothing."""

    def __init__(self, scanned: Scanned, file: WorkFile) -> None:
        self.scanned, self.file, self.revision = scanned, file, 0
        self.replayer, self.source = scanned.replayer, scanned.replayer.source
        self.analysis = scanned.detection.analysis
        self.selections: dict[bytes, Ints] = {}  # the latest, by how the page named them
        self.saved_recipe: list[Step] | None = None
        self.matched: Matched | None = None
        self._facets = Facets(self.analysis.respelled)
        self.first_look = Look.of(self.replayer.start, scanned.detection, scanned.proposing)
        self._next_id = len(self.first_look.findings)  # Another tab may still show earlier ones.
        self._fixes = self.first_look.findings.filter("accept")
        self._fixing = self._fixes["id"], self._entries_for(self._fixes)
        self._given = list(starmap(_given_entry, enumerate(scanned.rules.steps)))
        entries = self._entries(Work(), self._fixes)
        stages = self.replayer.stages(entries, [])
        self._first = self._followed(self.first_look, stages)
        self.state = State(Work(), entries, stages, self._last(stages), self._fixes, self._first)
        try:
            self.state = self._after(file.read())
        except FailedEntryError as error:
            raise LowliftError(
                f"your earlier work in {file.path} does not fit this table and these options "
                f"({error}); give the same options, or name a new file with `work`"
            ) from None

    @property
    def draft(self) -> Draft:
        return self.state.draft

    @property
    def declined(self) -> list[Step]:
        decided = (step for one in self.state.work.standing.values() for step in one.declined)
        return list(dict.fromkeys([*self.scanned.rules.declined, *decided]))

    def facet(self, name: str) -> Facet:
        return self._facets.of(self.draft, self.draft.column(name))

    def decide(self, decision: Decision[Step]) -> Stage:
        work = self.state.work
        switched = (*work.switched, (str(len(work.decisions)),))
        self._commit(replace(work, decisions=(*work.decisions, decision), switched=switched))
        return self.state.stages[-1]

    def take_back(self, key: str) -> tuple[str, ...]:
        """Take back an entry, with the later ones that rest on it, and return all their keys."""
        stages = self.state.stages
        if key not in (keys := [stage.entry.key for stage in stages]):
            raise LowliftError("that was taken back already, perhaps in another tab")
        at = keys.index(key)
        gone = (key, *written_for(stages[at], stages[at + 1 :]))
        while True:
            try:
                return self._switch(gone, (*self.state.work.switched, gone))
            except FailedEntryError as error:
                gone += (error.entry.key,)

    def make_again(self, key: str) -> tuple[str, ...]:
        if key not in self.state.work.taken_back:
            raise LowliftError("that was made again already, perhaps in another tab")
        return self._switch((key,), (*self.state.work.switched, (key,)))

    def undo(self) -> tuple[str, ...]:
        """Reverse the last decision, or the last taking back."""
        if not (switched := self.state.work.switched):
            raise LowliftError("there is nothing to undo")
        return self._switch(switched[-1], switched[:-1])

    def look_again(self) -> None:
        old = self.state
        proposing = partial(propose, declined=self.declined, done=old.recipe)
        look = old.followed.look.again(
            self.draft, self.analysis.original, old.doubts, proposing, self._next_id
        )
        self._next_id += len(look.detection.cells)
        followed = self._followed(look, old.stages)
        self.state = State(old.work, old.entries, old.stages, old.draft, old.fixes, followed)
        self.revision += 1

    def note_saved(self, files: Iterable[Path]) -> None:
        written = {str(path): path.stat().st_mtime_ns for path in files}
        self._commit(replace(self.state.work, written=self.state.work.written | written))
        self.saved_recipe = self.state.recipe

    def _switch(
        self, keys: tuple[str, ...], switched: tuple[tuple[str, ...], ...]
    ) -> tuple[str, ...]:
        work = self.state.work
        self._commit(replace(work, taken_back=work.taken_back ^ set(keys), switched=switched))
        return keys

    def _commit(self, work: Work[Step]) -> None:
        state = self._after(work)
        self.file.write(work)
        self.state = state
        self.revision += 1

    def _after(self, work: Work[Step]) -> State:
        dismissals = (one for one in work.dismissals if one.is_fix)
        fixes = self._fixes.filter(~are_dismissed(self._fixes, dismissals))
        entries = self._entries(work, fixes)
        standing = [one for one in entries if one.key not in work.taken_back]
        stages = self.replayer.stages(standing, self.state.stages)
        fixes = fixes.filter(~is_taken_back(work))
        followed = self.state.followed
        if standing[: len(followed.entries)] != followed.entries:  # It saw another table.
            followed = self._first
        return State(work, entries, stages, self._last(stages), fixes, followed)

    def _entries(self, work: Work[Step], fixes: pl.DataFrame) -> list[Entry]:
        if not fixes["id"].equals(self._fixing[0]):
            self._fixing = fixes["id"], self._entries_for(fixes)
        return [
            *self._fixing[1],
            *self._given,
            *(Entry(str(at), one.title, one.steps) for at, one in enumerate(work.decisions)),
        ]

    def _entries_for(self, fixes: pl.DataFrame) -> list[Entry]:
        general = [step for steps, _ in self.analysis.history for step in steps]
        saved = [*self.scanned.detection.guidance.steps, *self.analysis.settings.knowledge.steps]
        return list(fixing_entries(self.replayer.start, fixes, general, saved))

    def _followed(self, look: Look, stages: list[Stage]) -> Followed:
        tracker = Tracker(look, self._last(stages), self._facets)
        return Followed(look, tracker, [stage.entry for stage in stages])

    def _last(self, stages: list[Stage]) -> Draft:
        return stages[-1].after if stages else self.replayer.start


def _given_entry(at: int, step: Step) -> Entry:
    """To take it back says nothing of another step that a later recipe has in its place."""
    return Entry(f"given {at} {crc32(step_text(step).encode()):08x}", step.describe(), (step,))
