"""What several kinds of step ask of a draft."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from lowlift.arrays import Flags
from lowlift.domains.column import Margins, ProfiledColumn
from lowlift.domains.missing import is_missing, markers_for
from lowlift.domains.roles import profile_column
from lowlift.files.export import are_plain
from lowlift.phrases import counted, shown
from lowlift.table.coded import CodedTexts
from lowlift.table.dataset import Dataset
from lowlift.table.draft import CellType, Draft
from lowlift.table.encoding import unsorted_codes


def profiled(draft: Draft, names: Sequence[str] = ()) -> tuple[Dataset, list[ProfiledColumn]]:
    """Some of the draft's columns, or all, with what each now holds."""
    dataset = Dataset.from_table(draft.as_table(names))
    return dataset, [
        ProfiledColumn(profile_column(name, values, counts), values, counts, Margins())
        for name, values, counts in zip(dataset.names, dataset.values, dataset.counts, strict=True)
    ]


def with_corrected_cells(draft: Draft, name: str, cells: CodedTexts) -> Draft:
    """A column keeps the type that an earlier step gave it, if that holds the new texts too."""
    type = draft.column(name).type
    fitting: tuple[CellType | None, ...] = ("integer", "number") if type == "integer" else (type,)
    kept = next((one for one in fitting if one and are_plain(cells.values, one)), None)
    return draft.with_cells(name, cells, kept)


def are_missing(values: pl.Series) -> Flags:
    """Flag the values that are blank, or a marker such as NULL."""
    return is_missing(values, markers_for(values))


def remarking_on(
    draft: Draft, cells: CodedTexts, is_named: pl.Series | Flags, sentence: str
) -> Draft:
    """If any value is flagged, add a remark, with the count of its cells in place of the {}."""
    if not np.any(np.asarray(is_named)):
        return draft
    rows = cells.rows_where(is_named)
    counts = sentence.replace("{}", counted(len(rows), "cell"), 1)
    return draft.remarking(f"{counts}, such as {shown(cells.text(rows[:1])[0])}", rows[0])


def equality_codes(draft: Draft, names: Sequence[str]) -> pl.DataFrame:
    """A number for each cell of some columns, which is the same exactly if the text is."""
    codes = {}
    for at, name in enumerate(names):
        cells = draft.cells(name)
        # The input's values are distinct already, unless they stayed on a cluster.
        if draft.column(name).cells or draft.dataset.withheld:
            codes[str(at)] = unsorted_codes(cells.values).gather(cells.codes)
        else:
            codes[str(at)] = pl.Series(cells.codes)
    return pl.DataFrame(codes)


def lack_all(draft: Draft, names: Sequence[str]) -> Flags:
    """Flag the rows in which every one of these columns is missing."""
    is_lacking = np.ones(draft.height, np.bool_)
    for name in names:
        cells = draft.cells(name)
        is_lacking &= are_missing(cells.values)[cells.codes]
        if not is_lacking.any():
            break
    return is_lacking
