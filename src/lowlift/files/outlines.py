"""What an undo needs of an input beside its cells and their types, such as its header's bytes.

Each kind of source has its own `Outline`. The log of a recipe holds it as JSON.
"""

import msgspec

from lowlift.table.draft import Draft


class Outline(msgspec.Struct, tag=True, tag_field="of", omit_defaults=True):
    def as_text(self) -> str:
        return msgspec.json.encode(self).decode()


def former_outline[Kind: Outline](draft: Draft, kind: type[Kind]) -> Kind | None:
    """The outline of the input that a draft restores, unless that input was of another kind."""
    try:
        return msgspec.json.decode(draft.former_outline or "", type=kind)
    except msgspec.DecodeError:
        return None
