import numpy as np
import polars as pl
from databases import databases
from rapidfuzz.distance import OSA

from lowlift.text import neighbours
from lowlift.text.loose import loose_keys, loose_sql


def random_texts(letters, count, seed):
    rng = np.random.default_rng(seed)
    return pl.Series(
        ["".join(rng.choice([*letters], rng.integers(1, 7))) for _ in range(count)]
    ).unique()


def test_the_index_finds_every_single_slip(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_PAIRS", 0)
    texts, others = random_texts("abcé", 100, 0), random_texts("abcé", 300, 1)
    found = neighbours.neighbours(texts, others).filter(edits=1)["text", "other"].rows()
    assert set(found) == {(a, b) for a in texts for b in others if OSA.distance(a, b) == 1}


def test_a_loose_key_keeps_what_a_number_or_a_symbol_means():
    texts = pl.Series(["St. Mary’s-Über ", "1.5", "15", "-15", "01-15", "C++", "C#"])
    assert loose_keys(texts).to_list() == ["stmarysuber", "1.5", "15", "-15", "0115", "c++", "c#"]


def test_sql_gives_the_same_loose_keys():
    texts = random_texts("aZ1-.,'’\\ÉßŁİæ+ ", 300, 2).str.strip_chars().unique()
    query = (
        f"WITH RECURSIVE {loose_sql('SELECT spelt FROM given_texts')} SELECT * FROM lowlift_keys"
    )
    for database in databases():
        database.load("given_texts", texts.to_frame("spelt"))
        assert dict(database.rows(query)) == dict(zip(texts, loose_keys(texts), strict=True))
