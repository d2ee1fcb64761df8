"""Platt scaling: a line through a forest's log odds, so that they hold on real tables."""

import numpy as np

from lowlift.arrays import Flags, Floats

STEADINESS = 2.0  # how firmly a few labels leave the line where it was
ROUNDS = 50


def fit_line(log_odds: Floats, is_right: Flags) -> tuple[float, float]:
    """Return the slope and intercept. The forest must not have seen these origins."""
    inputs, unchanged = np.column_stack([log_odds, np.ones(len(log_odds))]), np.array([1.0, 0.0])
    line = np.zeros(2)
    for _ in range(ROUNDS):  # Newton's method
        chances = 1 / (1 + np.exp(-inputs @ line))
        slope = inputs.T @ (is_right - chances) - STEADINESS * (line - unchanged)
        bend = (inputs.T * chances * (1 - chances)) @ inputs + STEADINESS * np.eye(2)
        line += np.linalg.solve(bend, slope)
    return float(line[0]), float(line[1])
