"""How plain a case is, as a detector's rule judges it without measurements."""

from enum import StrEnum


class Verdict(StrEnum):
    TAUGHT = "taught"  # A person has asked for this change.
    PLAIN = "plain"  # The text can mean nothing else.
    PROBABLE = "probable"  # Strong evidence points to the suggestion, and to no other.
    LIKELY = "likely"  # The suggestion is one of two readings, or loses something.
    VIOLATION = "violation"  # The row breaks a saved rule, which does not say how to mend it.
    ODD = "odd"  # The cell is unlike its column, but nothing says that it is wrong.
    POSSIBLE = "possible"  # The two texts may well be two things.
    EXPOSED = "exposed"  # The row looks odd only once other rows have been changed.
