"""Finding the line of an entry in a rules file, which neither JSON's parser nor TOML's tells."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""
    ^[ \t]*\[\[[ \t]*(?P<heading>\w+)[ \t]*\]\]
    | \#.* | "{3}(?s:\\.|.)*?"{3,5} | '{3}(?s:.)*?'{3,5}
    | (?:"(?P<quoted>(?:\\.|[^"\\])*)" | '[^']*' | (?P<bare>[\w-]+)) (?P<assigned>\s*[=:])?
    | (?P<opening>[\[{]) | (?P<closing>[\]}])
    """,
    re.MULTILINE | re.VERBOSE,
)


@dataclass
class Lines:
    """The line of each field of the file, and of each entry in its lists, with its own fields."""

    fields: dict[str, int] = field(default_factory=dict)
    # The line of the entry itself stands under the empty name.
    entries: dict[str, list[dict[str, int]]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, text: str, is_toml: bool) -> Lines:
        lines, line, seen = cls(), 1, 0
        depth, name = 0 if is_toml else -1, ""  # JSON has a bracket around the whole file.
        for token in _TOKEN.finditer(text):
            line, seen = line + text.count("\n", seen, token.start()), token.start()
            word, entries = token["quoted"] or token["bare"], lines.entries[name]
            if token["heading"]:  # [[steps]] opens an entry that only the next heading closes.
                depth, name = 2, token["heading"]
                lines.fields.setdefault(name, line)
                lines.entries[name].append({"": line})
            elif token["opening"]:
                depth += 1
                if depth == 2:
                    entries.append({"": line})
            elif token["closing"]:
                depth -= 1
            elif word and token["assigned"] and depth == 0:
                lines.fields[name := word] = line
            elif word and token["assigned"] and depth == 2 and entries:
                entries[-1].setdefault(word, line)
        return lines

    def find(self, name: str, index: int | None = None, inner: str = "") -> int | None:
        if index is None or index >= len(entries := self.entries[name]):
            return self.fields.get(name)
        return entries[index].get(inner, entries[index][""])
