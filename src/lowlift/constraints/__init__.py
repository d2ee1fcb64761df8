"""What must hold in a table. There is a file for each kind of constraint."""

from lowlift.constraints.blanks import Blanks
from lowlift.constraints.code_pattern import CodePattern
from lowlift.constraints.constraint import Constraint
from lowlift.constraints.dependency import Dependency
from lowlift.constraints.forbidden import Forbidden, Impossible
from lowlift.constraints.in_domain import InDomain
from lowlift.constraints.level import Level
from lowlift.constraints.one_of import OneOf
from lowlift.constraints.range import Range
from lowlift.constraints.reference import Reference
from lowlift.constraints.relation import Relation
from lowlift.constraints.repeats import Repeats
from lowlift.constraints.required import Required
from lowlift.constraints.unique import Unique

CONSTRAINTS: list[type[Constraint]] = [
    Forbidden,
    Dependency,
    Relation,
    Range,
    CodePattern,
    Reference,
    Unique,
    Required,
    InDomain,
    OneOf,
    Level,
    Blanks,
    Repeats,
]
"""Every kind of constraint that is learned, or that the `constraints` of a rules file may hold."""

__all__ = [
    "CONSTRAINTS",
    "Blanks",
    "CodePattern",
    "Constraint",
    "Dependency",
    "Forbidden",
    "Impossible",
    "InDomain",
    "Level",
    "OneOf",
    "Range",
    "Reference",
    "Relation",
    "Repeats",
    "Required",
    "Unique",
]
