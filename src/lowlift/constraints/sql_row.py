"""A row of the user's table, as a constraint's SQL test sees it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lowlift.domains.dates.sql import iso_text
from lowlift.domains.profiles import Profile
from lowlift.domains.sql import folded, session_text, trimmed
from lowlift.domains.sql_cells import cell_text, label_steps, lacks

ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_ISO_MOMENT = re.compile(rf"{ISO_DAY.pattern}( \d\d:\d\d:.*)?")


@dataclass(frozen=True)
class SqlRow:
    """Gives SQL for the cells of a row, and keeps track of the columns that must be parsed."""

    source: str  # the table, for a FROM clause
    profiles: Mapping[str, Profile]
    values: Mapping[str, Sequence[str]]  # the labels that the learned table had
    parsed_views: dict[str, str] = field(default_factory=dict)  # by column name

    def text(self, name: str) -> str:
        """The cell's text, without the spaces around it."""
        return trimmed(cell_text(self.profiles[name]))

    def known_text(self, name: str) -> str:
        """The same, but blank if it is missing."""
        return f"CASE WHEN {self.is_missing(name)} THEN '' ELSE {self.text(name)} END"

    def text_to_compare(self, name: str, texts: Sequence[str]) -> str:
        """The cell's whole text, in the same form as these."""
        are_dates = all(map(_ISO_MOMENT.fullmatch, texts))
        return iso_text(name) if are_dates else session_text(name)

    def is_missing(self, name: str) -> str:
        return lacks(self.profiles[name])

    def parsed(self, name: str, step: str = "amount") -> str:
        """One of the `label_steps`: by default the cell's number, or its days since 1970."""
        view = self.parsed_views.setdefault(name, f"lowlift_bins_{len(self.parsed_views) + 1}")
        return f"{view}.{step}"

    def join(self, name: str) -> str:
        """The clause that a query needs in order to use what `parsed` has given for a column."""
        view = self.parsed_views[name]
        return f"LEFT JOIN {view} ON {view}.cell = {session_text(name)}"

    def select(self, outputs: str = "t.*") -> list[str]:
        """The lines of a query up to its WHERE, for the tests that have been written so far."""
        views = self.parsed_views.items()
        clauses = [one for name, view in views for one in self._parsing(self.profiles[name], view)]
        return [
            *(["WITH " + ",\n".join(clauses)] if clauses else []),
            f"SELECT {outputs} FROM {self.source}",
            *map(self.join, self.parsed_views),
        ]

    def _parsing(self, profile: Profile, name: str) -> list[str]:
        """WITH clauses that give each distinct text of a column its number and its bin's label.

        Each step is one clause, and the last is called `name`. They are materialized, since a
        database would otherwise expand each step within the next.
        """
        cells = f"{session_text(profile.name)} AS cell, {cell_text(profile)} AS spelt"
        queries = [f"SELECT DISTINCT {cells} FROM {self.source}"]
        steps = {"plain": folded("spelt")} | label_steps(profile)
        views = [f"{name}_{at}" for at in range(len(steps))]
        queries += [
            f"SELECT *, {step} AS {own} FROM {view}"
            for (own, step), view in zip(steps.items(), views, strict=True)
        ]
        return [
            f"{view} AS MATERIALIZED ({query})"
            for view, query in zip([*views, name], queries, strict=True)
        ]
