"""How right `clean` is with its default settings: repairs, harm, and calibration."""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

import numpy as np
import polars as pl
from measuring import markdown, unzipped

import lowlift

PEERS = {
    "adult_rule": "low lift alone 0.60 (measured)",
    "adult_rule_sparse": "low lift alone 0.51 (measured)",
    "census_rule": "low lift alone 0.74 (measured)",
    "mushroom_rule": "low lift alone 0.89 (measured)",
    "adult_typo": "low lift alone 0.00 (measured)",
    "hospital": "Raha+Baran 0.60 (measured), HoloClean 0.83 (published)",
    "facilities": "low lift alone 0.09 (measured)",
    "flights": "Raha+Baran 0.64 (measured), HoloClean 0.76 (published)",
    "beers": "Raha+Baran 0.89 (measured)",
    "tax": "low lift alone 0.00 (measured)",
}
HEADLINE_TABLES = 8
BANDS = [0, 0.3, 0.5, 0.7, 0.85, 0.95, 1.001]
PLANTING_SECONDS = 3


class Scorer:
    """Scores with the given tools, and keeps every suggestion with whether it was right."""

    def __init__(self, tools: Path, folder: Path) -> None:
        self.tools, self.folder = tools, folder
        self.suggestions: list[pl.DataFrame] = []

    def score(self, dirty: Path, truth: Path) -> dict[str, float]:
        result, output = lowlift.clean(dirty), self.folder / "cleaned.csv"
        result.write(output)
        names = [column.name for column in result.scan.columns]
        right = pl.read_csv(truth, infer_schema=False).fill_null("").to_numpy()
        made = result.scan.findings.drop_nulls("suggestion")
        cells = made["row"].to_numpy() - 2, np.array(list(map(names.index, made["column"])), int)
        is_right = made["suggestion"].to_numpy() == right[cells]
        self.suggestions.append(made.select("confidence", right=is_right))
        command = [sys.executable, self.tools / "score.py", dirty, truth, output]
        return json.loads(subprocess.check_output(command))

    def plant(self, truth: Path, kind: str) -> Path | None:
        """A copy with errors in 1% of rows, if the table has cells for this kind."""
        dirty = self.folder / "planted.csv"
        command = [sys.executable, self.tools / "corrupt.py", truth, dirty, "--kinds", kind]
        try:
            subprocess.run(command, check=True, capture_output=True, timeout=PLANTING_SECONDS)
        except subprocess.SubprocessError:
            return None
        return dirty

    def calibration(self) -> str:
        made, rows = pl.concat(self.suggestions), []
        for low, high in itertools.pairwise(BANDS):
            band = made.filter(pl.col("confidence").is_between(low, high, closed="left"))
            rows.append(
                [f"{low} to {high:.2g}", len(band), band["confidence"].mean(), band["right"].mean()]
            )
        self.suggestions = []
        return markdown(["Confidence", "Suggestions", "Mean confidence", "Right"], rows)


def standard_tables(data: Path, scorer: Scorer) -> str:
    rows = []
    for name, peers in PEERS.items():
        dirty, truth = (
            unzipped(data / "quality" / name / f"{kind}.csv.gz", scorer.folder)
            for kind in ("dirty", "clean")
        )
        score, unharmed = scorer.score(dirty, truth), lowlift.clean(truth)
        figures = [score[key] for key in ("precision", "recall", "f1", "damaged")]
        rows.append([name, len(unharmed.table), *figures, len(unharmed.changes), peers])
    raw = lowlift.clean(data / "mining" / "adult_raw.csv.gz")
    rows.append(["adult_raw", len(raw.table), *[""] * 4, len(raw.changes), ""])
    header = [
        "Table",
        "Rows",
        "Precision",
        "Recall",
        "F1",
        "Right cells changed",
        "Changes to the clean file",
        "Peers' F1",
    ]
    precision = mean(row[2] for row in rows[:HEADLINE_TABLES])
    return f"{markdown(header, rows)}\nMean precision of the first eight: {precision:.3f}\n"


def other_tables(paths: list[Path], scorer: Scorer) -> str:
    sizes = {
        path: (len(result.table), len(result.changes))
        for path in paths
        for result in [lowlift.clean(path)]
    }
    harmed = {path.stem: size for path, size in sizes.items() if size[1] > max(3, size[0] / 1000)}
    height, changed = map(sum, zip(*sizes.values(), strict=True))
    rows = []
    for kind in ("typo", "rule"):
        large = (path for path in paths if sizes[path][0] >= 1000)
        scores = [
            scorer.score(dirty, path) for path in large if (dirty := scorer.plant(path, kind))
        ]
        wrong, made = (sum(score[key] for score in scores) for key in ("wrong", "changed"))
        fixed = sum(round(score["precision"] * score["changed"]) for score in scores)
        rows.append(
            [kind, len(scores), wrong, fixed / made, fixed / wrong, 2 * fixed / (made + wrong)]
        )
    return (
        f"As they are, {len(paths)} tables with {height:,} rows get {changed:,} changes. "
        f"Above one in 1,000 rows, and three (rows, changes): {harmed}\n\n"
    ) + markdown(["Planted errors", "Tables", "Errors", "Precision", "Recall", "F1"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="has mining/ and quality/")
    parser.add_argument("--tools", type=Path, required=True, help="has score.py and corrupt.py")
    parser.add_argument("--others", type=Path, help="a folder of raw CSV files to plant errors in")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        scorer = Scorer(given.tools, Path(scratch))
        print(standard_tables(given.data, scorer), scorer.calibration(), sep="\n", flush=True)
        if given.others:
            print(
                other_tables(sorted(given.others.glob("*.csv")), scorer),
                scorer.calibration(),
                sep="\n",
            )
