"""Changes to a table that can be shown, applied, stored and replayed."""

from lowlift.steps.case import Recase
from lowlift.steps.columns import DropColumns, RenameColumn, TidyNames
from lowlift.steps.compute import Compute
from lowlift.steps.cut import Cut
from lowlift.steps.dates import ReformatDates
from lowlift.steps.dedupe import Dedupe
from lowlift.steps.ending import DropEnd
from lowlift.steps.fill import FillDown, FillFromGroup
from lowlift.steps.fix import Fix
from lowlift.steps.fractions import DropNoise, DropZeros
from lowlift.steps.keep import Keep
from lowlift.steps.layout import Layout
from lowlift.steps.mapping import Map
from lowlift.steps.missing import SetMissing
from lowlift.steps.move import Move
from lowlift.steps.numbers import ReformatNumbers
from lowlift.steps.parts import Extract, Split
from lowlift.steps.patterns import ReplacePattern
from lowlift.steps.read_date import ReadDate
from lowlift.steps.read_number import ReadNumber
from lowlift.steps.rename import Rename
from lowlift.steps.replace import Replace, ReplaceEnd, ReplaceStart
from lowlift.steps.rows import DropDuplicates, DropEmpty, DropRows, DropStray
from lowlift.steps.set_types import SetTypes
from lowlift.steps.step import Step
from lowlift.steps.tagged import DropTagged, MergeTagged, SetCells
from lowlift.steps.trim import Trim

FIXES: list[type[Fix]] = [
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
    ReplacePattern,
    Move,
    Rename,
]
"""The kinds of fix. Of two that explain some corrections equally, the earlier is learned."""

STEPS: list[type[Step]] = [
    SetMissing,
    Map,
    SetCells,
    Extract,
    FillDown,
    FillFromGroup,
    ReadNumber,
    ReadDate,
    DropDuplicates,
    DropEmpty,
    DropStray,
    DropRows,
    DropTagged,
    Dedupe,
    MergeTagged,
    RenameColumn,
    TidyNames,
    DropColumns,
    Split,
    Compute,
    SetTypes,
]
"""The other kinds of step, which only a recipe can hold."""

__all__ = [
    "FIXES",
    "STEPS",
    "Compute",
    "Cut",
    "Dedupe",
    "DropColumns",
    "DropDuplicates",
    "DropEmpty",
    "DropEnd",
    "DropNoise",
    "DropRows",
    "DropStray",
    "DropTagged",
    "DropZeros",
    "Extract",
    "FillDown",
    "FillFromGroup",
    "Fix",
    "Keep",
    "Layout",
    "Map",
    "MergeTagged",
    "Move",
    "ReadDate",
    "ReadNumber",
    "Recase",
    "ReformatDates",
    "ReformatNumbers",
    "Rename",
    "RenameColumn",
    "Replace",
    "ReplaceEnd",
    "ReplacePattern",
    "ReplaceStart",
    "SetCells",
    "SetMissing",
    "SetTypes",
    "Split",
    "Step",
    "TidyNames",
    "Trim",
]
