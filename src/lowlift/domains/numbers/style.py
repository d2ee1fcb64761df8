"""How a column writes its numbers, beyond what is needed to parse them."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from lowlift.domains.numbers.grammar import EXTRAS, Grammar, Reading, grouped, grouped_pattern, read

GROUPED_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class NumberStyle:
    """The habits that a sample of a column's cells shows."""

    grammar: Grammar
    sample: list[str]

    @cached_property
    def numbers(self) -> Counter[Reading]:
        """The sampled numbers that are in the column's unit, each with its count of cells."""
        grammar, numbers = self.grammar, Counter[Reading]()
        for text, cells in Counter(self.sample).items():
            one = read(text.strip(), grammar.decimal_mark)
            if not one or (one.prefix, one.suffix) != (grammar.prefix, grammar.suffix):
                continue
            # Other extras only group or sign the same digits in another way.
            is_bare = not (one.before or one.after)
            if is_bare or (one.extras & {"brackets", "multiples"}).issubset(grammar.extras):
                numbers[one] += cells
        return numbers

    @cached_property
    def decimals(self) -> int:
        """The number of decimal places that 95% of the cells do not exceed."""
        places = sorted((one.decimals for one in self.numbers.elements()), reverse=True)
        longer = len(self.sample) - 1 - int(0.95 * len(self.sample))
        return places[longer] if 0 <= longer < len(places) else 0

    @cached_property
    def has_trailing_zeros(self) -> bool:
        return any(one.fraction.endswith("0") for one in self.numbers)

    @cached_property
    def group_mark(self) -> str | None:
        """The mark between thousands: "" for none, and None if it varies, or parts lakhs too."""
        marks: Counter[str] = Counter()
        for one, cells in self.numbers.items():
            if len(one.whole) > 3:
                if "lakhs" in one.extras:
                    return None
                marks[one.group_marks[:1]] += cells
        mark, cells = (marks.most_common(1) or [("", 0)])[0]
        # A few grouped numbers among small ones do not make grouping the style.
        if mark and cells < 0.05 * len(self.sample):
            return ""
        return mark if cells >= (GROUPED_SHARE if mark else 0.5) * marks.total() else None

    @cached_property
    def fractions(self) -> int:
        """How many different numbers have a fraction."""
        return sum(bool(one.fraction) for one in self.numbers)

    @cached_property
    def sizes(self) -> list[float]:
        """The numbers' absolute values, in order."""
        return sorted(abs(float(one)) for one in self.numbers)

    @cached_property
    def largest_ungrouped(self) -> float:
        return max((abs(float(one)) for one in self.numbers if not one.group_marks), default=0)

    @property
    def pattern(self) -> str:
        """A regular expression for the bare numbers that are grouped in this style."""
        whole = r"\d+"
        if self.group_mark is None:
            whole += f"|{grouped_pattern(Grammar(self.grammar.decimal_mark, EXTRAS).group_marks)}"
        elif self.group_mark:
            whole = rf"\d{{1,3}}|{grouped_pattern(self.group_mark)}"
        return rf"^[-+]?({whole})?([{self.grammar.decimal_mark}]\d*)?([eE][-+]?\d+)?$"

    def write(self, number: Decimal) -> str:
        """Write all the number's digits, with the column's marks, sign and unit."""
        whole, _, fraction = f"{abs(number):f}".partition(".")
        in_lakhs = self.grammar.has_lakhs and self._has_lakhs
        whole = grouped(whole, "," if in_lakhs else self.group_mark or "", in_lakhs)
        before, after = self._surroundings[number < 0]
        return before + whole + (fraction and self.grammar.decimal_mark + fraction) + after

    def write_rounded(self, number: Decimal) -> str:
        """Like `write`, but with as many decimals as the column has."""
        rounded = Decimal(f"{number:.{self.decimals}f}")
        return self.write(rounded if self.has_trailing_zeros else rounded.normalize())

    @cached_property
    def _has_lakhs(self) -> bool:
        large = [one for one in self.numbers.elements() if len(one.whole) > 5]
        return sum("lakhs" in one.extras for one in large) > len(large) / 2

    @cached_property
    def _surroundings(self) -> dict[bool, tuple[str, str]]:
        """What most often stands before and after the digits, by whether a number is negative."""
        seen = Counter(
            (one.sign == "-", one.before, one.after)
            for one in self.numbers.elements()
            if not one.multiple
        )
        usual = {
            negative: (before, after)
            for negative, before, after in sorted(seen, key=seen.__getitem__)
        }
        before, after = usual.get(False, (self.grammar.prefix, self.grammar.suffix))
        return {False: (before, after), True: ("-" + before.replace("+", ""), after)} | usual
