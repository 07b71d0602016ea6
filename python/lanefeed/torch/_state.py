"""The format of a DataLoader's state_dict."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import torch

from .._arrays import as_indices
from .._errors import DataError
from ._samplers import Order

_VERSION = 2
_FIRST_KEYS = {"version", "seed", "epoch", "repeat", "rank", "place", "order"}


@dataclass(frozen=True, eq=False)
class State:
    """A state of version 1 has the fields up to `order`, and gets the defaults of the others."""

    # None before the first pass.
    seed: int | None = None
    # The epoch of the pass in progress, or else one more than that of the last.
    epoch: int = 0
    repeat: int = 0
    rank: int | None = None
    # The native loader's state. None between passes.
    place: str | None = None
    # The order of the pass in progress, unless the sampler's epoch gives it again.
    order: Order | None = None

    # The batches that the caller has had of that pass, and all that it has.
    done: int = 0
    batches: int | None = None
    # The epoch of Lightning's Trainer during that pass.
    trainer_epoch: int | None = None
    # The Clock's, and the draw that its generator would have given next.
    initial_seed: int | None = None
    first_draw: int | None = None
    next_draw: int | None = None
    # The states of the Randomness that the sampler, collate_fn or target_transform has moved: when
    # the state was saved, and just before the sampler was read for the pass in progress.
    randomness: dict[str, Any] = field(default_factory=dict)
    randomness_of_order: dict[str, Any] = field(default_factory=dict)
    # The digests of the sampler's first order and of its latest.
    first_order: int | None = None
    last_order: int | None = None

    def to_dict(self) -> dict[str, Any]:
        order = self.order
        arrays = {"order": order and order.indices, "sizes": order and order.sizes}
        tensors = {name: _tensor_of(array) for name, array in arrays.items()}
        return {"version": _VERSION, **vars(self), **tensors}

    @staticmethod
    def from_dict(saved: Mapping[str, Any]) -> "State":
        if not isinstance(saved, Mapping) or not saved.keys() >= _FIRST_KEYS:
            raise DataError("this is not the state of a lanefeed.torch.DataLoader")
        if saved["version"] not in (1, _VERSION):
            raise DataError(
                f"the state has version {saved['version']}, and this release reads 1 and {_VERSION}"
            )
        keys = {"sizes", *(one.name for one in fields(State))}
        keys = keys & _FIRST_KEYS if saved["version"] == 1 else keys
        if missing := keys - saved.keys():
            raise DataError(f"the state is not whole: it lacks {', '.join(sorted(missing))}")
        values = {key: saved[key] for key in keys}
        indices, sizes = (_array_of(values.pop(key, None)) for key in ("order", "sizes"))
        return State(**values, order=None if indices is None else Order(as_indices(indices), sizes))


def _tensor_of(array: Any) -> Any:
    return None if array is None else torch.from_numpy(array.astype(np.int64))


def _array_of(tensor: Any) -> Any:
    return None if tensor is None else torch.as_tensor(tensor, device="cpu").numpy()
