"""What an undo needs of an input beside its cells and their types, such as its header's bytes.

Each kind of source has its own `Outline`. The log of a recipe holds it as JSON.
"""

import msgspec

from lowlift.table.draft import RESTORED, Draft


class Outline(msgspec.Struct, tag=True, tag_field="of", omit_defaults=True):
    def as_text(self) -> str:
        return msgspec.json.encode(self).decode()


class LinesOutline(Outline):
    """Of a file whose rows are lines, among which may lie titles and blank lines."""

    gaps: list[int]  # as `Source.gaps`
    ends_open: bool  # whether the last line had no end

    def ends_after(self, draft: Draft) -> bool:
        """Whether the draft's last row comes back, and had no line end."""
        is_last = not self.gaps or self.gaps[-1] < draft.height
        return self.ends_open and is_last and bool(draft.rows[-1] == RESTORED)


def former_outline[Kind: Outline](draft: Draft, kind: type[Kind]) -> Kind | None:
    """The outline of the input that a draft restores, unless that input was of another kind."""
    try:
        return msgspec.json.decode(draft.former_outline or "", type=kind)
    except msgspec.DecodeError:
        return None
