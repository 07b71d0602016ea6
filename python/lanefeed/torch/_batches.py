"""The iterator of a DataLoader."""

import sys
from typing import Any

from .._batch import Batch
from .._errors import ArgumentError, DataError, warn
from ._collation import is_callers
from ._engine import Engine
from ._frameworks import reads_ahead, state_left_by_trainer, trainer_epoch
from ._passes import Passes
from ._progress import Progress
from ._randomness import Randomness
from ._samplers import Sampling


class Batches:
    """An iterator and not a generator, so that it can go on after a bad sample's error."""

    def __init__(
        self,
        engine: Engine,
        passes: Passes,
        progress: Progress,
        given: Any,
        owner: Any,
    ) -> None:
        """Starts the pass. `owner` is the DataLoader, and `given` has its arguments."""
        order, loader = progress.order, engine.loader
        indices = None if order is None else order.indices
        if progress.place is None:
            self._epoch = loader.epoch(progress.this_pass.native_epoch, indices, sharded=True)
        else:
            self._epoch = loader.resume(progress.place, indices, sharded=True)
        sizes = None if order is None else order.sizes
        progress.batches = len(self._epoch if sizes is None else sizes)
        progress.place = loader.state()
        passes.begin(progress)
        self._engine, self._progress, self._given = engine, progress, given
        self._passes, self._owner = passes, owner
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
            self._progress.is_read_ahead = reads_ahead(sys._getframe().f_back)
        batches = self._take()
        engine, given = self._engine, self._given
        if not is_callers(given.collate_fn) and engine.contents.target_transform is None:
            return engine.result_of(batches, given)
        moved: set[str] = set()
        with Randomness().noting(moved) as before:
            result = engine.result_of(batches, given)
        self._passes.moved |= moved
        self._progress.recent[-1].randomness.update({name: before[name] for name in moved})
        return result

    def _follow_trainer(self) -> None:
        """Lightning's Trainer starts its first pass before it has turned to the right epoch."""
        epoch = trainer_epoch()
        if epoch is not None:
            if not self._passes.has_loaded and (state := state_left_by_trainer(self._owner)):
                self._load(state)
            saved, own = self._progress.trainer_epoch, self._progress.this_pass.epoch
            has_set_sampler = Sampling.of(self._given).epoch not in (None, own)
            if saved == epoch and has_set_sampler:
                warn(
                    "the Trainer has set the sampler an epoch ahead of its own count, so the "
                    "batches will not be those of an unbroken run. It does so when it has "
                    "max_steps, and resumes from the end of an epoch: save with every_n_train_steps"
                )
            elif has_set_sampler or saved not in (None, epoch):
                self._start_anew()
        self._progress.trainer_epoch, self._has_started = epoch, True

    def _load(self, state: Any) -> None:
        """Loading sets the sampler's epoch, which the Trainer has already done."""
        sampling = Sampling.of(self._given)
        epoch = sampling.epoch
        self._owner.load_state_dict(state)
        self._start_anew()
        if epoch is not None:
            sampling.set_epoch(epoch)

    def _start_anew(self) -> None:
        vars(self).update(vars(iter(self._owner)))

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
        progress.advance(place)
        for part in parts:
            if isinstance(part, Exception):
                raise part
        return [part for part in parts if isinstance(part, Batch)]
