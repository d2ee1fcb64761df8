"""SQL that tests and bins a column's cells as `check` does."""

from lowlift.domains.profiles import Profile
from lowlift.domains.sql import SqlSteps, among, folded, number
from lowlift.sql_text import sql


def cell_text(profile: Profile) -> str:
    return profile.domain.sql_text(profile.name)


def lacks(profile: Profile) -> str:
    """Return an SQL test for the rows whose value in this column is missing."""
    return is_missing(folded(cell_text(profile)), profile)


def is_missing(plain: str, profile: Profile) -> str:
    return among(plain, folded_markers(profile))


def folded_markers(profile: Profile) -> list[str]:
    return sorted({"", *(marker.strip().lower() for marker in profile.missing)})


def label_steps(profile: Profile) -> SqlSteps:
    """Return the steps that compute a cell's `amount` (days, for a date) and its bin's `label`."""
    steps = profile.domain.sql_steps()
    steps["amount"] = f"CASE WHEN NOT {is_missing('plain', profile)} THEN {steps['amount']} END"
    edges = [number(edge / profile.domain.scale) for edge in profile.edges]
    *labels, last = (sql(t"{label}") for label in profile.bin_labels())
    cases = [
        f"{is_missing('plain', profile)} THEN ''",
        "amount IS NULL THEN 'other text'",
        *(f"amount < {edge} THEN {label}" for edge, label in zip(edges, labels, strict=True)),
    ]
    return steps | {"label": f"CASE WHEN {' WHEN '.join(cases)} ELSE {last} END"}
