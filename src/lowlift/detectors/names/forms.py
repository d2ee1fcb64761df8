"""A column's names, each reduced to the forms by which it is compared with the others."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from lowlift.arrays import Ints
from lowlift.detectors.names.vocabulary import UNIMPORTANT, VOWELS
from lowlift.domains.column import ProfiledColumn
from lowlift.text.batches import Texts
from lowlift.text.searching import suited_to

LONGEST_NAME = 150
_ROOM_TO_ADD = 256  # Hashes that are so much smaller can be summed over a name's words.


class Forms(NamedTuple):
    """The forms of each text of a pool that could be a name, the commonest first."""

    text: Texts
    rows: Ints
    letters: Texts  # all its words, in lower case, with no accents and no spaces
    phrase: Texts  # the same with spaces, but without stop words and legal forms such as Ltd
    joined: Texts  # the phrase with no spaces
    consonants: Texts
    words: Ints  # how many the phrase has
    initials: Texts  # of the phrase
    all_initials: Texts
    bag: Ints  # a hash of the phrase's words, whatever their order
    signature: Ints  # a hash of the numbers and signs, on which two names of one thing must agree

    @classmethod
    def of(cls, forms: pl.DataFrame) -> Forms:
        """From a frame that `name_forms` gave."""
        return cls._make(forms[name].to_numpy() for name in cls._fields)

    @property
    def size(self) -> int:
        return len(self.text)

    def only(self, places: Ints) -> Forms:
        return Forms._make(field[places] for field in self)

    def all_words(self) -> list[str]:
        return " ".join(self.phrase).split(" ")


def name_forms(pools: Mapping[int, list[ProfiledColumn]]) -> dict[int, pl.DataFrame]:
    """The `Forms` of each pool that has a name, as a frame, which takes less memory.

    The pools share one query, since compiling its patterns is most of the work for a small one.
    """
    columns = [column for pool in pools.values() for column in pool]
    numbers_of_pools = np.repeat(list(pools), list(map(len, pools.values())))
    names = pl.DataFrame(
        {
            "pool": np.repeat(numbers_of_pools, [len(column.values) for column in columns]),
            "text": pl.concat([column.texts for column in columns]),
            "rows": np.concatenate([column.known_counts for column in columns]),
        }
    )
    text, lowered, tokens, words = map(pl.col, ("text", "lowered", "tokens", "words"))
    suited = suited_to(names["text"])
    plain = (
        lowered.str.normalize("NFKD")
        .str.replace_all(r"[\u{300}-\u{36f}'’]", "")
        .str.replace_all(suited(r"(^|[^\pL])(\pL)\.(\pL)\.(?:(\pL)\.?)?"), "$1$2$3$4 ")
        .str.replace_all("&", " and ", literal=True)
    )
    # In 12A, the letter is part of the number.
    numbers = suited(r"\d+(?:[.,]\d+)*(?: ?\pL\b)?")
    signs = r"[<>=+#%$€£*?≤≥±♀♂]|^-|-$"
    signature = lowered.str.extract_all(f"{numbers}|{signs}").list.join("|")
    forms = (
        names.lazy()
        .filter(pl.col("rows") > 0, text.str.len_bytes() <= LONGEST_NAME)
        .filter(text.str.contains(suited(r"\pL")))
        .group_by("pool", "text")
        .agg(pl.col("rows").sum())
        .sort("rows", "text", descending=[True, False])
        .with_columns(lowered=text.str.to_lowercase())
        .with_columns(tokens=plain.str.extract_all(suited(r"[\pL\pM\pN]+")))
        .with_columns(words=tokens.list.filter(~pl.element().is_in(sorted(UNIMPORTANT))))
        .with_columns(words=pl.when(words.list.len() > 0).then(words).otherwise(tokens))
        .select(
            "pool",
            "text",
            "rows",
            signature=signature.str.replace_all(" ", "", literal=True)
            .hash()
            .reinterpret(signed=True),
            letters=tokens.list.join(""),
            phrase=words.list.join(" "),
            joined=words.list.join(""),
            words=words.list.len().cast(pl.Int64),
            bag=words.list.eval(pl.element().hash() // _ROOM_TO_ADD)
            .list.sum()
            .reinterpret(signed=True),
            initials=_initials(words),
            all_initials=_initials(tokens),
        )
        .with_columns(consonants=pl.col("joined").str.replace_many([*VOWELS], [""] * len(VOWELS)))
        .collect(engine="in-memory")
    )
    return {pool: own for (pool,), own in forms.partition_by("pool", as_dict=True).items()}


def _initials(words: pl.Expr) -> pl.Expr:
    return words.list.eval(pl.element().str.head(1)).list.join("")
