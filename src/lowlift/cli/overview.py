"""What a scan's output opens with: what looks wrong in each column, and in how many rows."""

lazy import polars as pl

from lowlift.cli.terminal import aligned, wrapped
from lowlift.options import WORTH_A_LOOK
from lowlift.phrases import counted, cut, share, shown, some_values
lazy from lowlift import ScanResult

MOST_COLUMNS = 10
MOST_FAULTS = 3  # in one column
MOST_SOUND_COLUMNS = 6
LONGEST_NAME = 21

_FAULTS = {
    "spaces": "stray spaces",
    "letter case": "mixed upper and lower case",
    "punctuation": "uneven punctuation",
    "spelling": "misspelt or garbled text",
    "format": "written in another format",
    "name": "several names for one thing",
    "group": "disagrees with related rows",
    "fill": "blank, but other rows tell",
    "combination": "unlikely beside another cell",
    "relation": "does not fit another column",
    "outlier": "far from the usual values",
    "junk": "unlike the other values",
    "misplaced": "in the wrong place",
    "reference": "not in the reference",
    "sentinel": "a stand-in for a blank",
    "text": "words among numbers or dates",
    "duplicate": "repeats an earlier row",
    "missing": "missing, but required",
    "taught": "follows from your fixes",
}


def describe_faults(found: ScanResult, is_applied: bool) -> list[str]:
    """A line for each sort of fault in each column, the column with most suspect rows first."""
    dataset = found._job.dataset
    cells = found._detection.cells.filter(pl.col("accept") | (pl.col("confidence") >= WORTH_A_LOOK))
    size = counted(dataset.height, "row")
    if cells.is_empty():
        return [f"Nothing stands out in the table's {size}.", ""]
    suspect = cells["row"].n_unique()
    opening = f"Something looks wrong in {suspect:,} of {size} ({share(suspect, dataset.height)})."
    columns = cells.partition_by("column")
    columns.sort(key=lambda own: (-own["row"].n_unique(), own["column"][0]))
    rows = [["Column", "What looks wrong", "Rows", "Share", ""]]
    for own in columns[:MOST_COLUMNS]:
        at = own["column"][0]
        name = "(whole rows)" if at < 0 else cut(shown(dataset.names[at]), LONGEST_NAME)
        for place, (fault, is_accepted, count) in enumerate(_faults(own)):
            fate = ("fixed" if is_applied else "can fix") if is_accepted else "to check"
            rows.append(
                [name * (not place), fault, f"{count:,}", share(count, dataset.height), fate]
            )
    lines = [opening, "", *aligned(rows, right=[2, 3])]
    if more := len(columns[MOST_COLUMNS:]):
        lines.append(f"and fewer rows in {counted(more, 'more column')}")
    return [*lines, *_sound_columns(found, set(cells["column"])), ""]


def _faults(cells: pl.DataFrame) -> list[tuple[str, bool, int]]:
    """One column's faults in words, each with whether it is accepted and its number of rows."""
    # To a reader, a group that supplies a blank or shows up a typo is no disagreement.
    by_effect = pl.col("effect").replace_strict(
        {"fill": "fill", "respell": "spelling"}, default=None
    )
    topic = pl.coalesce(
        pl.when(pl.col("kind").is_in(["group", "combination"])).then(by_effect), "topic"
    )
    cells = cells.with_columns(fault=topic.replace_strict(_FAULTS, default="suspect values"))

    def counts(cells: pl.DataFrame) -> pl.DataFrame:
        rows = cells.group_by("fault", "accept").agg(rows=pl.col("row").n_unique())
        return rows.sort(-pl.col("rows").cast(pl.Int64), "fault", "accept")

    if len(every := counts(cells)) <= MOST_FAULTS + 1:
        return every.rows()
    first = every.head(MOST_FAULTS)
    rest = cells.join(first, on=["fault", "accept"], how="anti")
    return first.rows() + counts(rest.with_columns(fault=pl.lit("other faults"))).rows()


def _sound_columns(found: ScanResult, suspect: set[int]) -> list[str]:
    ignored = found._detection.analysis.settings.ignore
    names = [one.name for at, one in enumerate(found.columns) if at not in suspect]
    names = [name for name in names if name not in ignored]
    return wrapped(f"Nothing stands out in {some_values(names, MOST_SOUND_COLUMNS)}.") * bool(names)
