"""A target, what was measured for it, and the verdict."""

import operator
from dataclasses import dataclass
from typing import Literal

from .reasons import REASONS

Bound = Literal["at least", "over", "at most", "under"]
TESTS = {"at least": operator.ge, "over": operator.gt, "at most": operator.le, "under": operator.lt}


@dataclass
class Target:
    what: str
    bound: Bound
    limit: float
    unit: str
    # A figure for each case, all of which must pass. Cases named "GROUP: CASE" are listed by group.
    cases: dict[str, float]
    # The key in `reasons.REASONS` of what is known about its misses.
    reason: str = ""

    def passes(self, value: float) -> bool:
        return bool(TESTS[self.bound](value, self.limit))

    def missed(self) -> list[str]:
        return [case for case, value in self.cases.items() if not self.passes(value)]

    def goal(self) -> str:
        return f"{self.bound} {self.limit:g}{self.unit}"

    def measured(self) -> str:
        ends = (min(self.cases.values()), max(self.cases.values()))
        return " to ".join(dict.fromkeys(map(self.figure, ends))) + self.unit

    def figure(self, value: float) -> str:
        """With more digits, where rounding would carry it across the limit."""
        digits = 2 if abs(value) < 10 else 1
        while self.passes(round(value, digits)) != self.passes(value):
            digits += 1
        return f"{value:.{digits}f}"

    def verdict(self) -> str:
        """A line, and for a miss also the cases and the reason."""
        line = f"{self.what}, {self.goal()}: {self.measured()}"
        if not (missed := self.missed()):
            return f"met: {line}"
        lines = [f"MISSED: {line}"]
        if len(self.cases) > 1:
            lines.append(f"in {len(missed)} of {len(self.cases)} cases: {self.where_missed()}")
        lines.append(f"why: {REASONS.get(self.reason, 'Not known.')}")
        return "\n  ".join(lines)

    def where_missed(self) -> str:
        groups: dict[str, list[str]] = {}
        for case in self.missed():
            group, _, name = case.rpartition(": ")
            groups.setdefault(group, []).append(name)
        parts = []
        for group, names in groups.items():
            size = sum(case.startswith(f"{group}: ") for case in self.cases)
            listed = "all" if len(names) == size > 1 else ", ".join(names)
            parts.append(f"{group}: {listed}" if group else listed)
        return "; ".join(parts)
