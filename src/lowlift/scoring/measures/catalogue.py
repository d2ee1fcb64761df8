"""All that measures the candidates that have rivals, with the features that each gives."""

from collections.abc import Callable
from typing import Protocol, Self

from lowlift.scoring.batches import Batches, RowBatch
from lowlift.scoring.features import FeatureNames
from lowlift.scoring.hypotheses import Changes, Hypotheses, Measurements
from lowlift.scoring.measures.combinations import ITEMSET_FEATURES, ItemsetMeasure
from lowlift.scoring.measures.contexts import CONTEXT_FEATURES, ContextMeasure
from lowlift.scoring.measures.domains import DOMAIN_FEATURES, measure_domains
from lowlift.scoring.measures.groups import GROUP_FEATURES, GroupMeasure
from lowlift.scoring.measures.texts import TEXT_FEATURES, measure_texts
from lowlift.scoring.measures.values import VALUE_FEATURES, measure_values


class RowMeasure(Protocol):
    """Holds what it needs of the whole table, so that it can be sent to the rows."""

    @classmethod
    def of(cls, changes: Changes, batches: Batches[RowBatch]) -> Self | None:
        """None if it has nothing to say of these candidates."""

    def measure(self, hypotheses: Hypotheses) -> Measurements: ...


CHANGE_MEASURES: dict[Callable[[Changes], Measurements], FeatureNames] = {
    measure_values: VALUE_FEATURES,
    measure_domains: DOMAIN_FEATURES,
    measure_texts: TEXT_FEATURES,
}
ROW_MEASURES: dict[type[RowMeasure], FeatureNames] = {
    GroupMeasure: GROUP_FEATURES,
    ContextMeasure: CONTEXT_FEATURES,
    ItemsetMeasure: ITEMSET_FEATURES,
}
