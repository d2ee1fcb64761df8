"""Every option, declared once: its type, and the words that describe it.

The Python functions and the commands take their keywords, flags and help from here, through
`lowlift.signatures`. This module loads no library, so that `--help` stays quick.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

DEFAULT_MIN_CONFIDENCE = 0.7
DEFAULT_EXAMPLES = 20
WORTH_A_LOOK = 0.3  # Findings with less confidence are kept out of the way.
DEFAULT_TAUS = ("0.001", "0.002", "0.005", "0.01", "0.02", "0.05", "0.1")

Tau = float | str | Decimal | Fraction
SimilarityName = Literal["lin", "overlap", "occurrence"]
SafetyName = Literal["exact", "paper"]
EvidenceName = Literal[
    "combination",
    "spelling",
    "group",
    "format",
    "sentinel",
    "text",
    "duplicate",
    "name",
    "outlier",
    "relation",
    "junk",
    "misplaced",
    "reference",
    "missing",
    "step",
]
Effect = Literal["respell", "fill", "replace"]
FixName = Literal["respell", "fill", "replace", "all"]
DropName = Literal["duplicates", "empty", "stray"]
ExampleName = Literal["adult", "rodents"]
MeasureName = Literal["lift", "independence", "confidence"]

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done, and the steps that it has."""

type Frame = Any
"""A table that a result hands out: a pandas frame if the input was one, and else a Polars frame."""

OVERRIDES, READING, RUNNING, RESEARCH = "Overrides", "Reading", "Running", "The paper's options"


@dataclass(frozen=True)
class Option:
    """What an annotation says of its option beyond the type.

    `python` and `shell` add to the `help` for one interface. `typed_as` is the type of the flag,
    where that differs. The `default` is for options in a `TypedDict`, which cannot hold one.
    """

    help: str
    group: str | None = None
    python: str = ""
    shell: str = ""
    typed_as: Any = None
    default: Any = None


class Pruning(NamedTuple):
    """A switch for each rule that prunes the search. None of them changes the result.

    Attributes
    ----------
    min_support, support_diff, lift_denominator : bool
        The rules of the paper's Propositions 6, 7 and 8.
    frequency_bound : bool
        Skip the lift of an itemset that is too common to be forbidden (Proposition 9).
    split_bound : bool
        Lowlift's own rule, which implies Propositions 7 and 8.

    Examples
    --------
    >>> pruning = lowlift.Pruning(split_bound=False)
    >>> len(lowlift.mine(lowlift.example(), 0.01, pruning=pruning))
    5
    """

    min_support: bool = True
    support_diff: bool = True
    lift_denominator: bool = True
    frequency_bound: bool = False
    split_bound: bool = True


ALL_PRUNING = Pruning()
_REPEATED = "May be repeated."
_RULES = "Give a rules file's path, or `Rules`."
_TEXTS = list[str] | None
_TAU = "The highest lift (rows seen over rows expected) that is forbidden, above 0 and below 1."

# Options that one or a few functions take.

