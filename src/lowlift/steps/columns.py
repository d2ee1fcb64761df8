"""Renaming and dropping whole columns."""

from dataclasses import replace

from msgspec import field

from lowlift.phrases import shown, some_values
from lowlift.steps.step import ColumnStep, Step, Texts
from lowlift.table.draft import Draft


class RenameColumn(ColumnStep, frozen=True, tag="rename column"):
    new: str = field(name="to")

    def _words(self) -> str:
        return f"call the column {shown(self.new)}"

    def run(self, draft: Draft) -> Draft:
        column = draft.column(self.column)
        draft.require_free(self.new)
        return draft.with_column(self.column, replace(column, name=self.new))


class TidyNames(Step, frozen=True, tag="tidy names"):
    """Trims each column's name, and writes any gap or line break within it as one space."""

    def _words(self) -> str:
        return "drop stray spaces and line breaks from the columns' names"

    @staticmethod
    def tidied(name: str) -> str:
        """Return the name as this step writes it.

        Parameters
        ----------
        name : str
            A column's name. One that has only spaces stays.
        """
        return " ".join(name.split()) or name

    def run(self, draft: Draft) -> Draft:
        for name in draft.names:
            if (new := self.tidied(name)) != name:
                draft = RenameColumn(name, new).run(draft)
        return draft


class DropColumns(Step, frozen=True, tag="drop columns"):
    columns: Texts

    def _words(self) -> str:
        return f"drop the column{'s' * (len(self.columns) > 1)} {some_values(self.columns, 5)}"

    def _lacks(self) -> str | None:
        return None if self.columns else "'columns'"

    def run(self, draft: Draft) -> Draft:
        return draft.without_columns(draft.chosen(self.columns))
