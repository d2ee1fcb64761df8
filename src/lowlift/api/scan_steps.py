"""The recipe of a scan: from the rules, the options, and the proposals that were accepted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from lowlift.api.finishing import follow
from lowlift.api.job import Job
from lowlift.api.proposing import Offer
from lowlift.errors import LowliftError
from lowlift.findings import Decisions
from lowlift.findings.cells import as_edits
from lowlift.findings.steps import accepted_steps, rejected_steps
from lowlift.options import DropName
from lowlift.rules import Rules
from lowlift.scanning.deciding import Detection
from lowlift.scanning.recipes import giving_way_to, without_settled
from lowlift.steps import DropDuplicates, DropEmpty, DropStray, SetTypes, Step
from lowlift.steps.recipe import Finished, Recipe
from lowlift.teaching.adopting import adopted_steps
from lowlift.teaching.examples import Examples


@dataclass(frozen=True)
class AskedSteps:
    """The steps that a scan's options ask for."""

    first: list[Step]  # They come before a recipe's own, which may rename what is ignored.
    last: list[Step]
    accept: Any

    @classmethod
    def take_from(cls, options: dict[str, Any]) -> AskedSteps:
        ignored = options.get("ignore") or ()
        first = _dropping_steps(options.pop("drop", None), ignored)
        last: list[Step] = [SetTypes(ignore=ignored)] if options.pop("types", False) else []
        return cls(first, last, options.pop("accept", None))

    def follow(
        self,
        detection: Detection,
        job: Job,
        rules: Rules | None,
        reviewed: Decisions | None,
        examples: Examples | None,
    ) -> tuple[Detection, Offer]:
        """Follow the recipe, and then the proposals that the examples show or that are accepted."""
        accepted = accepted_steps(reviewed.steps) if reviewed else []
        recipe = (rules.recipe if rules else Recipe()).between(self.first, [*accepted, *self.last])
        rejected = rejected_steps(reviewed.steps) if reviewed else []
        declined = tuple(dict.fromkeys([*(rules.declined if rules else ()), *rejected]))

        def follow_with(steps: list[Step]) -> tuple[Detection, Offer]:
            followed, finished = _followed_by(recipe.between((), steps), detection, job)
            return followed, Offer(detection.analysis.respelled, finished, declined)

        followed, offer = follow_with([])
        if adopted := adopted_steps(examples, offer.proposals, offer.bench) if examples else []:
            followed, offer = follow_with(adopted)
        chosen = offer.chosen(self.accept)
        return follow_with([*adopted, *chosen]) if chosen else (followed, offer)


def _dropping_steps(drop: DropName | Sequence[DropName] | None, ignored: Any) -> list[Step]:
    asked = {drop} if isinstance(drop, str) else set(drop or ())
    if unknown := asked - set(get_args(DropName)):
        names = ", ".join(get_args(DropName))
        raise LowliftError(f"drop must be among {names}, not {min(unknown)!r}")
    steps = {
        "stray": DropStray(),
        "empty": DropEmpty(ignored),
        "duplicates": DropDuplicates(ignore=ignored),
    }
    return [step for name, step in steps.items() if name in asked]


def _followed_by(
    recipe: Recipe, detection: Detection, job: Job
) -> tuple[Detection, Finished | None]:
    if not recipe:
        return detection, None
    detection = giving_way_to(recipe, detection)
    edits = as_edits(detection.cells.filter("accept"))
    finished = follow(recipe, job, edits, detection.analysis.settings.protect)
    return without_settled(finished, detection), finished
