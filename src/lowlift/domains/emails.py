"""E-mail addresses."""

import re

import polars as pl
from rapidfuzz.distance import OSA
lazy import email_validator

from lowlift.domains.verbatim import Verbatim

PLAIN_EMAIL = r"^[\w+'-]+(\.[\w+'-]+)*@([A-Za-z0-9]+(-+[A-Za-z0-9]+)*\.)+[A-Za-z]{2,}$"
"""Nearly all valid addresses are of this form, which is quick to test."""

_PROVIDERS = ("gmail.com", "hotmail.com", "yahoo.com", "outlook.com", "icloud.com", "comcast.net")
_THEIR_NEIGHBOURS = {"mail.com", "email.com", "ymail.com", "cloud.com"}


class Emails(Verbatim, frozen=True, tag="emails"):
    """Texts such as ada@example.org."""

    pattern = r"^[^@\s]+@[^@\s]+\.\w+$"


def holds_emails(text: str) -> bool:
    """Whether the text is one valid address or several, perhaps with names."""
    named = re.findall(r"<([^<>]+)>", text)
    return all(map(_is_email, named or re.split(r"[,;/\s]+", text.removeprefix("mailto:"))))


def mended_email(text: str) -> str | None:
    """The address without stray spaces and marks, if that makes it valid."""
    mended = re.sub(r"\s*([@.])[\s.]*\1*", r"\1", text.strip(".,; "))
    mended = re.sub(r",(?=[a-z]{2,3}$)", ".", mended)
    return mended if _is_email(mended) else None


def with_meant_provider(texts: pl.Series) -> pl.Series:
    """Each address whose host is one slip from a large provider's, mended. Others give null."""
    hosts = texts.str.extract(r"^[^@\s]+@([^@\s]+)$").str.to_lowercase()
    meant = {
        host: provider
        for host in set(hosts.drop_nulls().unique()) - _THEIR_NEIGHBOURS
        for provider in _PROVIDERS
        if OSA.distance(host, provider, score_cutoff=1) == 1
    }
    providers = hosts.replace_strict(meant, default=None, return_dtype=pl.String)
    return texts.str.extract("^([^@]+@)") + providers


def _is_email(text: str) -> bool:
    if re.match(PLAIN_EMAIL, text):
        return True
    try:
        email_validator.validate_email(text, check_deliverability=False, allow_quoted_local=True)
    except email_validator.EmailNotValidError:
        return False
    return True
