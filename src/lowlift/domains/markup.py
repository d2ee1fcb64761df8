"""Markup: JSON, HTML and the literals of programming languages."""

from lowlift.domains.verbatim import Verbatim


class Markup(Verbatim, frozen=True, tag="markup"):
    """Texts such as {"size": 2}, ['a', 'b'], <b>bold</b> and '007  ', with its quotes."""

    pattern = r"""^(\{\s*["']|\[\s*["'{\[]|b['"]|'[^']*'$)|</?[a-zA-Z][^<>]*>|\\[a-zA-Z]+\{"""
