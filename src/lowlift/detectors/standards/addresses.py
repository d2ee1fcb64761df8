"""E-mail addresses and URLs that cannot be right. None is looked up on the network."""

import numpy as np
import polars as pl

from lowlift.detectors.suspects import Suspect, by_column, one_pattern
from lowlift.domains import Emails, Links
from lowlift.domains.column import ProfiledColumn
from lowlift.domains.emails import PLAIN_EMAIL, holds_emails, mended_email, with_meant_provider
from lowlift.domains.links import PLAIN_URL, is_broken_url, mended_url
from lowlift.scoring.verdicts import Verdict

# These domains also take columns in which a minority are addresses. There, other texts belong.
PLAIN_SHARE = 0.8
FEW_OTHERS = 3  # With more, a column of URLs also names sources that are not on the web.


@by_column
def find_malformed_emails(column: ProfiledColumn) -> list[Suspect]:
    if not isinstance(column.profile.domain, Emails):
        return []
    others = _texts_unlike(column, PLAIN_EMAIL)
    mended = {code: mended_email(text) for code, text in others.items() if not holds_emails(text)}
    fault = "values that are no e-mail address"
    return one_pattern(column, "junk", fault, mended, "replace", Verdict.LIKELY)


@by_column
def find_misspelt_providers(column: ProfiledColumn) -> list[Suspect]:
    if not isinstance(column.profile.domain, Emails):
        return []
    meant = with_meant_provider(column.texts)
    codes = meant.is_not_null().arg_true()
    mended = dict(zip(codes, meant.gather(codes), strict=True))
    fault = "addresses with a misspelt provider"
    return one_pattern(column, "spelling", fault, mended, "replace", Verdict.LIKELY)


@by_column
def find_malformed_urls(column: ProfiledColumn) -> list[Suspect]:
    if not isinstance(column.profile.domain, Links):
        return []
    others = _texts_unlike(column, PLAIN_URL)
    broken = {code: text for code, text in others.items() if is_broken_url(text)}
    mended = {code: mended_url(text) for code, text in broken.items()}
    if sum(url is None for url in mended.values()) > FEW_OTHERS:
        mended = {code: url for code, url in mended.items() if url}
    return one_pattern(column, "junk", "values that are no URL", mended, "replace", Verdict.LIKELY)


def _texts_unlike(column: ProfiledColumn, pattern: str) -> dict[int, str]:
    """The texts that lack the pattern, if most have it."""
    sample = pl.Series(column.sample, dtype=pl.String).str.strip_chars()
    if sample.str.contains(pattern).sum() < PLAIN_SHARE * len(sample):
        return {}
    is_plain = column.texts.str.strip_chars().str.contains(pattern).to_numpy()
    texts = column.texts_by_code(np.flatnonzero(~is_plain & ~column.is_missing))
    return {code: text.strip() for code, text in texts.items()}
