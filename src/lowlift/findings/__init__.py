"""The findings table: the result of a scan, the log of a repair, and the input of apply."""

from lowlift.findings.schema import SCHEMA, edits_of, fingerprints, locate
from lowlift.findings.storage import write_findings

__all__ = ["SCHEMA", "edits_of", "fingerprints", "locate", "write_findings"]
