"""Turns what callers give as a mask into what the extension takes."""

import os
from typing import Any

import numpy as np

from ._arrays import as_array, is_pil_image
from ._errors import ArgumentError, DataError
from ._files import as_encoded, naming
from ._types import Pixels


def as_mask(value: Any, max_file_bytes: int) -> Pixels:
    """The bytes of a PNG, flat, or else ids of shape (H, W, 1)."""
    if isinstance(value, str | os.PathLike):
        with naming(value):
            return as_encoded(value, max_file_bytes)
    if is_pil_image(value):
        if value.mode in ("LA", "PA"):
            value = value.getchannel(0)
        if len(value.getbands()) != 1:
            raise DataError(f"the PIL image has mode {value.mode}, and so holds colours and no ids")
        value = np.asarray(value)
    array = as_array(value)
    if array.ndim == 1 and array.dtype == np.uint8:
        return np.ascontiguousarray(array)
    if array.ndim == 3 and 1 in (array.shape[0], array.shape[2]):
        array = array[:, :, 0] if array.shape[2] == 1 else array[0]
    if array.ndim != 2 or array.dtype.kind not in "biu":
        raise ArgumentError(
            f"a mask must be a PNG, or integers of shape (H, W), not {array.dtype} of shape "
            f"{array.shape}"
        )
    if array.dtype.kind == "b":
        array = array.view(np.uint8) != 0  # Pillow stores True as 255
    elif array.dtype != np.uint8 and array.size > 0:
        for extreme in (int(array.min()), int(array.max())):
            if not 0 <= extreme <= 255:
                raise DataError(
                    f"the mask holds the id {extreme}, but an id must fit in a byte, from 0 to 255"
                )
    return array.astype(np.uint8, copy=False)[:, :, None]
