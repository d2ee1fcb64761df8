"""Detectors propose and measure. They set no confidence, and know no other detector."""
