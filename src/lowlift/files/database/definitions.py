"""Finding columns in the SQL of tables and indexes, which is all that some catalogues keep."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

_TOKEN = re.compile(
    r"""--[^\n]* | /\*.*?\*/ | '(?:[^']|'')*' | "(?:[^"]|"")*" | `(?:[^`]|``)*`
    | \[[^\]\[,()]+\] | [\w$\x80-\U0010ffff]+ | \S""",
    re.VERBOSE | re.DOTALL,
)


def columns_in_index(definition: str, columns: Collection[str]) -> set[str]:
    """Return the columns that a CREATE INDEX names, also in expressions and in its WHERE."""
    tokens = _tokens(definition)
    return _columns_among(tokens[tokens.index("(") :], columns)


def columns_in(expression: str, columns: Collection[str]) -> set[str]:
    return _columns_among(_tokens(expression), columns)


def generated_columns(definition: str, columns: Collection[str]) -> dict[str, set[str]]:
    """Return each generated column of a CREATE TABLE, with the columns that it names."""
    return {
        name: _columns_among(tokens, columns)
        for tokens, outer in _clauses(definition)
        if "AS" in outer
        for name in _columns_among(tokens[:1], columns)
    }


def plain_columns(definition: str, types: Mapping[str, str], others: Iterable[str]) -> set[str]:
    """Return the columns that have only a type, and that no constraint or `others` name."""
    plain, named = set(), set()
    for tokens, _ in _clauses(definition):
        named |= _columns_among(tokens[1:], types)
        for name in _columns_among(tokens[:1], types):
            if "".join(tokens[1:]).lower() == "".join(_tokens(types[name])).lower():
                plain.add(name)
    return plain - named - {name for other in others for name in columns_in(other, types)}


def _clauses(definition: str) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the tokens of each column or constraint, and those outside its own parentheses."""
    depth = 0
    tokens: list[str] = []
    outer: list[str] = []
    for token in _tokens(definition):
        if depth == 1 and token in (",", ")"):
            yield tokens, outer
            tokens, outer = [], []
        elif depth:
            tokens.append(token)
            outer += [token.upper()] * (depth == 1)
        depth += (token == "(") - (token == ")")


def _tokens(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.startswith(("--", "/*"))]


def _columns_among(tokens: list[str], columns: Collection[str]) -> set[str]:
    # SQLite takes a name in any kind of quotes, even those of a text.
    names = {
        (token[1:-1].replace(token[0] * 2, token[0]) if token[0] in "'\"`[" else token).lower()
        for token in tokens
    }
    return {column for column in columns if column.lower() in names}
