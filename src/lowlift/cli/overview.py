"""What a scan's output opens with: what looks wrong in each column, and in how many rows."""

from lowlift.cli.terminal import aligned, wrapped
from lowlift.phrases import counted, cut, share, shown, some_values
lazy from lowlift import ScanResult
lazy from lowlift.findings.faults import IS_UNLIKELY, fault_of_findings, main_faults

MOST_COLUMNS = 10
MOST_SOUND_COLUMNS = 6
LONGEST_NAME = 21


def describe_faults(found: ScanResult, is_applied: bool) -> list[str]:
    """A line for each sort of fault in each column, the column with most suspect rows first."""
    dataset = found._job.dataset
    cells = found._detection.cells.filter(~IS_UNLIKELY).with_columns(fault_of_findings())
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
        for place, (fault, is_accepted, count) in enumerate(main_faults(own)):
            fate = ("fixed" if is_applied else "can fix") if is_accepted else "to check"
            rows.append(
                [name * (not place), fault, f"{count:,}", share(count, dataset.height), fate]
            )
    lines = [opening, "", *aligned(rows, right=[2, 3])]
    if more := len(columns[MOST_COLUMNS:]):
        lines.append(f"and fewer rows in {counted(more, 'more column')}")
    return [*lines, *_sound_columns(found, set(cells["column"])), ""]


def _sound_columns(found: ScanResult, suspect: set[int]) -> list[str]:
    ignored = found._detection.analysis.settings.ignore
    names = [one.name for at, one in enumerate(found.columns) if at not in suspect]
    names = [name for name in names if name not in ignored]
    return wrapped(f"Nothing stands out in {some_values(names, MOST_SOUND_COLUMNS)}.") * bool(names)
