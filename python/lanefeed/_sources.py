"""Data sets: numbered samples, each an image, a label and perhaps a mask."""

import numbers
import operator
import os
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._arrays import as_array, as_image, is_pil_image
from ._checks import check_function, check_type
from ._codec import DEFAULT_OPTIONS
from ._errors import ArgumentError
from ._files import as_encoded, naming
from ._masks import as_mask
from ._types import Encoded, ImageLike, Pixels

NO_LABEL = -1

USE_FUNCTION_SOURCE = "give your function to lanefeed.FunctionSource(size, read)"


class Source:
    """What a Loader reads: a Catalog or a FunctionSource. Thread-safe.

    `len` gives the number of samples, and an index outside them is an ArgumentError. Calling or
    subclassing it raises TypeError: a source of your own is a FunctionSource.
    """

    _native: _core.Source

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError(f"Source is only a base class: open a catalog, or {USE_FUNCTION_SOURCE}")

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if Source in cls.__bases__ and not cls.__module__.startswith("lanefeed."):
            raise TypeError(
                f"a loader would not call the methods of {cls.__name__}, a subclass of Source: "
                f"{USE_FUNCTION_SOURCE}"
            )

    def __len__(self) -> int:
        return self._native.size()

    def name(self, index: int) -> str:
        """What messages call a sample, such as its path."""
        return self._native.name(self._checked(index))

    def has_masks(self) -> bool:
        """Whether the samples have masks, which a Loader's batches then hold."""
        return self._native.has_masks()

    def _checked(self, index: int) -> int:
        if not 0 <= index < len(self):
            raise ArgumentError(f"sample {index} is outside a data set of {len(self)}")
        return operator.index(index)


def check_source(source: object) -> None:
    hint = "open_catalog(path) or a FunctionSource, or use lanefeed.torch for a torch data set"
    check_type(source, Source, "the source", hint)


class FunctionSource(Source):
    """A source of `size` samples. `read(index)` returns an image, or (image, label).

    The image is encoded (bytes or a path), or pixels (an HWC array or tensor, or a PIL image).
    `read` must be thread-safe: the loader calls it from many threads. They take turns with the GIL,
    so leave the decoding to the loader. Whatever `read` raises makes a bad sample.

    `mask(index)` returns the sample's mask: a palette or grey PNG, as bytes or a path, or its ids,
    as an integer array or tensor of shape (H, W) or as a PIL image.

    `name(index)` is for messages. `fingerprint` tells data sets of one size apart when a loader
    resumes. Raises ArgumentError for a bad argument. It can be pickled if its functions can.
    """

    _mask: Callable[[int], Any] | None = None

    def __init__(
        self,
        size: int,
        read: Callable[[int], Encoded | ImageLike | tuple[Encoded | ImageLike, int]],
        *,
        name: Callable[[int], str] | None = None,
        fingerprint: int | None = None,
        mask: Callable[[int], Encoded | ImageLike] | None = None,
    ) -> None:
        if not isinstance(size, numbers.Integral) or not 0 <= size < 1 << 63:
            raise ArgumentError(f"size cannot be {size!r}: give the number of samples")
        check_function(read, "read")
        if name is not None:
            check_function(name, "name")
        if mask is not None:
            check_function(mask, "mask")
        fingerprint = size if fingerprint is None else fingerprint
        check_type(fingerprint, numbers.Integral, "fingerprint", "an integer")
        self._read: Callable[[int], Any] = read
        self._name: Callable[[int], str] | None = name
        self._mask = mask
        self._identity: tuple[int, int] = int(size), int(fingerprint) % (1 << 64)
        self._bind()

    def _bind(self) -> None:
        size, fingerprint = self._identity
        # Weak, since the garbage collector cannot see a cycle through the extension.
        weak = weakref.proxy(self)
        name = None if self._name is None else partial(_name_sample, weak)
        mask = None if self._mask is None else partial(_read_mask, weak)
        read = partial(_read_sample, weak)
        self._native = _core.python_source(size, read, name, fingerprint, mask)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_native": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()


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


def _read_mask(source: Any, index: int) -> Pixels:
    return as_mask(source._mask(index), DEFAULT_OPTIONS.max_file_bytes)


def _name_sample(source: Any, index: int) -> str:
    # This is called to report another error, which must not be lost.
    try:
        return str(source._name(index))
    except Exception as error:
        return f"sample {index} (its name raised {error!r})"
