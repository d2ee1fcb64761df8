"""A column's names, each reduced to the forms by which it is compared with the others."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from lowlift.detectors.names.vocabulary import UNIMPORTANT, VOWELS
from lowlift.text.searching import suited_to

LONGEST_NAME = 150
_ROOM_TO_ADD = 256  # Hashes that are so much smaller can be summed over a name's words.


def name_forms(counts: Mapping[int, pl.DataFrame]) -> dict[int, pl.DataFrame]:
    """For each pool, a row of forms for each `text` that could be a name, the commonest first.

    `letters` joins all its words, in lower case and without accents. `phrase` leaves out stop words
    and legal forms such as Ltd, and has `words` words. `joined` is that with no spaces, and `bag`
    is equal for the same words in any order. `signature` has the numbers and signs, on which two
    names of one thing must agree.

    The pools share one query, since compiling its patterns costs as much as a thousand names.
    """
    if not counts:
        return {}
    text, lowered, tokens, words = map(pl.col, ("text", "lowered", "tokens", "words"))
    names = pl.concat(counts.values())
    pools = np.repeat(list(counts), list(map(len, counts.values())))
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
        .with_columns(pool=pools)
        .filter(pl.col("rows") > 0, text.str.len_bytes() <= LONGEST_NAME)
        .filter(text.str.contains(suited(r"\pL")))
        .sort("rows", "text", descending=[True, False])
        .with_columns(lowered=text.str.to_lowercase())
        .with_columns(tokens=plain.str.extract_all(suited(r"[\pL\pM\pN]+")))
        .with_columns(words=tokens.list.filter(~pl.element().is_in(sorted(UNIMPORTANT))))
        .with_columns(words=pl.when(words.list.len() > 0).then(words).otherwise(tokens))
        .select(
            "pool",
            "text",
            "rows",
            signature=signature.str.replace_all(" ", "", literal=True).hash(),
            letters=tokens.list.join(""),
            phrase=words.list.join(" "),
            joined=words.list.join(""),
            words=words.list.len(),
            bag=words.list.eval(pl.element().hash() // _ROOM_TO_ADD).list.sum(),
            initials=_initials(words),
            all_initials=_initials(tokens),
        )
        .with_columns(consonants=pl.col("joined").str.replace_many([*VOWELS], [""] * len(VOWELS)))
        .collect(engine="in-memory")
    )
    return {pool: own for (pool,), own in forms.partition_by("pool", as_dict=True).items()}


def _initials(words: pl.Expr) -> pl.Expr:
    return words.list.eval(pl.element().str.head(1)).list.join("")
