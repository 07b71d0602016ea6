"""A data set that decodes and runs its leading steps natively, inside any loader."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

from torch.utils.data import ConcatDataset, Dataset, Subset

from .._build_index import open_index_file
from .._errors import ArgumentError, warn
from .._index import SeekIndex, check_index
from .._types import Path
from ._datasets import catalog_of, check_folder, copy_of
from ._geometry import name_of
from ._recipe import RESIZE_IN_TORCH, Recipe, describe, split
from ._runner import Runner

Data = TypeVar("Data")


def accelerate(dataset: Data, *, index: Path = "memory", index_max_bytes: int = 0) -> Data:
    """Wraps a torchvision ImageFolder, or a Subset or ConcatDataset of them, for any loader.

    Decoding and the leading steps that Lanefeed knows run natively, with draws from torch's
    generator. The remaining transforms get the PIL image or tensor that they expect. The wrapper
    reads and sets the attributes of `dataset`, so a later change of `transform` holds. A
    `copy.copy` of it has attributes of its own. Its `repr` says which steps are left to Python.

    `index` is the seek index: "off", a file that all workers share and that is built if it is
    missing, or "memory", where each worker keeps up to `index_max_bytes` of its own. That is none
    by default, since a worker seldom meets a file twice; its decoder is still faster than with
    "off". If the file cannot be written or read, it warns and goes on in memory. Another data
    set's index file is kept and used, with a warning.

    Raises ArgumentError for another kind of data set, one with its own `loader`, or a bad option.
    Taking a sample raises DataError for a bad file. It is as thread-safe as `dataset`.
    """
    check_index(index)
    folders: list[Any] = []
    result = _wrap(dataset, folders)
    seek_index = _open_index(index, index_max_bytes, folders)
    for folder in folders:
        folder._lanefeed_index = seek_index
    return result  # type: ignore[no-any-return]


def _open_index(index: Path, max_bytes: int, folders: list[Any]) -> SeekIndex | None:
    if index == "off":
        return None
    samples = [] if index == "memory" else [s for folder in folders for s in folder.samples]
    if not samples:
        return SeekIndex(max_bytes=max_bytes)
    return open_index_file(catalog_of(samples), index, max_bytes)


def _wrap(dataset: Any, folders: list[Any]) -> Any:
    if isinstance(dataset, Subset | ConcatDataset):
        outer = copy_of(dataset)
        if isinstance(dataset, Subset):
            outer.dataset = _wrap(dataset.dataset, folders)
        else:
            outer.datasets = [_wrap(part, folders) for part in dataset.datasets]
        return outer
    dataset = getattr(dataset, "_lanefeed_wrapped", dataset)
    check_folder(dataset)
    parts = split(dataset.transform)
    if parts.reason == RESIZE_IN_TORCH:
        warn(f"{describe(parts.rest[0])} stays in torch, and slow, since it {parts.reason}")
    folders.append(Accelerated(dataset))
    return folders[-1]


class Accelerated(Dataset):  # type: ignore[misc,type-arg,unused-ignore]
    """Calls the data set's own `__getitem__`, on a copy with another `loader` and `transform`."""

    def __init__(self, dataset: Any) -> None:
        self._lanefeed_wrapped = dataset
        self._lanefeed_index: SeekIndex | None = None
        self._lanefeed_runner: Runner | None = None

    def __len__(self) -> int:
        return len(self._lanefeed_wrapped)

    def __getitem__(self, index: Any) -> Any:
        return self._lanefeed_view()[index]

    def __getitems__(self, indices: Sequence[Any]) -> Any:
        view = self._lanefeed_view()
        if hasattr(view, "__getitems__"):
            return view.__getitems__(indices)
        return [view[index] for index in indices]

    def _lanefeed_view(self) -> Any:
        """Reads the transform anew each time, since callers replace it and change its steps."""
        view = copy_of(self._lanefeed_wrapped)
        check_folder(view)
        parts = split(view.transform)
        index = self._lanefeed_index  # None is "off"
        options = replace(parts.recipe.decode_options(), index=index, libjpeg_only=index is None)
        runner = self._lanefeed_runner
        if runner is None or (runner.recipe, runner.options) != (parts.recipe, options):
            runner = self._lanefeed_runner = Runner(parts.recipe, options)
        # The caller's own code may look at the metadata, as ImageOps.exif_transpose does.
        own_code = view.transform is None or any(
            name_of(step) in ("", "v1.Lambda", "v2.Lambda") for step in parts.rest
        )
        if parts.recipe == Recipe():
            view.loader = lambda path: runner.run(path, own_code)
            return view

        original = view.transform

        def transform(image: Any, *more: Any) -> Any:
            if not isinstance(image, UndecodedImage):
                return original(image, *more)
            if more:
                return original(self._lanefeed_wrapped.loader(image.path), *more)
            result = runner.run(image.path, own_code)
            for step in parts.rest:
                result = step(result)
            return result

        view.loader, view.transform = UndecodedImage, transform
        return view

    def __getattr__(self, name: str) -> Any:
        # Unpickling asks for names before there is a data set to ask.
        if name.startswith(("_lanefeed_", "__")):
            raise AttributeError(name)
        return getattr(self._lanefeed_wrapped, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith(("_lanefeed_", "__")):
            object.__setattr__(self, name, value)
        else:
            setattr(self._lanefeed_wrapped, name, value)

    def __copy__(self) -> "Accelerated":
        """Copies the data set too, since that is where the attributes are."""
        other = Accelerated(copy.copy(self._lanefeed_wrapped))
        other._lanefeed_index = self._lanefeed_index
        return other

    def __repr__(self) -> str:
        parts = split(self._lanefeed_wrapped.transform)
        rest = "nothing"
        if parts.rest:
            names = [describe(step) for step in parts.rest]
            rest = f"{', '.join(names)} ({names[0]} {parts.reason})"
        return (
            f"{self._lanefeed_wrapped!r}\n"
            f"    Run by Lanefeed: {', '.join(['decoding', *map(describe, parts.native)])}\n"
            f"    Left to Python: {rest}"
        )


class UndecodedImage:
    """Stands for a file between `loader` and `transform`, so that only its crop is decoded."""

    def __init__(self, path: Any) -> None:
        self.path = path

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__") and name != "__array_interface__":
            raise AttributeError(name)
        raise ArgumentError(
            f"the data set's __getitem__ uses the image (its {name}) before `transform`, but "
            "accelerate decodes it only there: do that in a transform, or open the image with "
            "torchvision.datasets.folder.default_loader"
        )
