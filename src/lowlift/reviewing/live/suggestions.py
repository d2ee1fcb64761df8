"""Requests about whole steps: proposed by a scan, implied by a decision, or asked for."""

from contextlib import suppress
from typing import Any

import msgspec
import polars as pl

from lowlift.errors import LowliftError
from lowlift.phrases import counted
from lowlift.proposals.proposal import is_settled
from lowlift.reviewing.live.asking import Count, Deciding, Request
from lowlift.reviewing.live.forms import COLUMN_FORMS, TABLE_FORMS, steps_of_form
from lowlift.reviewing.live.previews import changes_between, is_by_value, preview
from lowlift.reviewing.live.session import Session
from lowlift.reviewing.live.work import Decision
from lowlift.steps import Map, Rename, SetCells, Step
from lowlift.steps.exact import renaming
from lowlift.steps.stored import parse_steps, step_text
from lowlift.teaching.offers import offers_after

FIRST_CHANGES = 6


class Proposals(Request):
    """The steps that could finish the table. The page asks for the preview of each."""

    def answer(self, session: Session) -> list[dict[str, Any]]:
        state, declined = session.state, session.declined
        return [
            {"aim": one.aim, "steps": step_text(one.steps), "columns": one.columns}
            for one in state.followed.look.proposals
            if not is_settled(one, declined, state.recipe)
        ]


class Preview(Request):
    """None if the steps no longer fit the table, or would change nothing in it."""

    title: str
    steps: str
    most: Count = FIRST_CHANGES

    def answer(self, session: Session) -> dict[str, Any] | None:
        with suppress(LowliftError):
            found = preview(session, self.title, parse_steps(self.steps), self.most)
            return found if found["effect"] else None
        return None


class Offers(Request):
    """What the last decision may imply for the rest of its column."""

    def answer(self, session: Session) -> list[dict[str, Any]]:
        stages = session.state.stages
        if not stages or stages[-1].entry.key not in session.state.work.standing:
            return []
        entry, before, after, *_ = stages[-1]
        if not entry.steps or not all(isinstance(x, Rename | Map | SetCells) for x in entry.steps):
            return []
        changes = changes_between(before, after)
        if changes["column"].n_unique() != 1:
            return []
        name = changes["column"][0]
        values = session.facet(name).coded.values
        return [
            preview(session, text, steps, FIRST_CHANGES)
            for text, steps in offers_after(name, values, changes["value", "suggestion"].rows())
        ]


class Forms(Request):
    def answer(self, session: Session) -> dict[str, Any]:
        return {
            subject: [{"label": form.label, "fields": form.fields} for form in forms]
            for subject, forms in (("column", COLUMN_FORMS), ("table", TABLE_FORMS))
        }


class TryForm(Request):
    label: str
    column: str | None = None
    answers: dict[str, Any] = msgspec.field(default_factory=dict)

    def answer(self, session: Session) -> dict[str, Any]:
        steps = steps_of_form(self.label, self.column, self.answers)
        title = "; ".join(step.describe() for step in steps)
        return preview(session, title, steps, FIRST_CHANGES)


class MakeSteps(Deciding):
    """Make steps that were previewed, but `leave` some values as they are."""

    title: str
    steps: str
    leave: tuple[str, ...] = ()

    def decision(self, session: Session) -> Decision[Step]:
        steps = parse_steps(self.steps)
        if not self.leave:
            return Decision(self.title, tuple(steps))
        after = session.replayer.run(session.draft, steps).draft
        changes = changes_between(session.draft, after)
        if not is_by_value(session.draft, after, changes):
            raise LowliftError("this step cannot leave some values out")
        wanted = changes.filter(~pl.col("value").is_in(self.leave))["value", "suggestion"]
        return Decision(
            f"{self.title}, but for {counted(len(self.leave), 'value')}",
            tuple(renaming(changes["column"][0], dict(wanted.rows()))),
        )


class DeclineSteps(Deciding):
    title: str
    steps: str

    def decision(self, session: Session) -> Decision[Step]:
        return Decision(f"Do not {self.title}", declined=tuple(parse_steps(self.steps)))


class LookAgain(Request):
    def answer(self, session: Session) -> dict[str, Any]:
        session.look_again()
        return {"message": "Checked the table as it now is"}
