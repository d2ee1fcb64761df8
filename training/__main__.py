"""Build the corpus, plant errors, fit the scorer, store it, and report on held-out tables."""

import argparse
import json
import multiprocessing
import os
from functools import partial
from pathlib import Path

from lowlift import scoring
from training import ablation, corpus, examples, fitting, report

MODEL = Path(scoring.__file__).parent / "model.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--report-only", action="store_true", help="judge the stored scorer")
    parser.add_argument("--ablate", action="store_true", help="compare fits, and store none")
    given = parser.parse_args()
    os.environ["POLARS_MAX_THREADS"] = "1"  # Each core has a process of its own.
    entries = corpus.entries()
    processes = multiprocessing.get_context("spawn")
    if not given.report_only:
        learned = [entry for entry in entries if not entry.is_held_out]
        with processes.Pool() as pool:
            collected = pool.map(partial(examples.collect, seed=given.seed), learned, chunksize=1)
        weighings = [one for some in collected for one in some]
        if given.ablate:
            print(ablation.ablate(weighings, given.seed))
            return
        model = fitting.fit(weighings, given.seed)
        MODEL.write_text(json.dumps(model, separators=(",", ":")) + "\n")
        print(f"Fitted on {len(learned)} tables; {MODEL.name} has {MODEL.stat().st_size:,} bytes.")
    held_out = [entry for entry in entries if entry.is_held_out and entry.is_standard]
    with processes.Pool() as pool:
        print(report.summarise(pool.map(report.try_entry, held_out, chunksize=1)))


if __name__ == "__main__":
    main()
