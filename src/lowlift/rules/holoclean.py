"""Rules as denial constraints in HoloClean's syntax, one on each line."""

import re

from lowlift.columns.profiles import MISSING_LABEL
from lowlift.rules.model import Rules

# The syntax has no escapes: its parser splits at these, and finds operators anywhere in the text.
_UNSAFE_VALUE = re.compile(r"""[&,'"\x00-\x1f\x85\u2028\u2029]|IQ|LTE|GTE""")
_UNSAFE_NAME = re.compile(rf"[.()]|{_UNSAFE_VALUE.pattern}")


def to_holoclean(rules: Rules) -> tuple[str, list[str]]:
    """The constraints, and a note on the rules that the syntax cannot express."""
    lines = [
        "t1&" + "&".join(f'EQ(t1.{name},"{label}")' for name, label in rule.items.items())
        for rule in rules.enforced
        if all(_is_expressible(name, label, rules) for name, label in rule.items.items())
    ]
    lines += [
        f"t1&t2&EQ(t1.{determinant},t2.{determinant})&IQ(t1.{dependent},t2.{dependent})"
        for determinant, dependent in rules.dependencies
        if not any(map(_UNSAFE_NAME.search, (determinant, dependent)))
    ]
    total = len(rules.enforced) + len(rules.dependencies) + len(rules.limits)
    note = (
        f"left out {total - len(lines):,} of {total:,} rules: HoloClean's syntax has no bins, "
        "arithmetic or missing values, and no way to quote punctuation"
    )
    return "".join(f"{line}\n" for line in lines), [note] * (len(lines) < total)


def _is_expressible(name: str, label: str, rules: Rules) -> bool:
    """HoloClean compares cells as text, so a range of numbers would be misjudged."""
    is_text = not rules.columns[name].is_binned and label != MISSING_LABEL
    return is_text and not _UNSAFE_NAME.search(name) and not _UNSAFE_VALUE.search(label)
