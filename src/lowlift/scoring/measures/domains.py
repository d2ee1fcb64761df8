"""What a candidate's column holds. Every forest has these features."""

import numpy as np

from lowlift.arrays import Ints
from lowlift.domains import DigitCodes, Prose
from lowlift.domains.domain import Domain
from lowlift.domains.verbatim import Verbatim
from lowlift.domains.words import Words
from lowlift.evidence.profiled import ProfiledTable
from lowlift.scoring.features import declare
from lowlift.scoring.hypotheses import Changes, Measurements
from lowlift.text.rewritings import Proof, Rewriting

# These are traits and not kinds, so that a new domain needs no new fit.
DOMAIN_FEATURES = declare("""
    holds_words holds_prose holds_verbatim holds_codes holds_dates holds_amounts
""")


def measure_domains(changes: Changes) -> Measurements:
    return describe_domains(changes.table, changes.columns)


def describe_domains(table: ProfiledTable, columns: Ints) -> Measurements:
    traits = np.array([_traits(profile.domain) for profile in table.profiles], np.float64)
    return dict(zip(DOMAIN_FEATURES, traits[columns].T, strict=True))


def _traits(domain: Domain) -> list[bool]:
    is_label = domain.is_text and domain.proofs.get(Rewriting.TYPO, Proof.TEXT) >= Proof.WITNESS
    return [
        isinstance(domain, Words),
        isinstance(domain, Prose),
        isinstance(domain, Verbatim),
        is_label or isinstance(domain, DigitCodes),
        domain.is_date,
        domain.is_quantity and domain.is_text,
    ]
