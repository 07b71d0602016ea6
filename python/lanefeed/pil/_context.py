"""What the call that is in progress on this thread has asked for."""

import threading
from collections import Counter
from dataclasses import dataclass, field

from .._index import SeekIndex


@dataclass
class Tally:
    """What became of the work on lazy images.

    `native` counts ops by name, with "decode" among them. `pillow` counts phrases that say what
    Pillow did instead.
    """

    native: Counter[str] = field(default_factory=Counter)
    pillow: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Settings:
    index: SeekIndex | None = None
    tally: Tally | None = None
    data_errors: bool = False


class _Current(threading.local):
    def __init__(self) -> None:
        # The innermost is last. None suspends those before it.
        self.calls: list[Settings | None] = [None]


current = _Current()


def current_tally() -> Tally | None:
    settings = current.calls[-1]
    return None if settings is None else settings.tally


def count_for_pillow(phrase: str) -> None:
    if (tally := current_tally()) is not None:
        tally.pillow[phrase] += 1
