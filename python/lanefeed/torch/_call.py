"""One accelerated call, in which Pillow opens lazy images and the hooks are in place."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Literal, TypeVar

import numpy as np
import torch

from .._errors import ArgumentError, warn
from .._index import SeekIndex
from ..pil._lazy import LazyImage, Tally, lazy_opening, realize
from ._board import Note
from ._hooks import current, installer
from ._ledger import Ledger

Blur = Literal["exact", "fast"]
Result = TypeVar("Result")

# After this many samples with no gain, it warns, and from then on tries only one call in so many,
# and ever fewer.
_TRIAL_SAMPLES = 16
_FIRST_PAUSE, _LONGEST_PAUSE = 32, 512
# Pillow's work that is no step's doing.
_ON_FILES = ("decoding", "all work", "the bytes of", "Pillow-SIMD")
_NO_IMAGES = frozenset((int, float, str, bytes, bool, type(None), torch.Tensor, np.ndarray))


class Accelerator:
    """The options of a data set or a transform, and what its calls have found out."""

    def __init__(self, subject: str, blur: Blur) -> None:
        if blur not in ("exact", "fast"):
            raise ArgumentError(f"blur cannot be {blur!r}: give 'exact' or 'fast'")
        self.subject = subject
        self.blur = blur
        self.index: SeekIndex | None = None
        self.ledger = Ledger()
        self.trial_samples = _TRIAL_SAMPLES
        # Whether what Pillow raises for a bad file is a DataError too.
        self.data_errors = False
        # Whether a folder's leading crops and flips are drawn natively.
        self.has_own_draws = False
        self._start()
        installer.look_again()

    def _start(self) -> None:
        self.conversions: dict[Hashable, Any] = {}
        self._has_gained = False
        self._samples = 0
        self._is_on_trial = True
        # Above zero while calls are passed straight on.
        self._calls_to_skip = 0
        self._pause = _FIRST_PAUSE

    def __getstate__(self) -> dict[str, Any]:
        names = ("subject", "blur", "index", "ledger", "trial_samples", "data_errors")
        return {name: getattr(self, name) for name in (*names, "has_own_draws")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start()

    def run(self, function: Callable[..., Result], *arguments: Any, samples: int = 1) -> Result:
        if installer.is_off or self._calls_to_skip > 0:
            self._calls_to_skip -= 1
            return function(*arguments)
        call = Call(self)
        with call:
            result = function(*arguments)
            # Within another call, an image may stay lazy until that one ends.
            if call.outer is None:
                _realize_all(result, 0)
        if call.has_gained:
            self._has_gained = True
        elif not self._has_gained and call.outer is None:
            self._samples += samples
            if self._samples >= self.trial_samples:
                self.end_trial()
        return result

    def end_trial(self) -> None:
        if self._has_gained or not self._samples or self._calls_to_skip > 0:
            return
        is_first, self._is_on_trial = self._is_on_trial, False
        # The fast blur gives other bytes, so no call may go without it.
        if self.blur == "exact":
            self._calls_to_skip, self._pause = self._pause, min(2 * self._pause, _LONGEST_PAUSE)
        if is_first and not self.ledger.has_gained() and self.ledger.claim_warning():
            left = self.ledger.left_text()
            unseen = "They opened no image with Pillow, or only on threads of their own"
            cause = f"Left to Python: {left}" if left else unseen
            warn(f"nothing ran natively for the first samples of {self.subject}. {cause}")


class Call:
    """A context manager, for one use. The hooks reach it through `current.call`."""

    def __init__(self, accelerator: Accelerator) -> None:
        outer: Call | None = current.call
        self.outer = outer
        self.blur = accelerator.blur
        self.conversions = accelerator.conversions
        self.tally = Tally()
        self.has_gained = False
        # How many notes it has made.
        self.reports = 0
        self._ledger = accelerator.ledger
        self._index: SeekIndex | None = accelerator.index or (outer._index if outer else None)
        self._data_errors: bool = accelerator.data_errors or bool(outer and outer._data_errors)
        self._opening = lazy_opening(self._index, self.tally, self._data_errors)

    def __enter__(self) -> None:
        installer.enter()
        self._opening.__enter__()
        current.call = self

    def __exit__(self, *error: object) -> None:
        current.call = self.outer
        self._opening.__exit__()
        installer.leave()
        for op in self.tally.native:
            self._note(("native", "decoding") if op == "decode" else ("op", op), True)
        if self.tally.pillow:
            self.note_pillows_work(None)
        for name in installer.unknown:
            self.note_left(name, "has code that this release of Lanefeed does not know")

    def note_native(self, step: str) -> None:
        self._note(("native", step), True)

    def note_left(self, step: str, reason: str) -> None:
        self._note(("left", step, reason), False)

    def note_pillows_work(self, step: str | None) -> bool:
        """Notes what Pillow has done since the last time. True if some of it was the step's."""
        is_steps = False
        reports = self.reports
        for phrase in self.tally.pillow:
            if phrase.startswith(_ON_FILES):
                self.note_left(phrase, "by Pillow")
            else:
                self.note_left(step or "the caller's own code", f"uses {phrase}")
                is_steps = True
        self.tally.pillow.clear()
        self.reports = reports + is_steps
        return is_steps

    def _note(self, note: Note, is_gain: bool) -> None:
        call: Call | None = self
        while call is not None:
            call._ledger.add(note)
            call.reports += 1
            call.has_gained |= is_gain
            call = call.outer


def _realize_all(value: Any, depth: int) -> None:
    """Looks into containers, and into the attributes of an object such as a dataclass."""
    if type(value) in _NO_IMAGES or depth > 8:
        return
    if isinstance(value, LazyImage):
        realize(value)
    elif isinstance(value, list | tuple):
        # Such as the tokens of a caption, or the points of a polygon.
        if len(value) <= 16 or type(value[0]) not in (int, float, str):
            for item in value:
                _realize_all(item, depth + 1)
    elif isinstance(value, dict):
        for item in value.values():
            _realize_all(item, depth + 1)
    else:
        # An object may refer to the whole data set, so the search ends soon after it.
        fields = getattr(value, "__dict__", None)
        if isinstance(fields, Mapping) and depth < 7:
            for item in fields.values():
                if not isinstance(item, list | tuple | dict) or len(item) <= 64:
                    _realize_all(item, 7)
