"""The one layer through which tables are read and written."""

from lowlift.files.opening import Data, open_source
from lowlift.files.outputs import atomic_output, check_outputs
from lowlift.files.source import Source

__all__ = ["Data", "Source", "atomic_output", "check_outputs", "open_source"]
