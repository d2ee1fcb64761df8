"""Repair: copying values from clean rows (donors) into dirty ones, making nothing forbidden."""
