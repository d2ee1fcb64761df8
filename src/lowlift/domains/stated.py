"""The domain that a rules file states for a column: in full, or by a role and a notation."""

from lowlift.domains import Categories, Dates, DigitCodes, Domain, Names, Numbers
from lowlift.domains.dates.formats import is_date_format
from lowlift.domains.numbers.grammar import DECIMAL_MARKS
from lowlift.domains.profiles import Role
from lowlift.errors import LowliftError

_BY_ROLE = {Role.NUMBER: Numbers(), Role.DATE: Dates(), Role.NAME: Names(), Role.KEY: Names()}


def stated_domain(name: str, role: Role, domain: Domain | None, notation: str | None) -> Domain:
    """Refuse a domain that could not be mined in its role."""
    if notation is not None:
        if domain:
            raise LowliftError(f"give the column {name!r} a domain or a notation, but not both")
        return _from_notation(name, role, notation)
    domain = domain or _BY_ROLE.get(role, Categories())
    binned_role = Role.DATE if domain.is_date else Role.NUMBER if domain.is_quantity else None
    if role in (Role.NUMBER, Role.DATE) and role is not binned_role:
        raise LowliftError(f"the {role} column {name!r} cannot hold {domain.kind}")
    if isinstance(domain, Dates) and not is_date_format(domain.format):
        raise LowliftError(f"the dates of {name!r} need a format such as %d/%m/%Y")
    return domain


def _from_notation(name: str, role: Role, notation: str) -> Domain:
    if notation in DECIMAL_MARKS and role is not Role.DATE:
        return DigitCodes(notation) if role in (Role.NAME, Role.KEY) else Numbers(notation)
    if role is not Role.NUMBER and is_date_format(notation):
        return Dates(notation)
    raise LowliftError(f"{notation!r} is no notation for the {role} column {name!r}")
