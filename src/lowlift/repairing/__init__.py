"""Repair: new values for dirty rows, from donors, that make nothing forbidden."""
