"""What a DataLoader must know of the frameworks that hold it. It imports none of them."""

import functools
import operator
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from .._errors import warn
from ._workers import worker_init_fn

# (package, name) of the functions that only seed a worker process. The threads need no seed.
_SEEDERS = {
    ("lightning", "pl_worker_init_function"),
    ("lightning_fabric", "pl_worker_init_function"),
    ("pytorch_lightning", "pl_worker_init_function"),
    ("timm", "_worker_init"),
    ("transformers", "seed_worker"),
}
_TRAINING_LOOPS = {
    "lightning.pytorch.loops.training_epoch_loop",
    "pytorch_lightning.loops.training_epoch_loop",
}
# The modules that read a loader's `multiprocessing_context` only to make another loader.
_REPLACERS = {
    "accelerate.data_loader": "Accelerate's prepare",
    "lightning.fabric.utilities.data": "Fabric's setup_dataloaders",
    "lightning_fabric.utilities.data": "Fabric's setup_dataloaders",
}


def is_needless(init_fn: Any) -> bool:
    """Whether the threads do without this worker_init_fn what a process would do with it."""
    if init_fn is None or init_fn is worker_init_fn:
        return True
    function = init_fn.func if isinstance(init_fn, functools.partial) else init_fn
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    return (package, getattr(function, "__name__", "")) in _SEEDERS


def reads_ahead(caller: FrameType | None) -> bool:
    """Whether the code that asks for a batch is timm's PrefetchLoader."""
    return caller is not None and caller.f_globals.get("__name__") == "timm.data.loader"


def trainer_epoch() -> int | None:
    """The epoch for which Lightning's Trainer is fetching a batch, if it is the caller.

    The Trainer counts batches, and never reads a pass to its end. So a state that it saves after an
    epoch looks like one from within it, and its own count is the only thing that tells them apart.
    """
    trainer = _calling_trainer()
    return None if trainer is None else operator.index(trainer.current_epoch)


def state_left_by_trainer(loader: Any) -> Any:
    """The state of `loader` that the Trainer has resumed from, but has not loaded.

    It loads none from a checkpoint at the end of an epoch, nor after `estimated_stepping_batches`.
    The loader would then start again with the order and crops of the first epoch.
    """
    loop = getattr(_calling_trainer(), "fit_loop", None)
    states = getattr(loop, "_combined_loader_states_to_load", None) or ()
    loaders = getattr(getattr(loop, "_combined_loader", None), "flattened", ())
    holders = [one for one in loaders if hasattr(one, "load_state_dict")]
    if len(states) != len(holders):
        return None
    own = (state for state, one in zip(states, holders, strict=True) if one is loader)
    state: dict[str, Any] = next(own, {})
    saved = state.get("trainer_epoch")
    return state if saved is not None and trainer_epoch() in (saved, saved + 1) else None


def _calling_trainer() -> Any:
    frame: FrameType | None = sys._getframe() if sys.modules.keys() & _TRAINING_LOOPS else None
    while frame is not None:
        if frame.f_globals.get("__name__") in _TRAINING_LOOPS:
            trainer = getattr(frame.f_locals.get("self"), "trainer", None)
            if trainer is not None:
                return trainer
        frame = frame.f_back
    return None


class InTorchTerms:
    """An argument that reads as torch's DataLoader would take it. `vars` has it as it was given.

    Accelerate reads a loader's attributes to make one of torch's, and Lightning reads its `vars` to
    make another of the same class.
    """

    def __init__(self, translate: Callable[[dict[str, Any], Any], Any]) -> None:
        self._translate = translate

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, loader: Any, owner: type | None = None) -> Any:
        return self if loader is None else self._translate(vars(loader), vars(loader)[self._name])

    def __set__(self, loader: Any, value: Any) -> None:
        vars(loader)[self._name] = value


def only_with_workers(otherwise: Any) -> Any:
    """For an argument that torch refuses when there are no worker processes."""
    return InTorchTerms(lambda given, value: otherwise if given["num_workers"] == 0 else value)


class NotesReplacement(InTorchTerms):
    """An argument whose reader shows that a framework is making a loader to iterate instead."""

    def __init__(self) -> None:
        super().__init__(lambda _, value: value)

    def __get__(self, loader: Any, owner: type | None = None) -> Any:
        replacer = _REPLACERS.get(sys._getframe(1).f_globals.get("__name__", ""))
        if loader is not None and replacer is not None:
            loader._running.replaced_by = replacer
            if loader._running.passes.is_about_to_resume:
                warn_if_replaced(replacer)
        return super().__get__(loader, owner)


def warn_if_replaced(replacer: str | None) -> None:
    if replacer is not None:
        warn(
            f"{replacer} has made another loader from this one, so this one's state neither saves "
            "nor restores the progress of training: to resume, iterate this loader itself, with a "
            "DistributedSampler, and move each batch to the device yourself"
        )
