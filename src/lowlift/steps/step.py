"""What every step can do. Each kind of step has a file beside this one."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import ClassVar

import msgspec
from msgspec.structs import fields, force_setattr

from lowlift.errors import LowliftError
from lowlift.phrases import shown
from lowlift.table.draft import Draft

type Texts = tuple[str, ...]
"""A field that lists names or values. A person may give it a single one."""

type Pairs = tuple[tuple[str, str], ...]
"""A field that lists pairs of texts. A program may give it a mapping."""


class Step(
    msgspec.Struct, frozen=True, tag_field="do", forbid_unknown_fields=True, omit_defaults=True
):
    """A change to a table that can be shown, applied, stored and replayed.

    A scan proposes steps, examples and decisions teach them, and a person may write them. The kinds
    are the classes of `lowlift.steps`, such as `Recase`, `Split` and `DropDuplicates`.

    Examples
    --------
    >>> from lowlift.steps import Recase
    >>> step = Recase("city", "upper")
    >>> step.action, step.describe()
    ('case', 'city: write in upper case')
    """

    merges_rows: ClassVar[bool] = False  # It may both drop rows and change the cells of others.

    def __post_init__(self) -> None:
        for field in _fields(type(self)):
            given = getattr(self, field.name)
            if field.type is Texts:
                texts = tuple(given) if isinstance(given, Iterable) else (given,)
                if not all(isinstance(text, str) for text in texts):
                    raise LowliftError(f"{self._title()} needs {field.name!r} as texts")
                force_setattr(self, field.name, (given,) if isinstance(given, str) else texts)
            elif field.type is Pairs:
                pairs = given.items() if isinstance(given, Mapping) else given
                force_setattr(self, field.name, tuple(map(tuple, pairs)))
            elif field.type is str and not isinstance(given, str):
                raise LowliftError(f"{self._title()} needs {field.name!r} as one text")
        if needed := self._lacks():
            raise LowliftError(f"{self._title()} needs {needed}")

    @property
    def action(self) -> str:
        """The name of its kind in a rules file, such as trim or date."""
        return str(self.__struct_config__.tag)

    def describe(self) -> str:
        """Put the step in words."""
        return self._words()

    def run(self, draft: Draft) -> Draft:
        """Return the table after this step of a recipe.

        Parameters
        ----------
        draft : Draft
            The table after the steps before it.
        """
        raise NotImplementedError

    def _title(self) -> str:
        return f"the step {self.action!r}"

    def _words(self) -> str:
        raise NotImplementedError

    def _lacks(self) -> str | None:
        """What is wrong with the fields, as the end of the sentence "The step needs ..."."""
        return None


class ColumnStep(Step, frozen=True):
    """A step that is about one column."""

    column: str

    def describe(self) -> str:
        return f"{shown(self.column)}: {self._words()}"

    def _title(self) -> str:
        return f"{super()._title()} for {self.column!r}"


_fields = cache(fields)
