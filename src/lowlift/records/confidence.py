"""How sure it is that two records of a group are one entity. Only sure groups are merged."""

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from lowlift.arrays import Codes, Flags, Floats, Ints
from lowlift.records.comparing import CLOSE, DIFFERENT, EQUAL, HALF, MISSING, NEAR, Levels
from lowlift.records.grouping import MOST_SCORE
from lowlift.records.judging import Judge
from lowlift.records.pairs import halves
from lowlift.records.weights import Weights

# A confidence is the lower of what the score and the likeness allow.
SCORE_PER_ODDS = 1.5
LIKENESSES, CONFIDENCES = (0.45, 0.75, 0.85, 1), (0.55, 0.9, 0.96, 0.99)
DOUBTFUL, UNKNOWN = 0.8, 0.5
MOST_HOLDERS = 3
MOST_TYPOS = 2


def pair_confidences(
    judge: Judge, weights: Weights, entities: Codes, pairs: Ints, levels: Levels
) -> Floats:
    odds = np.exp(weights.scores(pairs, levels).clip(-MOST_SCORE, MOST_SCORE) / SCORE_PER_ODDS)
    by_likeness = np.interp(judge.likeness(levels), LIKENESSES, CONFIDENCES)
    confidences = np.minimum(odds / (1 + odds), by_likeness)
    is_plain = _are_named_alike(judge, levels) & ~_are_gainsaid(judge, pairs, levels)
    ceilings = np.where(is_plain, 1, DOUBTFUL)
    if not (judge.are_people or judge.is_told_fields):
        ceilings[~_share_a_rare_name(judge, entities, pairs, levels)] = UNKNOWN
    return np.minimum(confidences, ceilings)


def _naming_fields(judge: Judge) -> list[int]:
    fields = enumerate(judge.records.fields)
    return [at for at, one in fields if judge.is_told_fields or one.is_identifying]


def _are_named_alike(judge: Judge, levels: Levels) -> Flags:
    """Whether two fields name the same thing, or all that can. One similar name is too little."""
    naming = levels[:, _naming_fields(judge)]
    is_equal = (naming == EQUAL).any(axis=1) & np.isin(naming, (MISSING, EQUAL)).all(axis=1)
    return is_equal | ((naming >= NEAR).any(axis=1) & ((naming >= CLOSE).sum(axis=1) > 1))


def _share_a_rare_name(judge: Judge, entities: Codes, pairs: Ints, levels: Levels) -> Flags:
    """Two officers who were hired on one day have equal rows, if their names are left out."""
    naming, records = _naming_fields(judge), judge.records
    holders = records.holders(entities)[records.values[:, naming][halves(pairs)[0]]]
    return ((levels[:, naming] >= HALF) & (holders <= MOST_HOLDERS)).any(axis=1)


def _are_gainsaid(judge: Judge, pairs: Ints, levels: Levels) -> Flags:
    """People move and grow older, but things and events with other facts may well be two."""
    fields, differs = judge.records.fields, (levels != MISSING) & (levels < NEAR)
    is_decisive = [bool(judge.parting) or one.column.holds_years for one in fields]
    is_gainsaid = differs[:, is_decisive].any(axis=1)
    if judge.are_people:
        is_gainsaid |= judge.relatives.may_be(pairs, levels)
        return is_gainsaid | (levels[:, [one.is_date for one in fields]] == DIFFERENT).any(axis=1)
    is_gainsaid |= differs[:, [one.is_quantity for one in fields]].any(axis=1)
    # A thing's own name mostly comes before its maker or its address.
    title = _naming_fields(judge)[0]
    own = np.flatnonzero(~np.isin(levels[:, title], (MISSING, EQUAL)))
    titles = (
        judge.records.texts.gather(judge.records.values[half, title]) for half in halves(pairs[own])
    )
    is_gainsaid[own] |= _are_variants(*titles)
    return is_gainsaid


def _are_variants(ones: pl.Series, others: pl.Series) -> Flags:
    """Whether names have other numbers or other words, as the second part or the red model has."""
    texts = ones.to_list(), others.to_list()
    is_typo = process.cpdist(*texts, scorer=OSA.distance, score_cutoff=MOST_TYPOS) <= MOST_TYPOS
    is_shortened = process.cpdist(*texts, scorer=fuzz.token_set_ratio, score_cutoff=100) > 0
    words = [one.str.count_matches(" ").cast(pl.Int64) for one in (ones, others)]
    is_shortened &= ((words[0] - words[1]).abs() <= 1).to_numpy()
    digits = [one.str.replace_all("[^0-9]", "") for one in (ones, others)]
    return (digits[0] != digits[1]).to_numpy() | ~(is_typo | is_shortened)
