"""The report: one self-contained page on which a person reviews a scan."""

from lowlift.report.page import write_report
from lowlift.report.subject import Subject

__all__ = ["Subject", "write_report"]
