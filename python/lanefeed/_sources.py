"""Data sets: numbered samples, each an image and a label."""

import operator
import os
import weakref
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import as_array, as_encoded, as_image, is_pil_image, naming
from ._codec import DEFAULT_OPTIONS
from ._errors import ArgumentError
from ._types import Encoded, ImageLike, Path, Pixels

NO_LABEL = -1
"""The label of a sample that has none."""

_OPEN_FILES = 64


class Source:
    """What a Loader reads: a Catalog or a FunctionSource. It is not for subclassing.

    `len` gives the number of samples. An index outside them is an ArgumentError.
    """

    _native: _core.Source

    def __len__(self) -> int:
        return self._native.size()

    def name(self, index: int) -> str:
        """What messages call a sample, such as its path."""
        return self._native.name(self._checked(index))

    def _checked(self, index: int) -> int:
        if not 0 <= index < len(self):
            raise ArgumentError(f"sample {index} is outside a data set of {len(self)}")
        return operator.index(index)


class FunctionSource(Source):
    """A source written in Python. `read(index)` returns an image, or (image, label).

    The image is encoded (bytes or a path), or pixels (an HWC array or tensor, or a PIL image).
    The loader calls `read` from many threads, which take turns with the GIL, so leave the decoding
    to it. Whatever `read` raises makes a bad sample. `name(index)` is for messages. `fingerprint`
    tells data sets of one size apart when a loader resumes.
    """

    def __init__(
        self,
        size: int,
        read: Callable[[int], Encoded | ImageLike | tuple[Encoded | ImageLike, int]],
        *,
        name: Callable[[int], str] | None = None,
        fingerprint: int | None = None,
    ) -> None:
        if size < 0:
            raise ArgumentError(f"a source cannot have {size} samples")
        if not callable(read):
            raise ArgumentError(f"read must be a function, not {read!r}")
        self._read = read
        self._name = name
        # Weak, since the garbage collector cannot see a cycle through the extension.
        weak = weakref.proxy(self)
        self._native = _core.python_source(
            size,
            partial(_read_sample, weak),
            None if name is None else partial(_name_sample, weak),
            size if fingerprint is None else fingerprint % (1 << 64),
        )


def _read_sample(source: FunctionSource, index: int) -> tuple[Pixels, int]:
    sample: Any = source._read(index)
    image, label = sample if isinstance(sample, tuple) else (sample, NO_LABEL)
    if is_pil_image(image) and image.mode not in ("L", "RGB"):
        image = image.convert("RGB")
    if isinstance(image, str | os.PathLike):
        with naming(image):
            image = as_encoded(image, DEFAULT_OPTIONS.max_file_bytes)
    array = as_array(image)
    is_encoded = array.ndim == 1 and array.dtype == np.uint8
    return np.ascontiguousarray(array) if is_encoded else as_image(array), operator.index(label)


def _name_sample(source: Any, index: int) -> str:
    # This is called to report another error, which must not be lost.
    try:
        return str(source._name(index))
    except Exception as error:
        return f"sample {index} (its name raised {error!r})"


class _CatalogOptions(NamedTuple):
    classes: Sequence[str]
    extensions: Sequence[str]
    root: Path
    max_open_files: int


def _options(
    classes: Sequence[str] = (),
    extensions: Sequence[str] = (),
    root: Path = "",
    max_open_files: int = _OPEN_FILES,
) -> _CatalogOptions:
    if isinstance(classes, str) or isinstance(extensions, str):
        raise ArgumentError("classes and extensions must be lists of strings, not one string")
    return _CatalogOptions(classes, extensions, root, max_open_files)


class Catalog(Source):
    """A list of stored samples: an ImageFolder, an ImageList or TarShards. It is thread-safe.

    Making one raises DataError for data that is missing, empty or ambiguous. Give a validation set
    the training set's `classes`, so that a class that it lacks shifts no label. `extensions` are
    more endings that mean an image.
    """

    classes: list[str]
    """The name of each label. Empty if the samples are unlabelled, or labelled by number."""
    left_out: int
    """How many hidden files and folders, and files that are not images, were passed over."""

    def __init__(self, listing: tuple[_core.Source, list[str], int]) -> None:
        self._native, self.classes, self.left_out = listing

    def label(self, index: int) -> int:
        """The sample's label, or NO_LABEL."""
        return self._native.label(self._checked(index))

    def read(self, index: int) -> bytes:
        """The encoded image. Raises DataError if it cannot be read."""
        with naming(self.name(index)):
            return self._native.read(index, DEFAULT_OPTIONS.max_file_bytes)


class ImageFolder(Catalog):
    """The images under `root/<class>/`, with torchvision's order and labels."""

    def __init__(
        self, root: Path, *, classes: Sequence[str] = (), extensions: Sequence[str] = ()
    ) -> None:
        super().__init__(_core.image_folder(root, _options(classes, extensions)))


class ImageList(Catalog):
    """A text or CSV file of paths and labels; or paths, or (path, label) pairs, in memory.

    Relative paths start from `root`: by default the file's folder, or the current one.
    """

    def __init__(
        self,
        entries: Path | Iterable[Path | tuple[Path, int]],
        *,
        root: Path = "",
        classes: Sequence[str] = (),
        extensions: Sequence[str] = (),
    ) -> None:
        options = _options(classes, extensions, root)
        if isinstance(entries, str | bytes | os.PathLike):
            super().__init__(_core.image_list_from_file(entries, options))
        else:
            super().__init__(_core.image_list(entries, options))


class TarShards(Catalog):
    """WebDataset's tar files, read in place: a pattern such as `train-{000..127}.tar`, or paths."""

    def __init__(
        self,
        shards: Path | Iterable[Path],
        *,
        classes: Sequence[str] = (),
        extensions: Sequence[str] = (),
        max_open_files: int = _OPEN_FILES,
    ) -> None:
        options = _options(classes, extensions, max_open_files=max_open_files)
        if isinstance(shards, str | bytes | os.PathLike):
            super().__init__(_core.tar_shards_from_pattern(shards, options))
        else:
            super().__init__(_core.tar_shards(shards, options))


def open_catalog(
    path: Path,
    *,
    root: Path = "",
    classes: Sequence[str] = (),
    extensions: Sequence[str] = (),
    max_open_files: int = _OPEN_FILES,
) -> Catalog:
    """Opens a folder, a list file or tar shards, whichever `path` names. Raises as Catalog says."""
    return Catalog(_core.open_catalog(path, _options(classes, extensions, root, max_open_files)))