Table = Annotated[
    Any,
    Option(
        "The table: a file, a folder of Parquet files, or a database's URL.",
        python="It may also be a pandas, Polars or Dask dataframe, or any object with an Arrow "
        "stream. It is never changed.",
        shell="Give - for standard input.",
        typed_as=str,
    ),
]
RequiredTau = Annotated[Tau, Option(_TAU, typed_as=str)]
OptionalTau = Annotated[Tau | None, Option(_TAU, typed_as=str | None)]
MaxSize = Annotated[int | None, Option("The most values that an itemset may have.")]
RulesFile = Annotated[
    Any,
    Option("The saved rules.", python=_RULES, typed_as=Path),
]
RowKey = Annotated[
    str | None, Option("The column that names a row, in a database's table with no primary key.")
]
Findings = Annotated[
    Any,
    Option(
        "A recipe (.toml or .json), reviewed findings, or a log of changes.",
        python="Give a path, a dataframe of findings, `Rules`, or a list of steps.",
        typed_as=Path,
    ),
]
Undo = Annotated[bool, Option("Take the changes back. The table is then the one that has them.")]
WatchedRules = Annotated[
    Any,
    Option(
        "Rules whose combinations are reported if a change creates one.",
        python=_RULES,
        typed_as=Path | None,
    ),
]
WatchedTau = Annotated[
    Tau | None,
    Option(
        "Report a created combination up to this lift. By default it is chosen as in a scan.",
        typed_as=str | None,
    ),
]
EntityColumns = Annotated[
    Sequence[str] | None,
    Option(
        "The columns that describe the entity. By default, all that can tell.",
        shell=_REPEATED,
        typed_as=_TEXTS,
    ),
]
RecordSource = Annotated[
    str | None, Option("The column that names each row's source, which holds an entity only once.")
]
Merge = Annotated[
    bool,
    Option("Keep one row of each sure group, with the best value of each cell, and add no column."),
]
GroupDecisions = Annotated[
    Any,
    Option(
        "The groups of an earlier run on this table, with a person's yes or no.",
        python="Give a path or a dataframe.",
        typed_as=Path | None,
    ),
]
MatchingRules = Annotated[
    Any,
    Option(
        "Rules that dedupe has saved, for their columns and answers.",
        python=_RULES,
        typed_as=Path | None,
    ),
]
Port = Annotated[
    int, Option("The port to serve on, as for an SSH tunnel. By default any that is free.")
]
WorkPath = Annotated[
    Any,
    Option(
        "The file that keeps your decisions. By default there is one for each table, among your "
        "own settings. Name a new one to start afresh.",
        typed_as=Path | None,
    ),
]
Tolerance = Annotated[
    int | str,
    Option("How many rows may break the rules: a number, or a share such as 0.1%.", typed_as=str),
]
FailOnUnseen = Annotated[bool, Option("Also fail on a value that the learned table did not have.")]
Language = Annotated[
    Literal["sql", "dbt", "pandera", "holoclean"], Option("The language to write the rules in.")
]
QueriedTable = Annotated[str, Option("The table that the SQL query reads, or the dbt model.")]
SampleSize = Annotated[int, Option("How many rows to pick.")]
Example = Annotated[
    ExampleName, Option("A large census table, or a small and messy survey of animals.")
]
Measure = Annotated[MeasureName, Option("How likeliness is measured, for `top`.", RESEARCH)]
Top = Annotated[
    int | None,
    Option(
        "Find only this many itemsets, the least likely. This needs no `tau`; without one, "
        "`max_size` is 3 by default.",
        RESEARCH,
    ),
]
PruningRules = Annotated[
    Pruning,
    Option(
        "The rules that prune the search.",
        RESEARCH,
        shell="Name them between commas: min-support, support-diff, lift-denominator, "
        "frequency-bound, split-bound. Or give none.",
        typed_as=str | None,
    ),
]
Safety = Annotated[
    SafetyName,
    Option("The test that a repair must pass. The paper's is stricter and slower.", RESEARCH),
]
BlockSize = Annotated[
    int | Literal["all"] | None,
    Option("The dirty rows in a block, for the paper's test. By default 1/(2 tau).", RESEARCH),
]
Similarity = Annotated[SimilarityName, Option("How the nearest donor is measured.", RESEARCH)]
Weights = Annotated[
    Mapping[str, float] | None,
    Option(
        "The weight of a column in the similarity. By default each has 1.",
        RESEARCH,
        shell=f"Give COLUMN=NUMBER. {_REPEATED}",
        typed_as=_TEXTS,
    ),
]


class ReadOptions(TypedDict, total=False):
    """How to read a table, where the guess is wrong."""

    encoding: Annotated[str | None, Option("A text file's encoding, such as cp1252.", READING)]
    delimiter: Annotated[str | None, Option("The character between a text file's cells.", READING)]
    header_row: Annotated[int | None, Option("The row that names the columns, from 1.", READING)]
    no_header: Annotated[bool, Option("Take the first row as data.", READING, default=False)]
    sheet: Annotated[str | None, Option("The sheet to read from a workbook.", READING)]
    table: Annotated[str | None, Option("The table to read from a database.", READING)]
    query: Annotated[str | None, Option("A query whose result to read from a database.", READING)]


class RunOptions(ReadOptions, total=False):
    """How to read a table, and what the work on it may use."""

    threads: Annotated[int | None, Option("Use at most this many cores.", RUNNING)]
    memory_limit: Annotated[
        int | str | None,
        Option(
            "The memory that mining may hold, such as 4GiB. By default 60% of what is available.",
            RUNNING,
            typed_as=str | None,
        ),
    ]
    progress: Annotated[
        Progress | None,
        Option("Called with a stage's name, the steps done, and the steps that it has.", RUNNING),
    ]
    client: Annotated[
        Any,
        Option(
            "Run on a Dask cluster.",
            RUNNING,
            python="Give its `distributed.Client`.",
            shell="Give its scheduler's address, or local.",
            typed_as=str | None,
        ),
    ]


