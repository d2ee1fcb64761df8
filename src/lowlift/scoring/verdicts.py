"""Fixed confidences, for findings that a rule decides without the scorer."""

from enum import StrEnum


class Verdict(StrEnum):
    TAUGHT = "taught"  # A person has asked for this change.
    PLAIN = "plain"  # The text can mean nothing else.
    LIKELY = "likely"  # The suggestion is one of two readings, or loses something.
    ODD = "odd"  # The cell is unlike its column, but nothing says that it is wrong.
    POSSIBLE = "possible"  # The two texts may well be two things.


CONFIDENCES = {
    Verdict.TAUGHT: 0.995,
    Verdict.PLAIN: 0.99,
    Verdict.LIKELY: 0.6,
    Verdict.ODD: 0.5,
    Verdict.POSSIBLE: 0.3,
}
