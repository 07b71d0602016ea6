"""Runs a recipe's native steps on one file, and gives what the next transform expects."""

import io
import os
from typing import Any

import PIL.Image
import torch
from torchvision import tv_tensors

from .._codec import DecodeOptions
from .._files import naming, read_file
from .._pipeline import Pipeline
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
        with naming(os.fsdecode(path)):
            data = read_file(path, self.options.max_file_bytes)
            array = self._pipeline.run(data, seed=seed, dtype=recipe.dtype, layout=layout)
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


def _metadata(data: bytes) -> Any:
    with PIL.Image.open(io.BytesIO(data)) as header:
        # Transparency refers to the file's own mode, not to RGB.
        return {key: value for key, value in header.info.items() if key != "transparency"}
