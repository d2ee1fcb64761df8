"""A *look* is a scan of the table at some point of the history, and the steps that it proposes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.evidence.knowledge import Knowledge
from lowlift.evidence.profiled import ProfiledTable
from lowlift.findings.cells import CELL
from lowlift.findings.faults import fault_of_findings
from lowlift.findings.patterns import Pattern
from lowlift.findings.topics import IS_ABOUT_VALUE
from lowlift.proposals.bench import Bench
from lowlift.proposals.proposal import Proposal
from lowlift.reviewing.peers import find_peers
from lowlift.scanning.analysis import analyse
from lowlift.scanning.deciding import Detection, decide
from lowlift.table.draft import Draft, DraftColumn
from lowlift.table.row_tags import row_hashes

type Proposing = Callable[[], list[Proposal]]


@dataclass(frozen=True, eq=False)
class Look:
    """In `findings`, a `row` is a position in the input, and a `column` one in `scanned`.

    Each has an `id` that no finding of another look has, the `hash` of its row, and the `name` by
    which a dismissal knows its column.
    """

    scanned: Draft
    detection: Detection
    findings: pl.DataFrame
    patterns: dict[int, Pattern]
    proposing: Proposing
    first_id: int = 0

    @classmethod
    def of(
        cls, scanned: Draft, detection: Detection, proposing: Proposing, first_id: int = 0
    ) -> Look:
        cells = detection.cells
        rows = scanned.rows[cells["row"].to_numpy()]
        names = pl.Series([*(_input_name(scanned, one) for one in scanned.columns), ""])
        findings = cells.with_columns(
            fault_of_findings(),
            id=np.arange(first_id, first_id + len(cells)),
            row=rows,
            hash=row_hashes(scanned.dataset)[rows],
            name=names.gather(cells["column"]),  # `WHOLE_ROW` picks the last.
            donor_row=pl.Series(scanned.rows).gather(cells["donor_row"]),
            is_about_value=IS_ABOUT_VALUE,
        )
        return cls(scanned, detection, findings, detection.patterns, proposing, first_id)

    def again(
        self,
        draft: Draft,
        original: ProfiledTable,
        still_open: pl.DataFrame,
        propose: Callable[[Bench], list[Proposal]],
        first_id: int,
    ) -> Look:
        """Scan the table as it now is. Nothing more is fixed unasked."""
        table = Bench.after(draft, original, draft.height).table
        known = original.settings.knowledge
        refused = Knowledge(legitimate=known.legitimate, rejections=known.rejections)
        settings = replace(table.settings, knowledge=refused)
        detection = decide(analyse(replace(table, settings=settings)))
        new = Look.of(draft, detection, partial(propose, Bench(table, draft.rows)), first_id)
        found = new.findings.with_columns(accept=False)
        # Rules and references are about the input, so no new scan can replace what they found.
        kept = still_open.select(found.columns) if known.constraints else found.clear()
        offset = max(new.patterns, default=0)
        patterns = {offset + number: self.patterns[number] for number in set(kept["pattern"])}
        findings = [
            kept.with_columns(pl.col("pattern") + offset),
            found.join(kept, on=CELL, how="anti", maintain_order="left"),
        ]
        return replace(new, findings=pl.concat(findings), patterns=new.patterns | patterns)

    @cached_property
    def proposals(self) -> list[Proposal]:
        return self.proposing()

    def peers_of(self, ids: pl.Series) -> pl.DataFrame:
        """Pairs of a finding's `id` and a `peer`: a row of the input that bears on it."""
        return self._peers.filter(pl.col("id").is_in(ids.implode()))

    @cached_property
    def _peers(self) -> pl.DataFrame:
        peers = find_peers(self.detection)
        rows: Ints = self.scanned.rows[peers["peer"].to_numpy()]
        return peers.select(id=pl.col("finding").cast(pl.Int64) + self.first_id, peer=rows)


def _input_name(draft: Draft, column: DraftColumn) -> str:
    return column.name if column.origin is None else draft.dataset.names[column.origin]
