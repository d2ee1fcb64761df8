"""The commands: collect examples, fit the model to them, and report on it."""

from pathlib import Path

import polars as pl
from cyclopts import App

from lowlift.scoring.scorer import MODEL
from training import ablation, collecting, corpus, fitting, real, report_listing, report_repairs

app = App("python -m training", help="Make the scorer's model, and judge it.")


@app.command
def collect(folder: Path, *, seed: int = 0, processes: int | None = None) -> None:
    """Plant errors in the corpus, scan it, and keep the candidates in a folder."""
    collecting.collect(corpus.learned_entries(), folder, seed, processes)


@app.command
def collect_real(folder: Path, files: Path, *, processes: int | None = None) -> None:
    """Add the labelled candidates of the real tables, which are downloaded to `files`."""
    collecting.collect_real(real.real_tables(), files, folder, processes)


@app.command
def fit(folder: Path, *, seed: int = 0, model: Path = Path(str(MODEL))) -> None:
    """Fit the model to a folder of examples. It replaces the stored one, unless sent elsewhere."""
    fitting.fit(folder, model, seed)
    print(f"{model} has {model.stat().st_size:,} bytes.")


@app.command
def report(*files: Path, processes: int | None = None) -> None:
    """Judge the stored model on the held-out tables, or on your own correct CSV files."""
    tables = [
        pl.read_csv(path, infer_schema=False, n_rows=corpus.USUAL_ROWS).fill_null("")
        for path in files
    ] or [entry.load() for entry in corpus.held_out_entries()]
    for part in (report_repairs, report_listing):
        print(part.summarise(collecting.in_processes(part.try_table, tables, processes)))


@app.command
def ablate(folder: Path, *, seed: int = 0) -> None:
    """Compare small fits that each lack some features."""
    _, batches = collecting.collected(folder)
    print(ablation.ablate(batches, seed))


if __name__ == "__main__":
    app()
