"""The costly half of a scan: all that the detectors and the scorer can tell of a table."""

from dataclasses import dataclass
from functools import partial
from itertools import groupby

from lowlift.detectors import catalogue
from lowlift.detectors.catalogue import Detector, Judging
from lowlift.domains.profiles import Profile
from lowlift.domains.view import View
from lowlift.evidence.combinations.mined import Combinations, mine_combinations
from lowlift.evidence.dependencies import find_dependencies
from lowlift.evidence.profiled import ProfiledTable
from lowlift.evidence.relations.search import Held, find_relations
from lowlift.evidence.reports import suggest_source
from lowlift.evidence.settings import Settings
from lowlift.scanning.choosing import shortlist
from lowlift.scanning.judging import AsWritten, Judge
from lowlift.scanning.respelling import Made, Pass, Respelled, respell
from lowlift.scanning.stages import IS_WEIGHED, Scored, Shortlist
from lowlift.scoring.measures.past_typos import PastTypos
from lowlift.scoring.scorer import Scorer


@dataclass(frozen=True)
class Analysis:
    """What is known of a table before any decision. Deciding does not change it."""

    original: ProfiledTable
    respelled: ProfiledTable  # after the known steps and the confident respellings
    history: list[Made]  # the steps that lead from the one to the other
    rounds: Scored  # the changes that do so, of which a cell may have several
    shortlist: Shortlist
    dependencies: list[tuple[int, int]]  # the positions of each determinant and its dependent
    relations: list[Held]
    notes: list[str]  # messages for the user, such as that a search was cut short
    judge: Judge

    @property
    def settings(self) -> Settings:
        return self.original.settings

    @property
    def profiles(self) -> list[Profile]:
        return self.respelled.profiles

    @property
    def key(self) -> int | None:
        return self.respelled.key

    @property
    def view(self) -> View:
        """The table as it was mined."""
        return self.respelled.view

    @property
    def combinations(self) -> Combinations | None:
        """Mined now, if no evidence has needed them. None if the table has no column to mine."""
        return self.respelled.cached(mine_combinations)


def analyse(
    original: ProfiledTable, as_written: AsWritten | None = None, scorer: Scorer | None = None
) -> Analysis:
    """Run the detectors, and keep what deciding needs."""
    judge, evidence = Judge(scorer, as_written), original.settings.evidence
    (table, respellings, doubtful, history, rounds), found = run_detectors(original, judge)
    others = Scored.concatenate([doubtful, *found])
    dependencies = table.cached(find_dependencies) if "group" in evidence else []
    return Analysis(
        original,
        table,
        history,
        rounds,
        shortlist(respellings, others, original),
        [(one.determinant, one.dependent) for one in dependencies],
        table.cached(find_relations) if "relation" in evidence else [],
        sorted(table.notes) + (suggest_source(table) if "group" in evidence else []),
        judge,
    )


def run_detectors(original: ProfiledTable, judge: Judge) -> tuple[Respelled, list[Scored]]:
    """Respell the table until nothing changes, and then look for wrong values in it."""
    evidence = set(original.settings.evidence)
    detectors = [one for one in catalogue.DETECTORS if not one.kinds or evidence & {*one.kinds}]
    respelled = respell(original, _passes(detectors, judge))
    table, respellings = respelled.table, respelled.changes
    past_typos = PastTypos.of(respellings.cells.filter(IS_WEIGHED), original.dataset)
    rivals = [one for one in detectors if one.judging is Judging.RIVALS]
    alone = [one for one in detectors if not one.respells and one not in rivals]
    return respelled, table.resources.from_both_ends(
        [
            partial(judge.as_rivals, rivals, table, past_typos),
            *(partial(judge.alone, one, table) for one in alone),
        ]
    )


def _passes(detectors: list[Detector], judge: Judge) -> list[Pass]:
    """A pass for each detector that respells, and one for each run of rivals among them."""
    passes: list[Pass] = []
    respellers = (one for one in detectors if one.respells)
    for judging, run in groupby(respellers, lambda one: one.judging):
        if judging is Judging.RIVALS:
            passes.append(partial(judge.as_typos, list(run)))
        else:
            passes += [partial(judge.alone, one) for one in run]
    return passes
