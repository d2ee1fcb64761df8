"""All families of proposals, and choosing among what they find."""

from collections.abc import Sequence

from lowlift.findings.steps import STEP
from lowlift.proposals.bench import Bench
from lowlift.proposals.case import one_letter_case
from lowlift.proposals.columns import idle_columns, untidy_names
from lowlift.proposals.decorations import decorations
from lowlift.proposals.fills import fills_from_above, fills_from_groups
from lowlift.proposals.formulas import computed_cells
from lowlift.proposals.labels import labels
from lowlift.proposals.missing import stand_ins
from lowlift.proposals.pairs import pairs_of_numbers
from lowlift.proposals.parts import parts_of_texts
from lowlift.proposals.proposal import Family, Idea, Proposal, is_settled
from lowlift.proposals.quantities import dates, numbers
from lowlift.proposals.rows import copies, empty_rows, stray_rows
from lowlift.proposals.templates import numbers_in_templates, years_with_additions
from lowlift.proposals.trying import tried
from lowlift.steps import Step

FEWEST_ROWS = 10
MOST_PROPOSALS = 12

FAMILIES: list[Family] = [
    stray_rows,
    empty_rows,
    fills_from_above,
    copies,
    stand_ins,
    decorations,
    labels,
    one_letter_case,
    fills_from_groups,
    computed_cells,
    parts_of_texts,
    pairs_of_numbers,
    numbers_in_templates,
    years_with_additions,
    dates,
    numbers,
    idle_columns,
    untidy_names,
]
"""In the order of a recipe. Only the last ones rename or drop a column, so any subset can run."""


def propose(
    bench: Bench, declined: Sequence[Step] = (), done: Sequence[Step] = ()
) -> list[Proposal]:
    """The steps that an analyst would likely want, in the order in which to make them."""
    if bench.height < FEWEST_ROWS or STEP not in bench.table.settings.evidence:
        return []
    ideas: list[tuple[int, Idea]] = []
    for family in FAMILIES:
        ideas += enumerate(one for one in family(bench) if not is_settled(one, declined, done))
    # Where there are too many, each family has its first before any has its second.
    proposals: dict[int, Proposal] = {}
    for at in sorted(range(len(ideas)), key=lambda at: ideas[at][0]):
        if len(proposals) < MOST_PROPOSALS and (proposal := tried(ideas[at][1], bench)):
            proposals[at] = proposal
    return [proposals[at] for at in sorted(proposals)]
