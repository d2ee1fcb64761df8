"""What a scan learned, kept for checking other tables."""

from lowlift.rules.model import Forbidden, Rules

__all__ = ["Forbidden", "Rules"]
