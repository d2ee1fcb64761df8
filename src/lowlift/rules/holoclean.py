"""Rules as denial constraints in HoloClean's syntax, one on each line."""

import re
from itertools import product

from lowlift.domains.profiles import MISSING_LABEL, Combination
from lowlift.rules.model import RuleSet

# The syntax has no escapes: its parser splits at these, and finds operators anywhere in the text.
_UNSAFE_VALUE = re.compile(r"""[&,'"\x00-\x1f\x85\u2028\u2029]""")
_UNSAFE_NAME = re.compile(rf"[.()]|IQ|LTE|GTE|{_UNSAFE_VALUE.pattern}")
# HoloClean reads these as null, which no constraint can name.
_NULLS = {"", "#N/A", "N/A", "n/a", "NA", "NULL", "null", "NaN", "nan"}


def to_holoclean(rules: RuleSet) -> tuple[str, list[str]]:
    """The constraints, and a note on the rules that the syntax cannot express."""
    by_rule = [_denials(rule.items, rules) for rule in rules.enforced]
    by_rule += [
        [f"t1&t2&EQ(t1.{determinant},t2.{determinant})&IQ(t1.{dependent},t2.{dependent})"]
        for determinant, dependent in rules.dependencies
        if not any(map(_UNSAFE_NAME.search, (determinant, dependent)))
    ]
    total = len(rules.enforced) + len(rules.dependencies) + len(rules.limits)
    left_out = total - sum(map(bool, by_rule))
    note = (
        f"left out {left_out:,} of {total:,} rules: HoloClean's syntax has no bins, arithmetic "
        "or blanks, and no way to quote punctuation"
    )
    lines = dict.fromkeys(line for own in by_rule for line in own)
    return "".join(f"{line}\n" for line in lines), [note] * bool(left_out)


def _denials(items: Combination, rules: RuleSet) -> list[str]:
    """Return a combination's constraints: one for each way to spell its missing values."""
    choices = [
        [f'EQ(t1.{name},"{text}")' for text in _texts(name, label, rules)]
        for name, label in items.items()
    ]
    return ["t1&" + "&".join(predicates) for predicates in product(*choices)]


def _texts(name: str, label: str, rules: RuleSet) -> list[str]:
    """Return the texts for a label as HoloClean holds them, stripped and in lower case.

    Texts that it cannot express, or tell from another value, are left out. So are bins, since it
    compares numbers as text.
    """
    profile = rules.columns[name]
    if _UNSAFE_NAME.search(name) or (profile.is_binned and label != MISSING_LABEL):
        return []
    texts = profile.missing if label == MISSING_LABEL else [label]
    held = [text.strip().lower() for text in texts if text not in _NULLS]
    others = {text.strip().lower() for text in rules.values.get(name, ()) if text != label}
    return [
        text
        for text in dict.fromkeys(held)
        if text and text not in others and not _UNSAFE_VALUE.search(text)
    ]
