"""What both pages open with: each column, what it holds, and what is wrong in it."""

from collections.abc import Sequence

import msgspec
import numpy as np
import polars as pl

from lowlift.domains.column import ProfiledColumn
from lowlift.domains.profiles import Role
from lowlift.findings.cells import WHOLE_ROW
from lowlift.findings.faults import IS_UNLIKELY, main_faults
from lowlift.phrases import share
from lowlift.reviewing.charts import Histogram, commonest, histogram

_PLAINER = {
    "unknown": "text",
    "prose": "free text",
    "links": "web addresses",
    "emails": "e-mail addresses",
    "digit codes": "codes",
    "checked digits": "checked codes",
    "phone digits": "phones",
    "postal digits": "postal codes",
}


class Content(msgspec.Struct, rename="camel"):
    """What a column holds."""

    name: str
    domain: str
    distinct_values: int
    missing_rows: int
    histogram: Histogram | None
    commonest: Sequence[tuple[str | None, int]]

    @classmethod
    def of(cls, column: ProfiledColumn) -> Content:
        profile = column.profile
        kind = _PLAINER.get(profile.domain.kind, profile.domain.kind)
        drawn = histogram(column) if profile.is_quantity else None
        return cls(
            profile.name,
            "not checked" if profile.role is Role.IGNORED else kind,
            int(np.count_nonzero(column.counts)),
            int(column.counts.sum()) - column.known_rows,
            drawn[0] if drawn else None,
            [] if drawn else commonest(column),
        )

    def without_values(self) -> Content:
        """The same, with a chart that has no labels."""
        drawn = self.histogram and msgspec.structs.replace(self.histogram, labels=[])
        bars = [(None, rows) for _, rows in self.commonest]
        return msgspec.structs.replace(self, histogram=drawn, commonest=bars)


class Summary(msgspec.Struct, rename="camel"):
    """A line of the overview. With no `content`, it is about whole rows."""

    content: Content | None
    open_rows: int
    open_share: str
    fixed_rows: int
    faults: list[tuple[str, bool, int]]
    is_unchecked: bool = False  # A step has added the column since the last scan.


def overview(contents: Sequence[Content], findings: pl.DataFrame, height: int) -> list[Summary]:
    """Sum up each column, the worst first. A finding's `column` is a place among the contents."""
    by_column = findings.filter(~IS_UNLIKELY).partition_by("column", as_dict=True)
    summaries = [
        _summary(content, by_column.get((at,)), height) for at, content in enumerate(contents)
    ]
    if (WHOLE_ROW,) in by_column:
        summaries.append(_summary(None, by_column[WHOLE_ROW,], height))
    return sorted(summaries, key=lambda one: (-one.open_rows, -one.fixed_rows))


def _summary(content: Content | None, findings: pl.DataFrame | None, height: int) -> Summary:
    if findings is None:
        return Summary(content, 0, share(0, height), 0, [])
    rows, is_fixed = findings["row"], findings["accept"]
    open_rows, fixed_rows = rows.filter(~is_fixed).n_unique(), rows.filter(is_fixed).n_unique()
    return Summary(content, open_rows, share(open_rows, height), fixed_rows, main_faults(findings))
