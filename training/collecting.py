"""Collecting the examples into a folder, with a file for each table, and reading them back."""

import multiprocessing
import os
import pickle
from collections.abc import Callable, Iterable, Sequence
from compression import zstd
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from lowlift.scoring.scorer import shipped_scorer
from training.cases import Case, cases_of
from training.corpus import Entry
from training.planting.correct import CorrectTable
from training.planting.truth import PlantedTruth
from training.provenance import Collection, Corpus, current_commit
from training.real import LabelledTruth, RealTable, labels_of
from training.recording import Batch, record, record_real

ABOUT, SUFFIX, REAL = "collection.json", ".pickle.zst", "real.zst"


def collect(entries: Sequence[Entry], folder: Path, seed: int, processes: int | None) -> None:
    """Fill the folder, or finish filling it if the same collection was interrupted."""
    collection = Collection(current_commit(), seed, Corpus.of(entries))
    if (folder / ABOUT).exists() and _collection_in(folder) != collection:
        raise SystemExit(f"{folder} has examples from another commit, seed or corpus")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ABOUT).write_bytes(msgspec.json.encode(collection))
    left = [entry for entry in entries if not _path_of(entry, folder).exists()]
    in_processes(partial(_collect_entry, folder=folder, seed=seed), left, processes)


def collected(folder: Path) -> tuple[Collection, list[Batch]]:
    """Read the examples back. They are pickles, so the folder must be your own."""
    collection, paths = _collection_in(folder), sorted(folder.glob(f"*{SUFFIX}"))
    tables = collection.corpus.public_tables + collection.corpus.generated_tables
    if len(paths) != tables:
        raise SystemExit(f"{folder} has {len(paths)} of {tables} tables; collect the rest first")
    paths += folder.glob(REAL)
    files = (pickle.loads(zstd.decompress(path.read_bytes())) for path in paths)
    return collection, [batch for batches in files for batch in batches]


def collect_real(
    tables: Sequence[RealTable], files: Path, folder: Path, processes: int | None
) -> None:
    """Scan the real tables, which are kept in `files`, for the candidates that have a label."""
    files.mkdir(parents=True, exist_ok=True)
    found = in_processes(partial(_real_batches, files=files), tables, processes)
    _save([batch for batches in found for batch in batches], folder / REAL)


def _real_batches(real: RealTable, files: Path) -> list[Batch]:
    frame = real.load(files)
    truth = LabelledTruth(frame, labels_of(real))
    return record_real(CorrectTable(frame).profiled, truth, real.origin, shipped_scorer())


def batches_of(cases: Iterable[Case], origin: str) -> list[Batch]:
    batches = []
    for planter, settings in cases:
        table = replace(planter.profiled(), settings=settings)
        batches += record(table, PlantedTruth(planter), origin, planter.rng)
    return batches


def in_processes[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], processes: int | None
) -> list[Result]:
    """Do the tasks in so many processes, or with None in one for each core."""
    if processes == 1:
        return list(map(work, tasks))
    os.environ["POLARS_MAX_THREADS"] = "1"
    with multiprocessing.get_context("spawn").Pool(processes) as pool:
        return list(pool.imap(work, tasks))


def _collect_entry(entry: Entry, folder: Path, seed: int) -> None:
    _save(batches_of(cases_of(entry, seed), entry.origin), _path_of(entry, folder))


def _save(batches: list[Batch], path: Path) -> None:
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(zstd.compress(pickle.dumps(batches), level=1))
    unfinished.replace(path)


def _path_of(entry: Entry, folder: Path) -> Path:
    return folder / f"{entry.origin} {entry.name}{SUFFIX}"


def _collection_in(folder: Path) -> Collection:
    return msgspec.json.decode((folder / ABOUT).read_bytes(), type=Collection)
