from collections import Counter

import numpy as np
import polars as pl

from lowlift.detectors.names import links
from lowlift.detectors.names.forms import Forms, name_forms
from lowlift.domains.column import Margins, ProfiledColumn
from lowlift.domains.profiles import Profile, Role


def column_of(texts):
    counts = np.arange(len(texts), 0, -1)
    return ProfiledColumn(Profile("name", Role.NAME, ""), pl.Series(texts), counts, Margins())


def test_pools_are_counted_apart_in_their_one_query():
    pools = {0: [column_of(["Ann", "Bo"]), column_of(["Bo", "12"])], 2: [column_of(["Bo"])]}
    forms = name_forms(pools | {3: [column_of(["12"])]})
    counted = {pool: own["text", "rows"].rows() for pool, own in forms.items()}
    assert counted == {0: [("Bo", 3), ("Ann", 2)], 2: [("Bo", 1)]}


def test_hashes_find_the_parts_that_slicing_would():
    rng = np.random.default_rng(0)
    stock = ["ash", "bay", "cob", "dew", "elm", "fir"]
    drawn = [rng.choice(stock, size).tolist() for size in rng.integers(1, 7, 300)]
    names = {tuple(sorted(words)): " ".join(words) for words in drawn}.values()
    forms = Forms.of(name_forms({0: [column_of(list(names))]})[0])
    expected = set()
    for name in names:
        words = name.split()
        starts = words[:1], words[:2], words[:3], words[:-1], words[:-2]
        others = words[1:], words[2:], words[:1] + words[2:], words[:2] + words[3:]
        parts = {" ".join(part) for part in starts + others} & set(names) - {name}
        expected |= {(name, part) for part in parts}
    uses = Counter(part for _, part in expected)
    found = forms.text[np.array(dict(links.loose_links(forms))["part"])]
    assert len(found.T) > 100
    assert set(map(tuple, found.T)) == {
        (name, part) for name, part in expected if uses[part] <= links.MOST_CONTAINERS
    }


def test_texts_that_python_hashes_alike_are_not_linked():
    forms = Forms.of(name_forms({0: [column_of(["ab", "\u6261"])]})[0])
    assert not any(first.size for _, (first, _) in links.exact_links(forms, np.full(2, -1)))
