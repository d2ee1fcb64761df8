"""What must hold in a table. There is a file for each kind of constraint."""

from lowlift.constraints.code_pattern import CodePattern
from lowlift.constraints.constraint import Constraint
from lowlift.constraints.dependency import Dependency
from lowlift.constraints.forbidden import Forbidden, Impossible
from lowlift.constraints.range import Range
from lowlift.constraints.reference import Reference
from lowlift.constraints.relation import Relation

CONSTRAINTS: list[type[Constraint]] = [
    Forbidden,
    Dependency,
    Relation,
    Range,
    CodePattern,
    Reference,
]
"""Every kind of constraint that is learned, or that the `constraints` of a rules file may hold."""

__all__ = [
    "CONSTRAINTS",
    "CodePattern",
    "Constraint",
    "Dependency",
    "Forbidden",
    "Impossible",
    "Range",
    "Reference",
    "Relation",
]
