"""What the page may ask of a session. The page names each kind of request by its class."""

from typing import Annotated, Any

import msgspec

from lowlift.reviewing.live.session import Session
from lowlift.reviewing.live.work import Decision
from lowlift.steps import Step

type Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 40)]


class Request(
    msgspec.Struct, tag_field="ask", tag=True, rename="camel", forbid_unknown_fields=True
):
    def answer(self, session: Session) -> Any:
        raise NotImplementedError


class Deciding(Request):
    """A request that adds a decision to the history."""

    def decision(self, session: Session) -> Decision[Step]:
        raise NotImplementedError

    def answer(self, session: Session) -> dict[str, Any]:
        stage = session.decide(self.decision(session))
        effect = f" ({stage.effect})" * bool(stage.effect)
        return {"message": stage.entry.title + effect, "remarks": stage.remarks}
