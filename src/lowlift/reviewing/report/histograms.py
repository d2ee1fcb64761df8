"""The histogram of each column that has outliers, and where in it each of them lies."""

from lowlift.reviewing.charts import Histogram, histogram
from lowlift.reviewing.report.subject import Subject


def histograms(subject: Subject) -> tuple[dict[int, int], dict[str, Histogram]]:
    """The bin of each outlier, by its place in the findings, and the histograms by column name."""
    cells = subject.detection.cells.with_row_index("place").filter(kind="outlier")
    table = subject.detection.analysis.respelled
    bins: dict[int, int] = {}
    by_column = {}
    for (at,), own in cells.partition_by("column", as_dict=True).items():
        name = table.dataset.names[at]
        if name not in subject.hidden and (drawn := histogram(table.columns[at])):
            by_column[name], bins_of_values = drawn
            items = table.dataset.column_items(own["row"].to_numpy(), at)
            places = bins_of_values[items - table.dataset.offsets[at]]
            bins.update(zip(own["place"], places.tolist(), strict=True))
    return bins, by_column
