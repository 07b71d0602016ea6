"""The iterator of a DataLoader."""

from collections.abc import Callable
from typing import Any

from .._batch import Batch
from .._errors import ArgumentError, DataError
from ._collation import is_callers
from ._engine import Engine
from ._frameworks import trainer_epoch
from ._passes import Passes, Progress
from ._randomness import Randomness


class Batches:
    """An iterator and not a generator, so that it can go on after a bad sample's error."""

    def __init__(
        self,
        engine: Engine,
        passes: Passes,
        progress: Progress,
        given: Any,
        start_next: Callable[[], "Batches"],
    ) -> None:
        """Starts the pass. `given` has the DataLoader's arguments."""
        order, loader = progress.order, engine.loader
        indices = None if order is None else order.indices
        self._is_resumed = progress.place is not None
        if progress.place is None:
            self._epoch = loader.epoch(progress.this_pass.native_epoch, indices, sharded=True)
        else:
            self._epoch = loader.resume(progress.place, indices, sharded=True)
        sizes = None if order is None else order.sizes
        progress.batches = len(self._epoch if sizes is None else sizes)
        progress.place = loader.state()
        passes.begin(progress)
        self._engine, self._progress, self._given = engine, progress, given
        self._moved, self._start_next = passes.moved, start_next
        self._has_started = False
        # What has come of the next batch: native batches, and errors in place of some.
        self._parts: list[Batch | Exception] = []

    def __len__(self) -> int:
        return self._progress.batches

    def __iter__(self) -> "Batches":
        return self

    def __next__(self) -> Any:
        if self._progress.replaced and not self._progress.finished:
            raise ArgumentError(
                "the DataLoader has been iterated anew, which ended this iterator: use a second "
                "DataLoader for a second pass at the same time"
            )
        if not self._has_started:
            self._follow_trainer()
        batches = self._take()
        engine, given = self._engine, self._given
        if not is_callers(given.collate_fn) and engine.contents.target_transform is None:
            return engine.result_of(batches, given)
        with Randomness().noting(self._moved):
            return engine.result_of(batches, given)

    def _follow_trainer(self) -> None:
        """Leaves a resumed pass if Lightning's Trainer has gone on to its next epoch."""
        epoch, saved = trainer_epoch(), self._progress.trainer_epoch
        if self._is_resumed and None not in (epoch, saved) and epoch != saved:
            vars(self).update(vars(self._start_next()))
        self._progress.trainer_epoch, self._has_started = epoch, True

    def _take(self) -> list[Batch]:
        """After a time-out or Ctrl-C the batch is still to come. A bad sample loses all of it."""
        progress, loader = self._progress, self._engine.loader
        count = 1 if progress.order is None else progress.order.units_in(progress.done)
        place = loader.state() if self._parts else progress.place
        while len(self._parts) < count:
            try:
                self._parts.append(next(self._epoch))
            except StopIteration:
                progress.finished = True
                raise
            except (ArgumentError, DataError) as error:
                if loader.state() == place:  # no batch was lost: the loader is closed, say
                    raise
                self._parts.append(error)
            place = loader.state()
        parts, self._parts = self._parts, []
        progress.place, progress.done = place, progress.done + 1
        for part in parts:
            if isinstance(part, Exception):
                raise part
        return [part for part in parts if isinstance(part, Batch)]