class ScanOptions(RunOptions, total=False):
    """What a scan would otherwise decide for itself."""

    fix: Annotated[
        FixName | Sequence[FixName] | None,
        Option(
            "Also accept the confident findings that fill a missing value, that replace a value, "
            "or all of them. By default only respellings are accepted.",
            typed_as=list[FixName] | None,
        ),
    ]
    drop: Annotated[
        DropName | Sequence[DropName] | None,
        Option(
            "Remove the rows that repeat an earlier one, that are empty, or that are stray: a "
            "repeated header or a total.",
            shell=_REPEATED,
            typed_as=list[DropName] | None,
        ),
    ]
    types: Annotated[
        bool,
        Option(
            "Give numbers, dates and truth values real types, or in a text file plain forms, and "
            "empty the missing markers. A unit goes into the column's name. Codes stay text.",
            default=False,
        ),
    ]
    accept: Annotated[
        int | str | Sequence[int | str] | None,
        Option(
            "Make these of the steps that a scan with the same options proposes: their numbers, or "
            "all.",
            shell="Name them between commas, as in 1,3.",
            typed_as=_TEXTS,
        ),
    ]
    source: Annotated[
        str | None,
        Option("The column that names who reported each row. Sources then vote on disagreements."),
    ]
    min_confidence: Annotated[
        float | None,
        Option("Accept a suggestion from this confidence up.", default=DEFAULT_MIN_CONFIDENCE),
    ]
    rules: Annotated[
        Any,
        Option(
            "Saved rules, for their recipe, columns, fixes, rejections and constraints.",
            python="Give a rules file's path, `Rules`, or a list of steps.",
            typed_as=Path | None,
        ),
    ]
    decisions: Annotated[
        Any,
        Option(
            "Reviewed findings of this table. Lowlift learns from what was accepted or rejected.",
            python="Give a path or a dataframe.",
            typed_as=Path | None,
        ),
    ]
    examples: Annotated[
        Any,
        Option(
            "Rows of this table as they should be, such as those of a sample, corrected.",
            python="Give a path or a dataframe.",
            typed_as=Path | None,
        ),
    ]
    reference: Annotated[
        Any,
        Option(
            "A table of valid values or combinations: a file, or a database's URL with #TABLE.",
            python="It may also be a dataframe, or a list of several.",
            shell=_REPEATED,
            typed_as=_TEXTS,
        ),
    ]
    pair: Annotated[
        Mapping[str, str] | None,
        Option(
            "A column, and the column of a reference that has its valid values. By default they "
            "are paired by their content.",
            OVERRIDES,
            python='Give "" to leave a column unpaired.',
            shell=f"Give COLUMN=OTHER, or COLUMN= to leave it unpaired. {_REPEATED}",
            typed_as=_TEXTS,
        ),
    ]
    tau: Annotated[
        Tau | None,
        Option(f"{_TAU} By default it is estimated.", OVERRIDES, typed_as=str | None),
    ]
    key: Annotated[str | None, Option("The column that names a row in the findings.", OVERRIDES)]
    ignore: Annotated[
        Sequence[str] | None,
        Option("Columns to leave out.", OVERRIDES, shell=_REPEATED, typed_as=_TEXTS),
    ]
    protect: Annotated[
        Sequence[str] | None,
        Option("Columns that may never change.", OVERRIDES, shell=_REPEATED, typed_as=_TEXTS),
    ]
    bins: Annotated[
        Mapping[str, int | Sequence[float | str]] | None,
        Option(
            "A column's number of bins, or their edges. With 0 bins, each value is kept.",
            OVERRIDES,
            shell=f"Give COLUMN=COUNT or COLUMN=EDGE,EDGE,... {_REPEATED}",
            typed_as=_TEXTS,
        ),
    ]
    missing: Annotated[
        Sequence[str] | None,
        Option(
            "The texts that mean a missing value, in place of the usual ones.",
            OVERRIDES,
            shell=_REPEATED,
            typed_as=_TEXTS,
        ),
    ]
    evidence: Annotated[
        Sequence[EvidenceName] | None,
        Option(
            "Look for only these kinds of finding.",
            OVERRIDES,
            shell="Name them between commas: spelling, format, group, combination, name, outlier, "
            "relation, junk, misplaced, sentinel, text, duplicate, reference, step.",
            typed_as=_TEXTS,
        ),
    ]
