"""What a scan learned, kept for checking other tables."""

from lowlift.rules.stored import Rules

__all__ = ["Rules"]
