"""The one layer through which tables are read and written."""

from lowlift.files.source import Data, Source, open_source

__all__ = ["Data", "Source", "open_source"]
