"""The errors that a user can act on."""


class LowliftError(ValueError):
    """Bad input or options. The message is one line that names the cause."""


class MemoryLimitError(LowliftError):
    """The work would need more memory than it may take."""
