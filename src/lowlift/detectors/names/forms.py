"""A column's names, each reduced to the forms by which it is compared with the others."""

from typing import NamedTuple

import polars as pl

from lowlift.detectors.names.vocabulary import UNIMPORTANT
from lowlift.text.searching import suited_to

LONGEST_NAME = 150


class Name(NamedTuple):
    text: str
    words: list[str]


def name_forms(counts: pl.DataFrame) -> pl.DataFrame:
    """Return a row of normalised forms for each `text` that could be a name, the commonest first.

    `tokens` are its words in lower case, without accents, and `letters` joins them with no spaces.
    `words` leaves out stop words and legal forms such as Ltd. `phrase` joins those in order, and
    `bag` sorted. `signature` has the numbers and signs, on which two names of one thing must agree.
    """
    text, tokens, words = pl.col("text"), pl.col("tokens"), pl.col("words")
    suited = suited_to(counts["text"])
    plain = (
        text.str.to_lowercase()
        .str.normalize("NFKD")
        .str.replace_all(r"[\u{300}-\u{36f}'’]", "")
        .str.replace_all(suited(r"(^|[^\pL])(\pL)\.(\pL)\.(?:(\pL)\.?)?"), "$1$2$3$4 ")
        .str.replace_all("&", " and ", literal=True)
    )
    # In 12A, the letter is part of the number.
    numbers = suited(r"\d+(?:[.,]\d+)*(?: ?\pL\b)?")
    signs = r"[<>=+#%$€£*?≤≥±♀♂]|^-|-$"
    signature = text.str.to_lowercase().str.extract_all(f"{numbers}|{signs}").list.join("|")
    content = tokens.list.filter(~pl.element().is_in(sorted(UNIMPORTANT)))
    return (
        counts.lazy()
        .filter(pl.col("rows") > 0, text.str.len_bytes() <= LONGEST_NAME)
        .filter(text.str.contains(suited(r"\pL")))
        .sort("rows", "text", descending=[True, False])
        .with_columns(
            tokens=plain.str.extract_all(suited(r"[\pL\pM\pN]+")),
            signature=signature.str.replace_all(" ", "", literal=True),
        )
        .with_columns(words=pl.when(content.list.len() > 0).then(content).otherwise(tokens))
        .with_columns(
            letters=tokens.list.join(""),
            phrase=words.list.join(" "),
            bag=words.list.sort().list.join(" "),
        )
        .collect()
    )
