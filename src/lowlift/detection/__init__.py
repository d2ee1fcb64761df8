"""Finding wrong cells: the detectors, and the scan that runs them. Start at `detect.py`."""
