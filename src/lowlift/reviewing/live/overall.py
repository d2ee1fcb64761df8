"""Requests about the review as a whole: its counts, and its history."""

from typing import Any

from lowlift.findings.faults import Tally
from lowlift.phrases import counted
from lowlift.reviewing.live.asking import Request
from lowlift.reviewing.live.session import Session


class Revision(Request):
    """Every reply has the revision, so this asks for no more than that."""

    def answer(self, session: Session) -> None:
        return None


class Status(Request):
    def answer(self, session: Session) -> dict[str, Any]:
        state = session.state
        return {
            "rows": state.draft.height,
            "columns": state.draft.names,
            "tally": Tally.of(state.findings),
            "decisions": len(state.work.standing),
            "canUndo": bool(state.work.switched),
            "isSaved": session.saved_recipe == state.recipe,
        }


class History(Request):
    """The entries in the order of the recipe, with those that were taken back."""

    def answer(self, session: Session) -> list[dict[str, Any]]:
        stages = {stage.entry.key: stage for stage in session.state.stages}
        return [
            {
                "key": key,
                "title": title,
                "isMade": key in stages,
                "effect": stages[key].effect if key in stages else "",
                "remarks": stages[key].remarks if key in stages else [],
            }
            for key, title, _ in session.state.entries
        ]


class TakeBack(Request):
    key: str

    def answer(self, session: Session) -> dict[str, Any]:
        return _switched(session, session.take_back(self.key))


class MakeAgain(Request):
    key: str

    def answer(self, session: Session) -> dict[str, Any]:
        return _switched(session, session.make_again(self.key))


class Undo(Request):
    def answer(self, session: Session) -> dict[str, Any]:
        return _switched(session, session.undo())


def _switched(session: Session, keys: tuple[str, ...]) -> dict[str, Any]:
    first, *others = keys
    verb = "Took back" if first in session.state.work.taken_back else "Made again"
    title = next((one.title for one in session.state.entries if one.key == first), "a step")
    more = f", with {counted(len(others), 'later step')} resting on it" * bool(others)
    return {"message": f"{verb}: {title}{more}"}
