"""The report: one self-contained page on which another person reviews a scan."""
