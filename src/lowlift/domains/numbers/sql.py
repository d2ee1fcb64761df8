"""SQL that reads a number by a `Grammar`."""

from collections.abc import Sequence

from lowlift.domains.numbers.grammar import MULTIPLES, SPACES, Grammar
from lowlift.domains.sql import SqlSteps, among, masked, replaced, trimmed
from lowlift.sql_text import sql


def number_steps(grammar: Grammar) -> SqlSteps:
    """Return the steps that parse a number into `amount`, which is NULL for any other text."""
    return _unwrapping_steps(grammar) | _digit_steps(grammar)


def _unwrapping_steps(grammar: Grammar) -> SqlSteps:
    """The steps that part a text into `leads` (a sign or bracket), `digits` and `power_text`.

    `digits` is NULL unless the text has the unit. Letter case counts, as in mW and MW.
    """
    leads = [*grammar.signs, *"(" * ("brackets" in grammar.extras)]
    steps = {"cell_text": trimmed("spelt"), "lead_text": _start_among("cell_text", leads)}
    text, lead = "substr(cell_text, length(lead_text) + 1)", "lead_text"
    if prefix := grammar.prefix:
        rest = f"substr({text}, {len(prefix) + 1})"
        rest = sql(t"ltrim({rest:sql}, {SPACES})")
        steps["unprefixed"] = f"CASE WHEN {_start_among(text, [prefix])} <> '' THEN {rest} END"
        steps["inner_lead"] = _start_among("unprefixed", leads)
        text, lead = "substr(unprefixed, length(inner_lead) + 1)", "lead_text || inner_lead"
    steps["leads"] = lead
    steps["unsigned_text"] = f"CASE WHEN length(leads) < 2 THEN {text} END"
    steps["closed"] = (
        "CASE WHEN leads <> '(' THEN unsigned_text WHEN unsigned_text LIKE '%)' "
        "THEN substr(unsigned_text, 1, length(unsigned_text) - 1) END"
    )
    text = "closed"
    if suffix := grammar.suffix:
        steps["unsuffixed"] = f"CASE WHEN {_ends_with(text, suffix)} THEN {_cut(text, suffix)} END"
        text = "unsuffixed"
    if "multiples" not in grammar.extras:
        return steps | {"digits": f"lower({text})", "power_text": "''"}
    longest_first = sorted(MULTIPLES, key=len, reverse=True)
    cuts = " ".join(f"WHEN {_ends_with(text, one)} THEN {_cut(text, one)}" for one in longest_first)
    powers = " ".join(
        f"WHEN {_ends_with(text, one)} THEN 'e{MULTIPLES[one]}'" for one in longest_first
    )
    return steps | {
        "digits": f"lower(CASE {cuts} ELSE {text} END)",
        "power_text": f"CASE {powers} ELSE '' END",
    }


def _start_among(text: str, starts: Sequence[str]) -> str:
    """Return SQL for the one of the starts, all of one length, that the text has, or else ''."""
    start = f"substr({text}, 1, {len(starts[0])})"
    return f"CASE WHEN {among(start, starts)} THEN {start} ELSE '' END"


def _ends_with(text: str, end: str) -> str:
    last = f"substr({text}, length({text}) - {len(end) - 1})"
    return f"length({text}) > {len(end)} AND {among(last, [end])}"


def _cut(text: str, end: str) -> str:
    rest = f"substr({text}, 1, length({text}) - {len(end)})"
    return sql(t"rtrim({rest:sql}, {SPACES})")


def _digit_steps(grammar: Grammar) -> SqlSteps:
    """Return the steps that validate `digits`, and cast them.

    They test a mask, in which each digit is a 9, T is a thousands mark, and G is such a mark with
    its three digits: 1,234.5 gives 9G.9.
    """
    exponents = [f"e{sign}{'9' * digits}" for sign in ("", "+", "-") for digits in (1, 2, 3)]
    # Past its leading digits, a number has only a fraction, an exponent or whole groups.
    has_ending = f"ending = '' OR power_text = '' AND {among('ending', exponents)}"
    choices = [
        f"(mask LIKE '9%' OR mask LIKE '.9%') AND ({has_ending})",
        _is_grouped("rest LIKE 'G%'", "ltrim(rest, 'G')", most_leading=3),
    ]
    if grammar.has_lakhs:
        pairs = f"replace(ltrim({masked('digits')}, '9'), ',99', 'P')"
        after_pairs = f"ltrim({pairs}, 'P')"
        has_pairs = f"{pairs} LIKE 'PP%' AND {after_pairs} LIKE '9%'"
        choices.append(_is_grouped(has_pairs, f"substr({after_pairs}, 2)", most_leading=2))
    # PostgreSQL fails on a number that no float can hold.
    is_huge = "mask LIKE '%e%999' AND substr(body, length(body) - 2, 1) > '2' OR length(body) > 99"
    is_number = f"NOT ({is_huge}) AND ({' OR '.join(f'({one})' for one in choices)})"
    sign = "CASE WHEN leads IN ('', '+') THEN '' ELSE '-' END"
    cast = f"CAST({sign} || replace(body, 'T', '') || power_text AS DOUBLE PRECISION)"
    return {
        "body": replaced(replaced("digits", grammar.group_marks, "T"), ",", "."),
        "mask": replaced(masked("body"), ["T999"], "G"),
        "rest": "ltrim(mask, '9')",
        "ending": "CASE WHEN rest LIKE '.%' THEN ltrim(substr(rest, 2), '9') ELSE rest END",
        "amount": f"CASE WHEN {is_number} THEN {cast} END",
    }


def _is_grouped(has_groups: str, after_groups: str, most_leading: int) -> str:
    return (
        f"{has_groups} AND length(mask) - length(rest) BETWEEN 1 AND {most_leading} "
        "AND mask NOT LIKE '%.' AND body NOT LIKE '0%' "
        f"AND ({after_groups} = '' OR rtrim({after_groups}, '9') = '.')"
    )
