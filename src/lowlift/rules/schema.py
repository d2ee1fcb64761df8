"""The schema of a rules file. Each domain, step and constraint is its own stored form."""

from collections.abc import Iterator, Sequence
from itertools import chain, starmap
from pathlib import Path

from msgspec import Struct

from lowlift.constraints import Constraint, Dependency, Impossible
from lowlift.constraints.forbidden import as_labels
from lowlift.constraints.implied import with_implied
from lowlift.domains import Domain
from lowlift.domains.profiles import Combination, ImpliedProfile, Profile, Role
from lowlift.domains.stated import stated_domain
from lowlift.errors import LowliftError
from lowlift.files.outputs import PathName
from lowlift.findings.rejections import Rejection
from lowlift.rules.model import RuleSet, with_constraints
from lowlift.steps import Fix, Step

FORMAT, VERSION = "lowlift-rules", 3


def is_toml(path: PathName) -> bool:
    return Path(path).suffix.lower() == ".toml"


class StoredColumn[AnyDomain: Domain](Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    role: str
    domain: AnyDomain | None = None
    notation: str | None = None  # short for a domain of plain numbers or of dates
    missing: tuple[str, ...] = ()
    edges: tuple[float | str, ...] = ()  # numbers, or ISO dates
    exact: tuple[float | str, ...] = ()
    values: list[str] | None = None

    @staticmethod
    def of(profile: Profile, values: Sequence[str] | None) -> StoredColumn[Domain]:
        return StoredColumn(
            name=profile.name,
            role=profile.role.value,
            missing=profile.missing,
            domain=profile.domain,
            edges=tuple(map(profile.domain.stored, profile.edges)),
            exact=tuple(map(profile.domain.stored, profile.exact)),
            values=None if values is None else list(values),
        )

    def profile(self) -> Profile:
        name, roles = self.name, [role.value for role in Role]
        if self.role not in roles:
            raise LowliftError(f"the role of {name!r} must be one of {', '.join(roles)}")
        role = Role(self.role)
        domain = stated_domain(name, role, self.domain, self.notation)
        edges, exact = (
            tuple(sorted(set(domain.parse_bounds(name, part)))) for part in (self.edges, self.exact)
        )
        return Profile(name, role, "as the rules say", self.missing, domain, edges, exact)


class Document[AnyFix: Fix, AnyStep: Step, AnyConstraint: Constraint, AnyDomain: Domain](
    Struct, kw_only=True, forbid_unknown_fields=True
):
    """A whole file, with the parts that people edit first."""

    format: str = FORMAT
    version: int = VERSION
    key: str | None = None
    steps: Sequence[AnyStep] = ()
    impossible: Sequence[Combination] = ()
    legitimate: Sequence[Combination] = ()
    fixes: Sequence[AnyFix] = ()
    rejected: Sequence[Rejection] = ()
    declined: Sequence[AnyStep] = ()
    columns: Sequence[StoredColumn[AnyDomain]] = ()
    constraints: Sequence[AnyConstraint] = ()
    learned: str = ""  # a checksum of each constraint that a scan wrote, to tell them from others


def as_document(rules: RuleSet) -> Document[Fix, Step, Constraint, Domain]:
    # The forbidden combinations come last, since there may be thousands.
    constraints = [*starmap(Dependency, rules.dependencies), *rules.limits, *rules.forbidden]
    return Document(
        key=rules.key,
        impossible=rules.impossible,
        legitimate=rules.legitimate,
        steps=rules.steps,
        fixes=rules.fixes,
        rejected=rules.rejections,
        declined=rules.declined,
        columns=[
            StoredColumn.of(one, rules.values.get(one.name))
            for one in rules.columns.values()
            if not isinstance(one, ImpliedProfile)
        ],
        constraints=[one.for_writing(rules.columns) for one in constraints],
        learned=" ".join(sorted(rules.learned)),
    )


def as_rules(document: Document[Fix, Step, Constraint, Domain]) -> RuleSet:
    """Refuse what has the right types but could not work, such as a rule on an unknown column."""
    columns = {one.name: one.profile() for one in document.columns}
    if len(columns) < len(document.columns):
        raise LowliftError("two columns have the same name")
    combinations = map(Impossible, [*document.impossible, *document.legitimate])
    columns = with_implied(columns, [*combinations, *document.constraints])
    for name in _named_columns(document):
        if name not in columns:
            raise LowliftError(f"{name!r} is not among its columns")
    for rejection in document.rejected:
        rejection.require_complete()
    rules = RuleSet(
        columns,
        {one.name: one.values for one in document.columns if one.values is not None},
        document.key,
        [Impossible(items).after_reading(columns).items for items in document.impossible],
        [as_labels(items, columns) for items in document.legitimate],
        lessons=[*document.fixes, *document.rejected],
        steps=tuple(document.steps),
        learned=frozenset(document.learned.split()),
        declined=tuple(document.declined),
    )
    return with_constraints(rules, (one.after_reading(columns) for one in document.constraints))


def _named_columns(document: Document[Fix, Step, Constraint, Domain]) -> Iterator[str]:
    return chain(
        filter(None, [document.key]),
        *((one.column, *one.other_columns) for one in document.fixes),
        # A review's recipe declares no columns, and yet has rejections.
        *((one.column, *one.where, *one.columns) for one in document.rejected if document.columns),
    )
