"""The rows that a reference does not allow, each with the nearest that it does."""

from collections.abc import Iterator
from functools import cache

import polars as pl

from lowlift.constraints.reference import OpenReference
from lowlift.constraints.tables import Checked
from lowlift.detectors.candidates import Candidates
from lowlift.detectors.known.references.mending import Breaches
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.patterns import Pattern
from lowlift.findings.violations import find_violations
from lowlift.phrases import shown
from lowlift.scoring.verdicts import Verdict
from lowlift.text.styles import Style

MOST_STYLE_EXAMPLES = 500
LEAST_EXPLAINED = 1 / 3
_CLUE_WORDS = {
    "spelling": "is spelt nearly the same",
    "digits": "differs in few characters",
    "part": "is part of the text",
    "short": "could be shortened to this",
    "fit": "is the only one that fits the row",
}


def find_cells_outside_references(table: ProfiledTable) -> Candidates:
    known, found = table.settings.knowledge, []
    for reference in table.references:
        checked = Checked(table.dataset, {one.name: one for one in table.profiles}, table.resources)
        if len(rows := find_violations([reference], checked, known.rejections)["row"]):
            breaches = Breaches(table, checked, reference, rows.to_numpy())
            found += [*_suggestions(breaches), *_violations(breaches)]
    return Candidates.concatenate(found)


def _violations(breaches: Breaches) -> Iterator[Candidates]:
    """Each unknown value, and each row whose values are known but do not go together."""
    reference, names = breaches.reference, breaches.reference.column_names
    unknown = (((names[int(pair)],), breaches.is_unknown(pair)) for pair in breaches.positions)
    for columns, is_at_fault in [(names, ~breaches.has_unknown), *unknown]:
        rows = breaches.held["row"].filter(is_at_fault)
        yield Candidates.of(
            [_pattern(reference, columns, len(rows))],
            row=rows,
            column=breaches.table.dataset.position(columns[0]),
            pattern=0,
            verdict=Verdict.VIOLATION,
        )


def _suggestions(breaches: Breaches) -> Iterator[Candidates]:
    reference, names = breaches.reference, breaches.reference.column_names
    changed = pl.sum_horizontal(pl.col(*breaches.positions).is_not_null())
    mends = (
        breaches.mends()
        .with_columns(breaches=len(breaches.rows))
        .with_columns(linked=pl.when(changed > 1).then(changed), verdict=_verdict())
    )
    for (fault, verdict), own in mends.sort("fault", "verdict", "row").group_by(
        "fault", "verdict", maintain_order=True
    ):
        columns = names if fault is None else (names[int(fault)],)
        pattern = _pattern(reference, columns, len(own), verdict)
        reasons = [
            _reason(reference.describe_lack(columns), *clues) for clues in own["clues"].to_list()
        ]
        own = own.with_columns(reason=pl.Series(reasons))
        cells = pl.concat(
            part.with_columns(column=at, suggestion=_as_written(breaches, pair, part[pair]))
            for pair, at in breaches.positions.items()
            if len(part := own.drop_nulls(pair))
        )
        fields = cells["row", "column", "suggestion", "reason", "linked", "verdict"].to_dict()
        yield Candidates.of([pattern], pattern=0, effect="replace", **fields)


def _verdict() -> pl.Expr:
    """A mend is probable if it is far ahead, by its text or by two clues that agree.

    A reference may just lack a right value. Where it seems to lack many, since few of the rows
    that break it have a probable mend, only a text can make a mend likely.
    """
    clues, lead = pl.col("clues"), pl.col("lead")
    # A code that is new is as near to its neighbours as one that is mistyped.
    is_backed = (clues.list.set_difference(["digits"]).list.len() > 1) | _has("spelling", "part")
    is_probable = (lead >= 2) & is_backed
    seems_whole = (is_probable.sum() + 1) / (pl.col("breaches") + 2) >= LEAST_EXPLAINED
    is_likely = (lead >= 1) & (pl.col("points") >= 2)
    return (
        pl.when(is_probable)
        .then(pl.lit(Verdict.PROBABLE.value))
        .when(is_likely & (seems_whole | _has("spelling", "part", "short")))
        .then(pl.lit(Verdict.LIKELY.value))
        .otherwise(pl.lit(Verdict.POSSIBLE.value))
    )


def _has(*clues: str) -> pl.Expr:
    return pl.col("clues").list.set_intersection(clues).list.len() > 0


def _pattern(
    reference: OpenReference, columns: tuple[str, ...], rows: int, verdict: str | None = None
) -> Pattern:
    """Mends of unlike sureness are kept apart, since a person may accept a pattern as a whole."""
    mend = f", but has a {verdict} match there" if verdict else ""
    return Pattern("reference", reference.describe_lack(columns) + mend, columns, seen=rows)


@cache
def _reason(lack: str, *clues: str) -> str:
    words = (
        _CLUE_WORDS.get(one) or f"is in other rows with the same {shown(one[1:])}" for one in clues
    )
    return f"{lack}; the suggestion {', and '.join(words)}"


def _as_written(breaches: Breaches, pair: str, keys: pl.Series) -> pl.Series:
    """Each key as the column mostly spells it, or else as the reference does, in its style."""
    column = breaches.table.columns[breaches.positions[pair]]
    own = pl.DataFrame({"key": breaches.keys[pair], "own": column.texts, "rows": column.counts})
    own = own.sort("rows", "own").unique("key", keep="last")
    valid = breaches.reference.valid.spellings[int(pair)]
    examples = valid.join(own, on="key").top_k(MOST_STYLE_EXAMPLES, by=["rows", "text"])
    style = Style.fitting(examples["text", "own"].rows())
    wanted = valid.filter(pl.col("key").is_in(keys.implode())).sort("text")
    spelt = {
        key: usual or style.write(text)
        for key, text, usual in wanted.join(own, on="key", how="left", maintain_order="left")[
            "key", "text", "own"
        ].rows()
    }
    left, right = column.margins
    return left + keys.replace_strict(spelt, return_dtype=pl.String) + right
