"""How far one pass over a DataLoader has got, and where it stood a few batches ago."""

from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any

from .._errors import ArgumentError
from ._epochs import Pass
from ._samplers import Order

_MOST_READ_AHEAD = 256


@dataclass(frozen=True)
class Before:
    """How things stood before one batch."""

    place: str | None
    # The states of the Randomness that collating the batch has moved.
    randomness: dict[str, Any] = field(default_factory=dict)


@dataclass(eq=False)
class Progress:
    """One pass. Its iterator keeps it up to date."""

    this_pass: Pass
    order: Order | None
    randomness_of_order: dict[str, Any]
    # The native loader's state after the last whole batch. A new pass starts with none.
    place: str | None = None
    done: int = 0
    batches: int = 0
    trainer_epoch: int | None = None
    finished: bool = False
    replaced: bool = False
    # The batches that this iterator has given. After a resume, `done` counts earlier ones too.
    given: int = 0
    recent: deque[Before] = field(default_factory=lambda: deque(maxlen=_MOST_READ_AHEAD))
    # Whether the caller is known to hold a batch that its own caller has not had.
    is_read_ahead: bool = False

    def advance(self, place: str | None) -> None:
        self.recent.append(Before(self.place))
        self.place, self.done, self.given = place, self.done + 1, self.given + 1

    def after(self, consumed: int) -> tuple["Progress", dict[str, Any]]:
        """As it was after that many of the batches given, and the Randomness to put back."""
        ahead = self.given - consumed
        if not 0 <= ahead <= len(self.recent):
            raise ArgumentError(
                f"consumed is {consumed}, but must be from {self.given - len(self.recent)} to "
                f"{self.given}: it counts the batches that you have used since the last "
                f"iter(loader), and at most {_MOST_READ_AHEAD} more may have been read ahead"
            )
        place, randomness = self.place, {}
        for back in range(1, ahead + 1):
            place = self.recent[-back].place
            randomness.update(self.recent[-back].randomness)
        return replace(self, place=place, done=self.done - ahead, finished=False), randomness
