"""A contender's process: `worker.py DESCRIPTOR MODULE TASK [ARGUMENTS]`. Any Python with NumPy runs
it. It answers on the descriptor, with a line of JSON for each message.

A contender's module has:

- `RECIPES`, the keys of the recipes that it runs, `NOTES` for the page, and `versions()`;
- `make_loader(recipe, photos, batch_size, workers)`, or several such functions. Each pass over the
  result is an epoch of `(images, labels)`, where `images` is a float32 batch or a list of them;
- `prepare(photos, folder, workers)`, if it needs converted files. Its `photos` is then `folder`.
"""

import importlib
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

EXAMINED_BATCHES = 4


def describe(module: Any) -> Iterator[Any]:
    yield {
        "recipes": list(module.RECIPES),
        "notes": module.NOTES,
        "versions": module.versions(),
        "converts": hasattr(module, "prepare"),
    }


def prepare(module: Any, photos: str, folder: str, workers: str) -> Iterator[Any]:
    start = time.monotonic()
    module.prepare(Path(photos), Path(folder), int(workers))
    yield time.monotonic() - start


def endless(loader: Iterable[Any]) -> Iterator[Any]:
    while True:
        yield from loader


def examine(batches: Iterator[Any]) -> dict[str, Any]:
    """The form of the first batches, and the statistics of their values."""
    forms, means, squares = set(), [], []
    for _ in range(EXAMINED_BATCHES):
        images, labels = next(batches)
        views = [np.asarray(view) for view in (images if isinstance(images, list) else [images])]
        forms.add(f"{len(labels)} labels, " + ", ".join(f"{v.dtype} {v.shape}" for v in views))
        means += [float(view.mean()) for view in views]
        squares += [float(np.square(view).mean()) for view in views]
    mean = float(np.mean(means))
    deviation = float(np.sqrt(np.mean(squares) - mean**2))
    return {"form": " or ".join(sorted(forms)), "mean": mean, "deviation": deviation}


def load(
    module: Any, function: str, recipe: str, photos: str, batch_size: str, workers: str
) -> Iterator[Any]:
    """What the batches are like. Then, for ever, when each batch arrived and its size."""
    loader = getattr(module, function)(recipe, Path(photos), int(batch_size), int(workers))
    batches = endless(loader)
    yield examine(batches)
    for _, labels in batches:
        yield time.clock_gettime(time.CLOCK_MONOTONIC), len(labels)


def main() -> None:
    descriptor, module, task, *arguments = sys.argv[1:]
    tasks: dict[str, Any] = {"describe": describe, "prepare": prepare, "load": load}
    for message in tasks[task](importlib.import_module(module), *arguments):
        os.write(int(descriptor), json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    main()
