"""Runs a recipe's native steps on one file, and gives what the next transform expects."""

import io
import os
from functools import partial
from typing import Any

import numpy as np
import PIL.Image
import torch
from torchvision import tv_tensors

from .._codec import DecodeOptions
from .._errors import DataError
from .._files import naming, read_file
from .._pipeline import Pipeline
from ..pil._lazy import as_data_error
from ._recipe import Recipe, installed_pillow
from ._tensors import tensor_of


class Runner:
    def __init__(self, recipe: Recipe, options: DecodeOptions) -> None:
        self.recipe = recipe
        self.options = options
        self._is_random = recipe.is_random
        self._pipeline = Pipeline(recipe.steps, pillow=installed_pillow(), decode=options)

    def run(self, path: Any, with_metadata: bool) -> Any:
        recipe = self.recipe
        seed = int(torch.empty((), dtype=torch.int64).random_()) if self._is_random else 0
        layout: Any = "nhwc" if recipe.kind == "pil" else "nchw"
        run = partial(self._pipeline.run, seed=seed, dtype=recipe.dtype, layout=layout)
        try:
            with naming(os.fsdecode(path)):
                data = read_file(path, self.options.max_file_bytes)
                array = run(data)
        except DataError as error:
            data, pixels = _ask_pillow(path, "L" if recipe.gray else "RGB", error)
            array = run(pixels)
        if recipe.kind == "pil":
            height, width, _ = array.shape
            image = PIL.Image.frombytes("L" if recipe.gray else "RGB", (width, height), array)
            if with_metadata:
                image.info = _metadata(data)
            return image
        if recipe.kind == "array":
            return array
        tensor = tensor_of(array)
        return tv_tensors.Image(tensor) if recipe.kind == "image" else tensor


def _ask_pillow(path: Any, mode: str, refusal: DataError) -> tuple[bytes, Any]:
    """The file and its pixels, if Pillow loads what Lanefeed has refused.

    Otherwise the error is of Pillow's class too, and has the words of both.
    """
    try:
        with open(path, "rb") as file:
            pixels = np.asarray(PIL.Image.open(file).convert("RGB").convert(mode))
            file.seek(0)
            return file.read(), pixels
    except MemoryError:
        raise
    except Exception as error:
        joined = as_data_error(error)
        if not isinstance(joined, DataError):
            raise refusal from error
        if joined.errno is None:
            is_quoted = str(error) in str(refusal)
            joined.args = (str(refusal) if is_quoted else f"{refusal} (Pillow says: {error})",)
        raise joined from None


def _metadata(data: bytes) -> Any:
    with PIL.Image.open(io.BytesIO(data)) as header:
        # Transparency refers to the file's own mode, not to RGB.
        return {key: value for key, value in header.info.items() if key != "transparency"}
