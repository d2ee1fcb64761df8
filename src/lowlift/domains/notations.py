"""The domain of a column for which a rules file gives only a role, and perhaps a notation."""

from lowlift.domains import Categories, Dates, DigitCodes, Domain, Names, Numbers
from lowlift.domains.dates.formats import is_date_format
from lowlift.domains.numbers.grammar import DECIMAL_MARKS
from lowlift.domains.profiles import Role
from lowlift.errors import LowliftError

_BY_ROLE = {Role.NUMBER: Numbers(), Role.DATE: Dates(), Role.NAME: Names(), Role.KEY: Names()}


def domain_from_notation(name: str, role: Role, notation: str | None) -> Domain:
    if notation is None:
        return _BY_ROLE.get(role, Categories())
    if notation in DECIMAL_MARKS and role is not Role.DATE:
        return DigitCodes(notation) if role in (Role.NAME, Role.KEY) else Numbers(notation)
    if role is not Role.NUMBER and is_date_format(notation):
        return Dates(notation)
    raise LowliftError(f"{notation!r} is no notation for the {role} column {name!r}")
