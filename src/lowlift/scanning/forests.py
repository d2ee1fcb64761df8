"""Which forests the model must have, and the features that are declared for each."""

from lowlift.detectors import catalogue
from lowlift.detectors.catalogue import Judging
from lowlift.scoring.features import FeatureNames
from lowlift.scoring.measures.catalogue import CHANGE_MEASURES, ROW_MEASURES
from lowlift.scoring.measures.domains import DOMAIN_FEATURES
from lowlift.scoring.measures.past_typos import PAST_TYPO_FEATURES
from lowlift.scoring.rivals import RIVAL_FEATURES
from lowlift.scoring.scorer import FIRST_PASS, SECOND_PASS


def declared_features() -> dict[str, FeatureNames]:
    """The features of each forest. A detector's own forest is named after its kind of evidence."""
    first = tuple(name for names in first_pass_features().values() for name in names)
    own: dict[str, FeatureNames] = {
        one.kinds[0]: (*one.features, *DOMAIN_FEATURES)
        for one in catalogue.DETECTORS
        if one.judging is Judging.OWN_FOREST
    }
    return {FIRST_PASS: first, SECOND_PASS: (*first, *RIVAL_FEATURES), **own}


def first_pass_features() -> dict[str, FeatureNames]:
    """The features of candidates that have rivals, by what measures them."""
    rivals = [one for one in catalogue.DETECTORS if one.judging is Judging.RIVALS]
    by_detectors = {one.propose.__name__: one.features for one in rivals if one.features}
    by_change = {measure.__name__: names for measure, names in CHANGE_MEASURES.items()}
    by_row = {measure.__name__: names for measure, names in ROW_MEASURES.items()}
    return by_detectors | by_change | by_row | {"PastTypos": PAST_TYPO_FEATURES}
