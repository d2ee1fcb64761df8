"""Build the corpus, plant errors, fit the scorer, store it, and report on held-out tables."""

import argparse
import json
import multiprocessing
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from lowlift import scoring
from training import ablation, corpus, examples, fitting, report
from training.apart import examples as apart_examples
from training.apart import fitting as apart_fitting
from training.apart import report as apart_report

MODEL = Path(scoring.__file__).parent / "model.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=["rows", "apart"], help="keep the other forests")
    parser.add_argument("--report-only", action="store_true", help="judge the stored scorer")
    parser.add_argument("--ablate", action="store_true", help="compare fits, and store none")
    given = parser.parse_args()
    os.environ["POLARS_MAX_THREADS"] = "1"  # Each core has a process of its own.
    seed, entries = given.seed, corpus.entries()
    if given.ablate:
        print(ablation.ablate(_collect(examples.collect, entries, seed), seed))
        return
    held_out = [entry for entry in entries if entry.is_held_out and entry.is_standard]
    if given.only != "apart":
        if not given.report_only:
            _store(fitting.fit(_collect(examples.collect, entries, seed), seed))
        print(report.summarise(_on_all_cores(report.try_entry, held_out)))
    if given.only != "rows":
        if not given.report_only:
            batches = _collect(apart_examples.collect, corpus.apart_entries(), seed)
            _store(apart_fitting.fit(batches, seed))
        print(apart_report.summarise(_on_all_cores(apart_report.try_entry, held_out)))


def _on_all_cores(work: Callable[[corpus.Entry], Any], entries: list[corpus.Entry]) -> list[Any]:
    with multiprocessing.get_context("spawn").Pool() as pool:
        return pool.map(work, entries, chunksize=1)


def _collect(
    collect: Callable[..., list[Any]], entries: list[corpus.Entry], seed: int
) -> list[Any]:
    learned = [entry for entry in entries if not entry.is_held_out]
    return [one for some in _on_all_cores(partial(collect, seed=seed), learned) for one in some]


def _store(forests: dict[str, Any]) -> None:
    model = json.loads(MODEL.read_bytes()) | forests
    MODEL.write_text(json.dumps(model, separators=(",", ":")) + "\n")
    print(f"Fitted {', '.join(forests)}; {MODEL.name} has {MODEL.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
