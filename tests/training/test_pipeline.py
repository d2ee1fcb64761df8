"""The whole of training, on a few small generated tables."""

import json

import pytest

from lowlift.scanning.analysis import analyse
from lowlift.scanning.deciding import decide
from lowlift.scanning.forests import declared_features
from lowlift.scoring.scorer import FittedScorer
from training import ablation, collecting, fitting, report_listing, report_repairs
from training.corpus import Entry, Family
from training.planting.correct import CorrectTable

RECORDS, IN_OTHER_FOLD = (Entry.generated(Family.DEPENDENCIES, number) for number in (47, 3))
NAMES, ORDERS = (Entry.generated(Family.NAMES_AND_AMOUNTS, number) for number in (9, 3))
ENTRIES = [RECORDS, IN_OTHER_FOLD, NAMES, ORDERS]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    collecting.collect(ENTRIES, folder, seed=5, processes=1)
    return folder


def test_a_fit_gives_a_model_that_scans_and_tells_where_it_came_from(examples, tmp_path):
    fitting.fit(examples, model := tmp_path / "model.json", seed=7)
    scorer = FittedScorer.from_json(model.read_bytes())
    assert {
        name: tuple(one.features) for name, one in scorer.forests.items()
    } == declared_features()
    provenance = json.loads(model.read_bytes())["provenance"]
    assert (provenance["seed"], provenance["examples"]["seed"]) == (7, 5)
    assert provenance["examples"]["corpus"]["generated_tables"] == len(ENTRIES)
    table = ORDERS.load()
    table[20, "price"] = "98765432.1"
    assert 20 in decide(analyse(CorrectTable(table).profiled, scorer=scorer)).cells["row"]

    fitting.fit(examples, again := tmp_path / "again.json", seed=7)
    assert again.read_bytes() == model.read_bytes()


def test_an_interrupted_collection_is_finished_before_any_fit(examples):
    path = next(examples.glob(f"* {NAMES.name}{collecting.SUFFIX}"))
    _, whole = collecting.collected(examples)
    path.unlink()
    with pytest.raises(SystemExit, match="3 of 4 tables"):
        collecting.collected(examples)
    with pytest.raises(SystemExit, match="another commit, seed or corpus"):
        collecting.collect(ENTRIES, examples, seed=6, processes=1)
    collecting.collect(ENTRIES, examples, seed=5, processes=1)
    _, finished = collecting.collected(examples)
    assert [one.is_right.tolist() for one in finished] == [one.is_right.tolist() for one in whole]


def test_the_reports_have_their_tables(examples):
    assert "| `GroupMeasure` | " in ablation.ablate(collecting.collected(examples)[1], seed=0)
    repairs = report_repairs.summarise([report_repairs.try_table(RECORDS.load())])
    assert "| all kinds, at any rate | " in repairs
    assert "| header rows | 1 | " in report_listing.summarise(
        [report_listing.try_table(ORDERS.load())]
    )
