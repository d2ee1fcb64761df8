"""Whether a column's numbers name things, so that they must stay as they are written."""

from lowlift.domains.cells import Cells
from lowlift.domains.headings import heads_labels


def are_labels(cells: Cells) -> bool:
    return heads_labels(cells.name) or bool(cells.values.str.contains(r"^0\d").any())
