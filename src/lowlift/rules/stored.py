"""Rules that can be read from a file, and written to one."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from lowlift.errors import LowliftError
from lowlift.files.addresses import whole_path
from lowlift.files.outputs import PathName, check_outputs, is_stream
from lowlift.files.permissions import EVERYONE, Readers
from lowlift.rules.model import RuleSet, with_references_moved
from lowlift.rules.reading import read_rules
from lowlift.rules.writing import write_rules
from lowlift.steps import Step


@dataclass(frozen=True, repr=False)
class Rules(RuleSet):
    """What a scan learned about a table, kept for cleaning and checking others like it.

    Attributes
    ----------
    columns : mapping of str to Profile
        How each column was taken: its role, its missing markers and its bins.
    values : mapping of str to sequence of str
        The values, or the labels of the bins, that each mined column had.
    key : str or None
        The column that names a row.
    forbidden : sequence of Forbidden
        The combinations that were far rarer than their parts predict.
    impossible, legitimate : sequence of mapping of str to str
        The combinations that a person has declared wrong, and those declared right.
    dependencies : sequence of (str, str)
        Pairs of columns in which the first determines the second.
    limits : sequence of Constraint
        All other constraints, such as ranges, patterns, references and unique keys.
    learned : frozenset of str
        A checksum of each dependency and limit that a scan wrote. The others are a person's own.
    lessons : sequence of Step, Rename or Rejection
        The saved fixes, and the findings that are not to be raised again.
    steps : sequence of Step
        The recipe: the steps that follow the fixes, in order.
    declined : sequence of Step
        The proposed steps that a person has rejected, and that are not to be proposed again.

    Examples
    --------
    >>> lowlift.scan(lowlift.example()).rules.write("rules.json")
    >>> lowlift.Rules.read("rules.json").columns["sex"].role.value
    'category'
    """

    _readers: Readers = field(default=EVERYONE, kw_only=True, compare=False)

    @classmethod
    def read(cls, source: Rules | PathName | list[Step] | tuple[Step, ...]) -> Rules:
        """Read a rules file of any released format version.

        Parameters
        ----------
        source : Rules, path or sequence of Step
            The file. Rules that are already read pass through, and steps become a recipe.
        """
        if isinstance(source, Rules):
            return source
        if isinstance(source, list | tuple):
            if strangers := [one for one in source if not isinstance(one, Step)]:
                raise LowliftError(f"{strangers[0]!r} is not one of lowlift.steps")
            return cls(steps=tuple(source))
        folder = _folder_of(source)
        rules = with_references_moved(read_rules(source), lambda file: whole_path(folder / file))
        return cls(**vars(rules), _readers=Readers.of([source]))

    def write(self, path: PathName) -> None:
        """Write the rules for a person to edit: as TOML if the name ends in .toml, or else JSON.

        Parameters
        ----------
        path : path
            The file to write.
        """
        check_outputs(self.reference_files, [path])
        folder = _folder_of(path)
        moved = with_references_moved(self, lambda file: os.path.relpath(file, folder))
        write_rules(moved, path, self._readers)


def _folder_of(path: PathName) -> Path:
    return Path.cwd() if is_stream(Path(path)) else Path(path).resolve().parent
