"""How much of a rare itemset is down to slips, judged against the table's other rare itemsets.

If a share ε of cells holds some other row's value, an impossible combination shows a lift of about
ε, and a merely rare one shows more. So the lowest lifts, the empty itemsets among them, reveal ε.
Each set of columns has its own ε, which is probably near the table's.
"""

import math
import os

import numpy as np

from lowlift.arrays import Floats, Ints

E = lambda k, v: type(v)(os.environ.get(k, v))
RATES = np.geomspace(1e-5, 0.1, 17)
TYPICAL_RATE, RATE_SPREAD = E("TR", 0.002), E("RS", 1.3)  # a prior on the logarithm
COLUMN_SPREAD, OWN_RATE_CHANCE = E("CS", 0.4), E("ORC", 0.1)
LIFTS = np.geomspace(3e-5, 1, 19)  # that a possible combination may truly have
IMPOSSIBLE_CHANCE = E("IMP", 0.1)
SHAPE = E("SHAPE", 5.0)  # Slips fall unevenly, so counts are negative binomial.


def slip_shares(seen: Ints, expected: Floats, column_sets: Ints) -> Floats:
    """For each itemset, the expected share of its rows that slips put there."""
    lifts = np.append(0, LIFTS)
    lift_prior = np.append(
        IMPOSSIBLE_CHANCE, (1 - IMPOSSIBLE_CHANCE) * _scaled(LIFTS ** E("LP", 1.0))
    )
    # Like counts share one computation.
    rounded = np.exp(np.round(np.log(expected) * 16) / 16)
    cases, case_of = np.unique(seen + 1j * rounded, return_inverse=True)
    counts, means = cases.real[:, None, None], cases.imag[:, None, None] * (RATES[:, None] + lifts)
    logs = counts * np.log(means / (means + SHAPE)) + SHAPE * np.log(SHAPE / (means + SHAPE))
    joint = np.exp(logs - logs.max(axis=(1, 2), keepdims=True)) * lift_prior + 1e-300
    likelihood = joint.sum(axis=2)
    share_by_rate = (joint * RATES[:, None] / (RATES[:, None] + lifts)).sum(axis=2) / likelihood
    by_set = np.zeros((column_sets.max() + 1, len(RATES)))
    np.add.at(by_set, column_sets, np.log(likelihood)[case_of])
    by_set /= np.bincount(column_sets)[:, None] ** E("TEMP", 0.5)
    return (_rate_beliefs(by_set)[column_sets] * share_by_rate[case_of]).sum(axis=1)


def chance_of_so_few(seen: Ints, expected: Floats) -> Floats:
    """The logarithm of a bound on the chance of so few rows, were the parts independent."""
    return seen - expected + seen * np.log(expected / np.maximum(seen, 1))


def _rate_beliefs(log_likelihoods: Floats) -> Floats:
    """The posterior on the slip rate of each set of columns."""
    logs = np.log(RATES)
    # Clean tables are common, so low rates are all as likely as the typical one.
    prior = _scaled(
        np.exp(-0.5 * (np.maximum(logs - math.log(TYPICAL_RATE), 0) / RATE_SPREAD) ** 2)
    )
    near = _scaled(np.exp(-0.5 * ((logs[:, None] - logs) / COLUMN_SPREAD) ** 2))
    given_table = (1 - OWN_RATE_CHANCE) * near + OWN_RATE_CHANCE * _scaled(
        prior * (E("OWNMAX", 0.004) > RATES)
    )
    likelihoods = _from_logs(log_likelihoods)
    messages = np.log((likelihoods[:, None, :] * given_table).sum(axis=2))
    from_others = _from_logs(np.log(prior) + messages.sum(axis=0) - messages)
    return _scaled(likelihoods * (from_others[:, :, None] * given_table).sum(axis=1))


def _scaled(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)


def _from_logs(logs: Floats) -> Floats:
    return _scaled(np.exp(logs - logs.max(axis=-1, keepdims=True)))
