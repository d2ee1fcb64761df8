"""E-mail addresses."""

from lowlift.domains.verbatim import Verbatim


class Emails(Verbatim, frozen=True, tag="emails"):
    """Texts such as ada@example.org."""

    pattern = r"^[^@\s]+@[^@\s]+\.\w+$"
