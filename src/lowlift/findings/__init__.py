"""The findings table: the result of a scan, the log of a repair, and the input of apply."""

from lowlift.findings.reading import Decisions, read_decisions
from lowlift.findings.schema import SCHEMA, edits_of, locate, with_effects, with_types
from lowlift.findings.storage import write_findings

__all__ = [
    "SCHEMA",
    "Decisions",
    "edits_of",
    "locate",
    "read_decisions",
    "with_effects",
    "with_types",
    "write_findings",
]
