"""Runs contenders in turns, and sums up their rounds."""

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

Result = TypeVar("Result")


def alternate(
    contenders: Mapping[str, Callable[[], Result]], rounds: int, *, warm_up: bool = False
) -> dict[str, list[Result]]:
    """Every other round goes backwards, so that a machine's drift favours nobody."""
    if warm_up:
        for run in contenders.values():
            run()
    results: dict[str, list[Result]] = {name: [] for name in contenders}
    for turn in range(rounds):
        for name in list(contenders)[:: -1 if turn % 2 else 1]:
            results[name].append(contenders[name]())
    return results


def ratios(above: Sequence[float], below: Sequence[float]) -> list[float]:
    """Within each round."""
    return [a / b for a, b in zip(above, below, strict=True)]


def with_range(values: Iterable[float], digits: int, *, scale: float = 1) -> str:
    """The median, then the least and the greatest."""
    ordered = sorted(value * scale for value in values)
    return _spread(ordered[0], statistics.median(ordered), ordered[-1], digits)


def quartiles(values: Sequence[float]) -> tuple[float, float, float]:
    """The lower one, the median and the upper one. Those of one or two values span their range."""
    if len(values) < 3:
        return min(values), statistics.median(values), max(values)
    low, middle, high = statistics.quantiles(values, n=4)
    return low, middle, high


def with_quartiles(values: Sequence[float], digits: int, *, scale: float = 1) -> str:
    """The median, then the quartiles."""
    return _spread(*quartiles([value * scale for value in values]), digits)


def is_tie(values: Sequence[float]) -> bool:
    """Whether the ratios of two contenders' rounds fail to say which of them is faster."""
    low, _, high = quartiles(values)
    return low <= 1 <= high


def is_loss(values: Sequence[float]) -> bool:
    """Whether speed-ups show a contender to be the slower."""
    return quartiles(values)[2] < 1


def speed_up(values: Sequence[float], digits: int = 2) -> str:
    """Ratios as a page shows them: "2.10 (2.02 to 2.21)", or "1.01 (0.97 to 1.06), a tie"."""
    return with_quartiles(values, digits) + (", a tie" if is_tie(values) else "")


def _spread(low: float, middle: float, high: float, digits: int) -> str:
    return f"{middle:,.{digits}f} ({low:,.{digits}f} to {high:,.{digits}f})"
