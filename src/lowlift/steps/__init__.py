"""Changes to a table that can be shown, applied, stored and replayed."""

from lowlift.steps.case import Recase
from lowlift.steps.cut import Cut
from lowlift.steps.dates import ReformatDates
from lowlift.steps.ending import DropEnd
from lowlift.steps.fractions import DropNoise, DropZeros
from lowlift.steps.keep import Keep
from lowlift.steps.layout import Layout
from lowlift.steps.move import Move
from lowlift.steps.numbers import ReformatNumbers
from lowlift.steps.rename import Rename
from lowlift.steps.replace import Replace, ReplaceEnd, ReplaceStart
from lowlift.steps.step import Step
from lowlift.steps.trim import Trim

STEPS: list[type[Step]] = [
    Trim,
    DropZeros,
    DropNoise,
    Keep,
    Recase,
    ReformatDates,
    ReformatNumbers,
    Layout,
    DropEnd,
    Cut,
    ReplaceStart,
    ReplaceEnd,
    Replace,
    Move,
    Rename,
]
"""Every kind of step. Of two that explain some corrections equally, the earlier is learned."""

__all__ = [
    "STEPS",
    "Cut",
    "DropEnd",
    "DropNoise",
    "DropZeros",
    "Keep",
    "Layout",
    "Move",
    "Recase",
    "ReformatDates",
    "ReformatNumbers",
    "Rename",
    "Replace",
    "ReplaceEnd",
    "ReplaceStart",
    "Step",
    "Trim",
]
