"""Every function that measures the candidates that have rivals, with the features that it gives."""

from collections.abc import Callable

from lowlift.scoring.features import FeatureNames
from lowlift.scoring.hypotheses import Hypotheses, Measurements
from lowlift.scoring.measures.combinations import ITEMSET_FEATURES, measure_combinations
from lowlift.scoring.measures.contexts import CONTEXT_FEATURES, measure_contexts
from lowlift.scoring.measures.domains import DOMAIN_FEATURES, measure_domains
from lowlift.scoring.measures.groups import GROUP_FEATURES, measure_groups
from lowlift.scoring.measures.texts import TEXT_FEATURES, measure_texts
from lowlift.scoring.measures.values import VALUE_FEATURES, measure_values

MEASURES: dict[Callable[[Hypotheses], Measurements], FeatureNames] = {
    measure_values: VALUE_FEATURES,
    measure_domains: DOMAIN_FEATURES,
    measure_texts: TEXT_FEATURES,
    measure_groups: GROUP_FEATURES,
    measure_contexts: CONTEXT_FEATURES,
    measure_combinations: ITEMSET_FEATURES,
}
