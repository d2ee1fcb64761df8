"""Estimating what share of a rare itemset's rows are errors, from all the table's rare itemsets.

If a share ε of cells holds some other row's value, an impossible combination shows a lift of about
ε, and a merely rare one shows more. So the lowest lifts, including those of itemsets with no rows,
reveal ε. Each value that errors replace has its own ε, with a prior centred on the table's.
"""

import math

import numpy as np

from lowlift.arrays import Floats, Ints

RATES = np.geomspace(1e-5, 0.1, 17)
TYPICAL_RATE, RATE_SPREAD = 0.002, 1.3  # a prior on the logarithm of the table's rate
VALUE_SPREAD = 0.4
# The prior probability that a value's rate is unrelated to the table's, and the limit on such a
# rate. A higher one is believed only if it shows all over the table.
OWN_RATE_CHANCE, HIGHEST_OWN_RATE = 0.1, 0.004
TRUE_LIFTS = np.append(0, np.geomspace(3e-5, 1, 19))
# The initial prior odds of a true lift of 0, against a lift spread evenly up to 1.
FIRST_IMPOSSIBLE_ODDS = 0.11
ROUNDS = 4
SHAPE = 5.0  # Errors fall unevenly, so counts are negative binomial.


def error_shares(seen: Ints, expected: Floats, replaced: Ints) -> Floats:
    """Return for each itemset the posterior mean of the share of its rows that are errors.

    `seen` is its support, and `expected` its support at a lift of 1. `replaced` numbers the true
    values that the errors would have replaced. Itemsets with the same number share an error rate.
    """
    # Round the expected counts, so that similar itemsets share one computation.
    rounded = np.exp(np.round(np.log(expected) * 16) / 16)
    cases, case_of = np.unique(seen + 1j * rounded, return_inverse=True)
    lifts = RATES[:, None] + TRUE_LIFTS
    counts, means = cases.real[:, None, None], cases.imag[:, None, None] * lifts
    logs = counts * np.log(means / (means + SHAPE)) + SHAPE * np.log(SHAPE / (means + SHAPE))
    fits = np.exp(logs - logs.max(axis=(1, 2), keepdims=True)) + 1e-300
    impossible_odds = FIRST_IMPOSSIBLE_ODDS
    for _ in range(ROUNDS):
        joint = fits * (_scaled(TRUE_LIFTS) + impossible_odds * (TRUE_LIFTS == 0))
        likelihood = joint.sum(axis=2)
        beliefs = _rate_beliefs(_by_value(np.log(likelihood)[case_of], replaced))[replaced]
        # In a table of hard rules, with few combinations that are merely rare, more are impossible.
        impossible = (beliefs * (joint[:, :, 0] / likelihood)[case_of]).sum()
        ratio = (impossible + 3) / (len(seen) - impossible + 3)
        impossible_odds = FIRST_IMPOSSIBLE_ODDS * np.clip(ratio / 2, 1, 8)
    share_by_rate = (joint * RATES[:, None] / lifts).sum(axis=2) / likelihood
    return (beliefs * share_by_rate[case_of]).sum(axis=1)


def _by_value(log_likelihoods: Floats, replaced: Ints) -> Floats:
    by_value = np.column_stack([np.bincount(replaced, one) for one in log_likelihoods.T])
    # One value's itemsets overlap, so their evidence is not independent, and is discounted.
    return by_value / np.sqrt(np.bincount(replaced))[:, None]


def _rate_beliefs(log_likelihoods: Floats) -> Floats:
    """The posterior on the error rate of each replaced value."""
    logs = np.log(RATES)
    # Clean tables are common, so low rates are all as likely as the typical one.
    excess = np.maximum(logs - math.log(TYPICAL_RATE), 0)
    prior = _scaled(np.exp(-0.5 * (excess / RATE_SPREAD) ** 2))
    near = _scaled(np.exp(-0.5 * ((logs[:, None] - logs) / VALUE_SPREAD) ** 2))
    own = _scaled(np.where(RATES < HIGHEST_OWN_RATE, prior, 0))
    given_table = (1 - OWN_RATE_CHANCE) * near + OWN_RATE_CHANCE * own
    likelihoods = _from_logs(log_likelihoods)
    messages = np.log((likelihoods[:, None, :] * given_table).sum(axis=2))
    from_others = _from_logs(np.log(prior) + messages.sum(axis=0) - messages)
    return _scaled(likelihoods * (from_others[:, :, None] * given_table).sum(axis=1))


def _scaled(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)


def _from_logs(logs: Floats) -> Floats:
    return _scaled(np.exp(logs - logs.max(axis=-1, keepdims=True)))
