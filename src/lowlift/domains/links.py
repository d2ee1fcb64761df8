"""Links: URLs and the paths of files."""

import re

from lowlift.domains.verbatim import Verbatim

_HOST = r"(?:[^\s/@]+@)?(?:(?:[\w-]+\.)+[\w-]{2,}\.?|(?:\d+\.){3}\d+|\[[\da-f:]+\]|localhost)"
_AFTER_SCHEME = rf"{_HOST}(?::\d*)?(?:[/?#].*)?$"
PLAIN_URL = rf"(?i)^(?:https?|ftp)://{_AFTER_SCHEME}"
# A web address starts so, or nearly: htp://, http//, https:/ and http://http://.
_WEB_SCHEMES = r"(?i)^(?:h{1,2}t{1,3}p{1,2}(s?)(?:[:;]+ ?[/\\]*|/+:?) ?)+"


class Links(Verbatim, frozen=True, tag="links"):
    """Texts such as https://example.org/a, www.example.org, /usr/bin and images/cat.png."""

    pattern = (
        r"^(\w+://|www\.|[~.]*/\w|[A-Za-z]:\\|\\\\[\w.]+\\\w)|^\S*\w\w\.[a-z][a-z0-9]{1,3}(/\S*)?$"
    )


def is_broken_url(text: str) -> bool:
    """Whether the text starts no URL of any scheme, nor a bare one such as example.org/a."""
    first = re.split(r"[\s|]|[,;](?=\s|http)", text)[0]
    if re.match(_WEB_SCHEMES, first):
        return not re.match(PLAIN_URL, first)
    return not re.match(rf"(?i)[a-z][a-z\d+.-]*:\S|[./]*/|{_AFTER_SCHEME}", first)


def mended_url(text: str) -> str | None:
    """The URL with its scheme put right, if that is all that it needs."""
    mended = re.sub(_WEB_SCHEMES, lambda scheme: f"http{scheme[1].lower()}://", text)
    return mended if re.match(PLAIN_URL, mended) else None
