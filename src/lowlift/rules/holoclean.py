"""Rules as denial constraints in HoloClean's syntax, one on each line."""

from lowlift.rules.model import RuleSet


def to_holoclean(rules: RuleSet) -> tuple[str, list[str]]:
    """The constraints, and a note on the rules that the syntax cannot express."""
    by_rule = [one.denials(rules.columns, rules.values) for one in rules.constraints]
    left_out = by_rule.count([])
    note = (
        f"left out {left_out:,} of {len(by_rule):,} rules: HoloClean's syntax has no bins, "
        "domains, arithmetic or blanks, and no way to quote punctuation"
    )
    lines = dict.fromkeys(line for own in by_rule for line in own)
    return "".join(f"{line}\n" for line in lines), [note] * bool(left_out)
