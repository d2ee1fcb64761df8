"""The rules as a list of named tests, for the tools that report each test by itself."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lowlift.constraints import Constraint
from lowlift.rules.model import RuleSet

LONGEST_NAME = 40  # dbt names a table after a test, and PostgreSQL cuts such names short.


@dataclass(frozen=True)
class ExportedTest:
    """All the constraints of one kind on the same columns."""

    name: str
    constraints: list[Constraint]
    columns: list[str]  # also those by which a rejection excuses a row
    is_plain: bool  # It is one constraint that nothing excuses, so that its own form will do.


def tests_of(rules: RuleSet) -> Iterator[ExportedTest]:
    groups: defaultdict[tuple[str, ...], list[Constraint]] = defaultdict(list)
    for one in rules.constraints:
        groups[one.tag, *sorted(one.column_names)].append(one)
    uses = Counter[str]()
    for words, constraints in groups.items():
        name = re.sub(r"[^a-z0-9]+", "_", " ".join(words).lower())[:LONGEST_NAME].strip("_")
        uses[name] += 1
        excuses = [one for one in rules.rejections if any(map(one.bears_on, constraints))]
        columns = [*constraints[0].column_names, *(own for one in excuses for own in one.where)]
        yield ExportedTest(
            name + f"__{uses[name]}" * (uses[name] > 1),
            constraints,
            list(dict.fromkeys(columns)),
            len(constraints) == 1 and not excuses,
        )
