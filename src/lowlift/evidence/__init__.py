"""The profiled table, and the statistics of it that several detectors share."""
