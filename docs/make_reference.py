"""Write reference/python.md from the docstrings of all that `lowlift` exports."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import lowlift
from lowlift.options import ReadOptions, RunOptions, ScanOptions

PAGE = Path(__file__).parent / "reference" / "python.md"
SHARED = {
    "Scan options": ScanOptions.__annotations__.keys() - RunOptions.__annotations__.keys(),
    "Reading options": ReadOptions.__annotations__.keys(),
    "Running options": RunOptions.__annotations__.keys() - ReadOptions.__annotations__.keys(),
}
INTRODUCTION = """# Python reference

`python docs/make_reference.py` writes this page from the docstrings, and the tests run its
examples. A table that a result hands out is a pandas frame if the input was one, and otherwise a
Polars frame. On the command line, a keyword such as `max_size=3` is the flag `--max-size 3`.
"""


def sections(thing: Any) -> dict[str, str]:
    """A docstring's text by heading. The summary's heading is empty."""
    summary, *rest = re.split(r"\n(\w+)\n-{3,}\n", inspect.getdoc(thing) or "")
    return {"": summary, **dict(zip(rest[::2], rest[1::2], strict=True))}


def entries(section: str) -> dict[str, str]:
    """A bullet for each entry of a section such as Parameters, by the entry's name."""
    bullets = {}
    for heading, text in re.findall(r"(?m)^(\S.*)\n((?:    .*\n?)+)", section):
        name, _, kind = heading.partition(" : ")
        bullets[name] = f"- **{name}**{f' `{kind}`' * bool(kind)}: {' '.join(text.split())}"
    return bullets


def link(heading: str) -> str:
    return f"[{heading.lower()}](#{heading.lower().replace(' ', '-')})"


def describe(thing: Any, members: list[str]) -> Iterator[str]:
    parts = sections(thing)
    yield parts.pop("").strip()
    if members:
        parts.setdefault("Attributes", "")
    example = parts.pop("Examples", "").strip()
    for heading, text in parts.items():
        bullets = entries(text)
        shared = [group for group, names in SHARED.items() if names <= bullets.keys()]
        own = [one for name, one in bullets.items() if all(name not in SHARED[g] for g in shared)]
        own += [f"- the {link(group)}" for group in shared]
        yield from (f"{heading}:", "\n".join(own + members * (heading == "Attributes")))
    if example:
        yield f"```python\n{example}\n```"


def describe_members(result: type) -> Iterator[str]:
    """A bullet for each documented property and method."""
    for name in sorted(name for name in dir(result) if not name.startswith("_")):
        member = inspect.getattr_static(result, name)
        if isinstance(member, property | cached_property) and member.__doc__:
            yield f"- **{name}**: {' '.join(member.__doc__.split())}"
        elif getattr(member, "__module__", "").startswith("lowlift") and inspect.isroutine(member):
            parts = sections(getattr(result, name))
            given = entries(parts.get("Parameters", ""))
            if parts[""]:
                yield f"- **{name}({', '.join(given)})**: {' '.join(parts[''].split())}"
                yield from (f"  {bullet}" for bullet in given.values())


def reference() -> str:
    things = {name: getattr(lowlift, name) for name in lowlift.__all__}
    blocks = [INTRODUCTION.strip(), "## Functions"]
    for name, thing in things.items():
        if not inspect.isclass(thing):
            blocks += [f"### {name}", *describe(thing, [])]
    options = entries(sections(lowlift.scan)["Parameters"])
    for group, names in SHARED.items():
        blocks += [f"## {group}", "\n".join(one for name, one in options.items() if name in names)]
    for is_result, heading in ((True, "Results"), (False, "Other types")):
        blocks.append(f"## {heading}")
        for name, thing in things.items():
            if inspect.isclass(thing) and name.endswith("Result") == is_result:
                has_members = is_result or thing is lowlift.Rules
                members = list(describe_members(thing)) if has_members else []
                blocks += [f"### {name}", *describe(thing, members)]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
