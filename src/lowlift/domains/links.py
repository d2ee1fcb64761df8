"""Links: URLs and the paths of files."""

from lowlift.domains.verbatim import Verbatim


class Links(Verbatim, frozen=True, tag="links"):
    """Texts such as https://example.org/a, www.example.org, /usr/bin and images/cat.png."""

    pattern = (
        r"^(\w+://|www\.|[~.]*/\w|[A-Za-z]:\\|\\\\[\w.]+\\\w)|^\S*\w\w\.[a-z][a-z0-9]{1,3}(/\S*)?$"
    )
