"""What has really run natively, and what has not, in this process and in its workers."""

import multiprocessing.context
import os
from typing import Any

from ._board import Note, process_board

# A data set that makes a new kind of step for each sample must not fill the memory.
_MAX_NOTES = 200


class Ledger:
    """A pickled copy starts empty, unless it is for a spawned worker, which shares it."""

    def __init__(self) -> None:
        self._topic = os.urandom(8).hex()
        self._board = process_board()
        self._known: dict[Note, None] = {}

    def add(self, note: Note) -> None:
        """("op", name), ("native", step), or ("left", step, reason)."""
        if note in self._known or len(self._known) >= _MAX_NOTES:
            return
        self._known[note] = None
        if self._board is not None and note not in self._board.read(self._topic):
            self._board.post(self._topic, note)

    def has_gained(self) -> bool:
        return any(note[0] in ("native", "op") for note in self._notes())

    def claim_warning(self) -> bool:
        """True for one call in one process."""
        if any(note[0] == "warned" for note in self._notes()):
            return False
        claim = ("warned", str(os.getpid()))
        self.add(claim)
        return next((note for note in self._notes() if note[0] == "warned"), claim) == claim

    def left_text(self) -> str:
        reasons: dict[str, list[str]] = {}
        for note in self._notes():
            if note[0] == "left":
                reasons.setdefault(note[1], []).append(note[2])
        native = {note[1] for note in self._notes() if note[0] == "native"}
        return ", ".join(
            f"{what} ({'; '.join(why)}{'; on some samples only' if what in native else ''})"
            for what, why in reasons.items()
        )

    def __str__(self) -> str:
        notes = self._notes()
        if not notes:
            return "    Run by Lanefeed: not known until a sample has opened an image"
        native = sorted((n[1] for n in notes if n[0] == "native"), key=lambda n: n != "decoding")
        ops = sorted(note[1] for note in notes if note[0] == "op")
        if ops and native in ([], ["decoding"]):
            native.append(f"the caller's own {', '.join(ops)}")
        return (
            f"    Run by Lanefeed: {', '.join(native) or 'nothing'}\n"
            f"    Left to Python: {self.left_text() or 'nothing'}"
        )

    def _notes(self) -> list[Note]:
        return list(self._known) if self._board is None else self._board.read(self._topic)

    def __reduce__(self) -> tuple[Any, ...]:
        if multiprocessing.context.get_spawning_popen() is None:
            return Ledger, ()
        return Ledger, (), self.__dict__
