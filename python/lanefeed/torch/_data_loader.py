"""A replacement for torch's DataLoader that does the whole job on Lanefeed's threads."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from types import SimpleNamespace
from typing import Any

import torch
from torch.utils.data import BatchSampler, Dataset, RandomSampler, SequentialSampler
from torch.utils.data import DataLoader as TorchLoader
from typing_extensions import TypeVar  # torch depends on it

from .._checks import check_type
from .._core import default_threads
from .._errors import ArgumentError, warn
from .._placement import DEFAULT_PLACEMENT, PlacementOptions
from .._report import Report
from .._types import OnError, Path
from ._arguments import check_arguments
from ._batches import Batches
from ._collation import DefaultCollate
from ._datasets import Contents, read_contents
from ._engine import Engine, settings_of
from ._frameworks import InTorchTerms, NotesReplacement, only_with_workers, warn_if_replaced
from ._passes import Passes
from ._samplers import Order, Sampling, ranks_of_job
from ._state import State

Sample_co = TypeVar("Sample_co", covariant=True, default=Any)

# The arguments that torch's own sampler and batch sampler are made from.
_OF_SAMPLERS = ("dataset", "shuffle", "generator", "batch_size", "drop_last")
_OF_BATCH_SAMPLER = ("sampler", "batch_size", "drop_last")
# How much more than an even share of the samples a rank may have without a warning.
_UNEVEN_SHARE = 1.2


@dataclass
class _Running:
    """What iteration changes. Lightning copies to a new loader any attribute set later on."""

    passes: Passes = field(default_factory=Passes)
    engine: Engine | None = None
    has_warned_of_ranks: bool = False
    # What has made another loader from this one, since this one was last iterated.
    replaced_by: str | None = None


class DataLoader(TorchLoader[Sample_co]):  # type: ignore[misc,unused-ignore]
    """Yields [images, targets] from image files, which it loads on threads.

    The data set is a torchvision ImageFolder, timm's ImageDataset of a folder, ImageFiles,
    MaskFiles, or a Subset or ConcatDataset of them. The images are an NCHW tensor, of uint8 where
    the recipe makes no floats. After Views, they are a list with such a tensor for each view. They
    share the batch's memory, and stay valid for as long as they are held. The arguments are
    torch's, with these meanings:

    - `num_workers` counts threads. By default there are as many as this rank's CPUs can run, and
      0 means one.
    - `collate_fn` gets the samples as the data set would give them, in the caller's thread.
    - `prefetch_factor` is the batches loaded ahead in all, since the threads share each batch.
    - `persistent_workers` is always in effect. Changes to the data set still hold from the next
      epoch.
    - `timeout` is the seconds that one sample may take, or 0 for no limit.

    `memory_format` may be `torch.channels_last`. `index`, `index_max_bytes`, `placement`,
    `on_error`, `max_bad_share` and `synthetic` are those of `lanefeed.Loader`.

    The arguments are also attributes, which may be set between epochs. Where no `sampler` or
    `batch_sampler` was given, the attribute is the one that torch would make. Those are for
    frameworks to read: the loader shuffles by itself.

    Raises ArgumentError for whatever cannot be honoured, and names the way round. Iterating raises
    DataError for a bad file, and TimeoutError for a stuck one. Use one iterator at a time, from one
    thread.
    """

    sampler: Any
    batch_sampler: Any
    multiprocessing_context: Any = NotesReplacement()
    num_workers: Any = InTorchTerms(
        lambda given, threads: default_threads(given["placement"]) if threads is None else threads
    )
    collate_fn: Any = InTorchTerms(
        lambda given, collate: (
            DefaultCollate(given["memory_format"]) if collate is None else collate
        )
    )
    timeout: Any = only_with_workers(0)
    prefetch_factor: Any = only_with_workers(None)
    persistent_workers: Any = only_with_workers(False)

    def __init__(
        self,
        dataset: Dataset[Sample_co],
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable[int] | None = None,
        batch_sampler: Iterable[Iterable[int]] | None = None,
        num_workers: int | None = None,
        collate_fn: Callable[[list[Any]], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 120,
        worker_init_fn: Callable[[int], None] | None = None,
        multiprocessing_context: None = None,
        generator: torch.Generator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
        memory_format: torch.memory_format = torch.contiguous_format,
        index: Path = "memory",
        index_max_bytes: int | None = None,
        placement: PlacementOptions = DEFAULT_PLACEMENT,
        on_error: OnError = "fail",
        max_bad_share: float = 0.01,
        synthetic: bool = False,
    ) -> None:
        # Torch's own __init__ would refuse some of these, and forbid changes to others.
        self.dataset: Any = dataset
        self.batch_size = None if batch_sampler is not None and batch_size == 1 else batch_size
        self.shuffle = shuffle
        self._sampler = sampler
        self._batch_sampler = batch_sampler
        self.num_workers = num_workers
        self.collate_fn = collate_fn
        self.pin_memory = pin_memory
        self.drop_last = drop_last
        self.timeout = timeout
        self.worker_init_fn = worker_init_fn
        self.multiprocessing_context = multiprocessing_context
        self.generator = generator
        self.prefetch_factor = prefetch_factor
        self.persistent_workers = persistent_workers
        self.pin_memory_device = pin_memory_device
        self.in_order = in_order
        self.memory_format = memory_format
        self.index = index
        self.index_max_bytes = index_max_bytes
        self.placement = placement
        self.on_error = on_error
        self.max_bad_share = max_bad_share
        self.synthetic = synthetic

        self._made: dict[str, Any] = {}
        self._running = _Running()
        if not self._read()[1].samples:
            raise ArgumentError("the data set has no samples")
        self._make_samplers()

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("sampler", "batch_sampler"):
            if value is getattr(self, name, None):  # so its own is not taken for the caller's
                return
            object.__setattr__(self, f"_{name}", value)
        else:
            object.__setattr__(self, name, value)
        if "_running" in vars(self) and name in ("sampler", "batch_sampler", *_OF_SAMPLERS):
            with contextlib.suppress(TypeError, ValueError):  # iterating names what is wrong
                self._make_samplers()

    def __len__(self) -> int:
        """The batches in an epoch."""
        return len(self.batch_sampler)

    def __iter__(self) -> Batches:  # type: ignore[override,unused-ignore]
        """Starts the next epoch, and ends the one before."""
        self._running.replaced_by = None
        given, contents = self._read()
        sampling, passes = Sampling.of(given), self._running.passes
        progress = passes.prepare(sampling, self._seeder, len(contents.samples))
        self._warn_if_undivided(sampling, contents, progress.order)
        engine = self._engine_for(given, contents, progress.order)
        return Batches(engine, passes, progress, given, self)

    def state_dict(
        self, *, consumed: int | None = None, epoch_ended: bool = False
    ) -> dict[str, Any]:
        """Where iteration has got to, for `torch.save` and `load_state_dict`. Its keys are opaque.

        Every `iter()` counts as an epoch, unless the sampler has an `epoch` of its own.

        Until a pass has raised StopIteration, the state resumes with its rest, even if that is
        empty or the loop was left with `break`. With `epoch_ended`, it resumes with the next epoch.

        Behind a wrapper that reads ahead, such as timm's PrefetchLoader, give `consumed`: the
        batches that you have used since the last `iter()`. The state then resumes with the one
        after those. Raises ArgumentError if the loader has given fewer, or over 256 more.

        It warns if Accelerate or Fabric has made another loader from this one, to iterate instead.
        """
        if consumed is not None:
            check_type(consumed, Integral, "consumed", "a number of batches")
            consumed = int(consumed)
        warn_if_replaced(self._running.replaced_by)
        sampling = Sampling.of(self._given())
        return self._running.passes.save(sampling, self._seeder, consumed, epoch_ended).to_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next iteration go on from `state`, and sets the sampler's epoch to its.

        That iteration also puts back the random generators that the sampler, `collate_fn` or
        `target_transform` drew from, global ones included. A seed that is set after this call is
        followed, and one that was set before it is not.

        Raises DataError if it is not from `state_dict`, and ArgumentError if it holds the order of
        another rank. If it was saved during an epoch, that iteration raises ArgumentError for
        another data set, recipe, batch size or number of ranks.
        """
        warn_if_replaced(self._running.replaced_by)
        self._running.passes.load(State.from_dict(state), Sampling.of(self._given()), self._seeder)

    def report(self) -> Report:
        """What limits the rate. Any thread may ask, once iteration has started.

        It counts from when the threads started, as they do anew after a change to the data set or
        the options. `collate_fn` and `target_transform` run in the caller's thread, so they are the
        consumer's time.
        """
        return (self._running.engine or self._engine_for(*self._read(), None)).loader.report()

    def close(self) -> None:
        """Stops the threads, as the end of a `with` block does. Iterating again starts new ones.

        The batches stay valid, and `report` and `state_dict` still work.
        """
        if self._running.engine is not None:
            self._running.engine.close()

    def __enter__(self) -> "DataLoader[Sample_co]":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_running": _Running(self._running.passes.copy())}

    @property
    def _seeder(self) -> torch.Generator:
        return self.generator or torch.default_generator

    def _make_samplers(self) -> None:
        """They last until an argument changes, since Accelerate sets the sampler's generator."""
        sampler = self._sampler
        if sampler is None and self.shuffle:
            sampler = RandomSampler(self.dataset, generator=self.generator)
        elif sampler is None:
            sampler = SequentialSampler(self.dataset)
        batch_sampler, made = self._batch_sampler, {}
        if batch_sampler is None:
            batch_sampler = BatchSampler(sampler, int(self.batch_size or 0), bool(self.drop_last))
            made = {name: getattr(batch_sampler, name) for name in _OF_BATCH_SAMPLER}
        vars(self).update(sampler=sampler, batch_sampler=batch_sampler, _made=made)

    def _given(self) -> Any:
        """The arguments as they were given, or have been set since."""
        given = vars(self) | {"sampler": self._sampler, "batch_sampler": self._batch_sampler}
        # Torch's loader forbids setting these on itself, so scripts set them on its batch sampler.
        for name, made in self._made.items():
            value = getattr(self.batch_sampler, name)
            if value is not made and (name == "sampler" or value != made):
                given |= {name: value} | ({"shuffle": False} if name == "sampler" else {})
        return SimpleNamespace(**given)

    def _read(self) -> tuple[Any, Contents]:
        given = self._given()
        check_arguments(given)
        return given, read_contents(self.dataset)

    def _engine_for(self, given: Any, contents: Contents, order: Order | None) -> Engine:
        """Starts new threads only if something that they depend on has changed."""
        settings = settings_of(given, contents, Sampling.of(given).ranks, order)
        engine = self._running.engine
        if engine is None or not engine.is_for(contents, settings):
            self.close()
            engine = self._running.engine = Engine(contents, settings, engine)
        return engine

    def _warn_if_undivided(self, sampling: Sampling, contents: Contents, order: Any) -> None:
        ranks, count = ranks_of_job(), len(contents.samples if order is None else order.indices)
        is_a_share = count <= _UNEVEN_SHARE * -(-contents.whole // ranks)
        if ranks == 1 or is_a_share or sampling.knows_its_rank or self._running.has_warned_of_ranks:
            return
        self._running.has_warned_of_ranks = True
        warn(
            f"the job has {ranks} ranks, but nothing divides the data among them, so each loads "
            f"{count} samples of the same {contents.whole}: give the DataLoader "
            "sampler=DistributedSampler(dataset). If this rank is meant to load them all, give "
            "that sampler num_replicas=1 and rank=0"
        )
