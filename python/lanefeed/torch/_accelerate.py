"""Makes any data set faster, inside any loader."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any, Literal, TypeVar

from torch.utils.data import ConcatDataset, IterableDataset, Subset

from .._build_index import open_index_file
from .._errors import ArgumentError, Error, warn
from .._index import SeekIndex, check_index
from .._sources import Source
from .._types import Path
from ._call import Accelerator, Blur
from ._datasets import catalog_of, check_folder, copy_of
from ._folders import inherits_reading, is_plain_folder, opens_with_pillow
from ._proxy import is_accelerated, is_data_set, keeps_own_draws, proxy_of
from ._recipe import RESIZE_IN_TORCH, describe, installed_pillow, split
from ._shared_index import shared_index

Data = TypeVar("Data")


def accelerate(
    dataset: Data,
    *,
    draws: Literal["auto", "original"] = "auto",
    blur: Blur = "exact",
    index: Path = "memory",
    index_max_bytes: int | None = None,
) -> Data:
    """Wraps any map-style or iterable data set, to give the same samples sooner, in any loader.

    The data set's own code runs on the data set itself. While it does, Pillow's images are lazy,
    and their decoding, steps and conversion to a tensor run natively. The samples and the random
    draws stay the same, bit for bit. The wrapper passes the data set's `isinstance` checks, and
    reads and sets its attributes. A `copy.copy` of it has attributes of its own. Printing it shows
    what has run natively, and what has not. If nothing does, it warns once.

    There is one exception, unless `draws` is "original". For a torchvision ImageFolder with no
    `__getitem__` of its own, or a Subset or ConcatDataset of them, the leading crops and flips are
    drawn natively from a seed of torch's. They have the same distributions, but other values.
    There, too, a 16-bit grey PNG gives its high bytes where Pillow clips, and a whole JPEG loads
    without its end marker.

    `blur="fast"` also runs torchvision's GaussianBlur natively, within one level of its bytes.

    `index` is the seek index: "off", a file, or "memory", which all workers share and fill as they
    go, up to `index_max_bytes`. By default that is an eighth of this rank's memory. For folders, a
    missing file is built. If the file cannot be written or read, or is deleted later, it warns and
    goes on in memory. Another data set's index file is kept and used, with a warning.

    Raises ArgumentError for what is no data set, or a bad option. Taking a sample raises what
    Pillow raises for a bad file, which for a folder is also a DataError. It is as thread-safe as
    `dataset`.
    """
    check_index(index)
    if draws not in ("auto", "original"):
        raise ArgumentError(f"draws cannot be {draws!r}: give 'auto' or 'original'")
    if isinstance(dataset, str | os.PathLike | Source):
        check_folder(dataset)
    if not is_data_set(dataset):
        raise ArgumentError(
            f"accelerate takes a data set, and a {type(dataset).__name__} has neither __getitem__ "
            "nor __iter__. For a transform, use lanefeed.torch.compile"
        )
    real = _unwrapped(dataset)
    accelerator = Accelerator(f"the {type(real).__name__}", blur)
    if not isinstance(real, IterableDataset):
        with contextlib.suppress(Exception):  # it need not have a length
            accelerator.trial_samples = min(accelerator.trial_samples, max(len(real), 4))
    folders = list(_parts_of(real))
    if all(map(opens_with_pillow, folders)):
        result = _wrap_folders(dataset, accelerator, draws == "auto")
    else:
        result, folders = proxy_of(real, accelerator), []
    opened = _open_index(index, 0 if index_max_bytes is None else index_max_bytes, folders)
    accelerator.index = shared_index(opened, index_max_bytes)
    return result  # type: ignore[no-any-return]


def _unwrapped(dataset: Any) -> Any:
    return dataset._lanefeed_wrapped if is_accelerated(dataset) else dataset


def _only_selects(dataset: Any) -> bool:
    bases = (Subset, ConcatDataset)
    return any(isinstance(dataset, base) and inherits_reading(dataset, base) for base in bases)


def _parts_of(dataset: Any) -> Iterator[Any]:
    dataset = _unwrapped(dataset)
    if isinstance(dataset, Subset | ConcatDataset):
        for part in [dataset.dataset] if isinstance(dataset, Subset) else dataset.datasets:
            yield from _parts_of(part)
    else:
        yield dataset


def _wrap_folders(dataset: Any, accelerator: Accelerator, own_draws: bool) -> Any:
    """Each folder gets a wrapper, in a copy of the Subset or ConcatDataset that holds it."""
    real = _unwrapped(dataset)
    if _only_selects(real):
        outer = copy_of(real)
        if isinstance(real, Subset):
            outer.dataset = _wrap_folders(real.dataset, accelerator, own_draws)
        else:
            outer.datasets = [_wrap_folders(part, accelerator, own_draws) for part in real.datasets]
        return proxy_of(outer, accelerator)
    own_draws = (
        own_draws and is_plain_folder(real) and (real is dataset or keeps_own_draws(dataset))
    )
    if own_draws and (parts := split(real.transform)).reason == RESIZE_IN_TORCH:
        warn(f"{describe(parts.rest[0])} stays in torch, and slow, since it {parts.reason}")
    if own_draws:
        installed_pillow()  # for its warning
    accelerator.data_errors |= not own_draws
    accelerator.has_own_draws |= own_draws
    return proxy_of(real, accelerator, own_draws)


def _open_index(index: Path, max_bytes: int, folders: list[Any]) -> SeekIndex | None:
    if index == "off":
        return None
    if index != "memory" and not folders:
        try:
            return SeekIndex(index, max_bytes=max_bytes)
        except Error as error:
            warn(
                f"{error}. Only a folder's index is built for it, so make this one with "
                "lanefeed.build_seek_index; keeping an index in memory instead"
            )
    samples = [] if index == "memory" else [s for folder in folders for s in folder.samples]
    if not samples:
        return SeekIndex(max_bytes=max_bytes)
    return open_index_file(catalog_of(samples), index, max_bytes)
