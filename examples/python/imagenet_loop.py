"""The classic ImageNet input loop, three ways. It prints what it measured, as JSON.

python imagenet_loop.py PHOTOS torch|accelerate|lanefeed
"""

import argparse
import contextlib
import itertools
import json
import os
import re
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torchvision import datasets, transforms

import lanefeed.torch


class Repeating:
    def __init__(self, batches: Any) -> None:
        self.batches = batches

    def __iter__(self) -> Iterator[list[int]]:
        while True:
            yield from self.batches


class LastingLoader(torch.utils.data.DataLoader):  # type: ignore[misc,type-arg,unused-ignore]
    """Keeps its workers across epochs, by cutting the epochs out of one endless pass."""

    def __init__(self, dataset: Any, batch_size: int, **options: Any) -> None:
        sampler = torch.utils.data.RandomSampler(dataset)
        self.batches = torch.utils.data.BatchSampler(sampler, batch_size, drop_last=False)
        super().__init__(dataset, batch_sampler=Repeating(self.batches), **options)
        self.endless = super().__iter__()

    def __len__(self) -> int:
        return len(self.batches)

    def __iter__(self) -> Any:
        return itertools.islice(self.endless, len(self))


def stack_pil_images(samples: list[tuple[Any, int]]) -> tuple[Any, Any]:
    """Into uint8 NCHW, which leaves the floats to the GPU."""
    width, height = samples[0][0].size
    images = np.empty((len(samples), 3, height, width), np.uint8)
    for slot, (image, _) in zip(images, samples, strict=True):
        slot[...] = np.asarray(image).transpose(2, 0, 1)
    return torch.from_numpy(images), torch.tensor([target for _, target in samples])


def make_dataset(photos: str, least: int) -> Any:
    recipe = [transforms.RandomResizedCrop(224), transforms.RandomHorizontalFlip()]
    dataset = datasets.ImageFolder(photos, transforms.Compose(recipe))
    # A small folder is listed several times, so that every batch is full.
    if len(dataset) < least:
        dataset.samples = list(itertools.islice(itertools.cycle(dataset.samples), least))
    return dataset


def make_loader(dataset: Any, way: str, batch_size: int, workers: int, index_max_bytes: int) -> Any:
    if way == "lanefeed":
        return lanefeed.torch.DataLoader(
            dataset, batch_size, shuffle=True, num_workers=workers, index_max_bytes=index_max_bytes
        )
    if way == "accelerate":
        dataset = lanefeed.torch.accelerate(
            dataset, index_max_bytes=index_max_bytes
        )  # the one line
    return LastingLoader(dataset, batch_size, num_workers=workers, collate_fn=stack_pil_images)


def tree_bytes(pid: int) -> int:
    """Private and shared memory, but not files. A page that processes share counts once."""
    with contextlib.suppress(OSError):  # it may have just ended
        process = Path(f"/proc/{pid}")
        sizes = re.findall(r"Pss_(?:Anon|Shmem): *(\d+) kB", (process / "smaps_rollup").read_text())
        own = 1024 * sum(map(int, sizes))
        children = " ".join(file.read_text() for file in process.glob("task/*/children"))
        return own + sum(tree_bytes(int(child)) for child in children.split())
    return 0


def watch_memory(peak: list[int]) -> None:
    while True:
        peak[0] = max(peak[0], tree_bytes(os.getpid()))
        time.sleep(0.7)


def main() -> None:
    parser = argparse.ArgumentParser(description="The classic ImageNet input loop, three ways.")
    parser.add_argument("photos", help="a folder of class folders")
    parser.add_argument("way", choices=["torch", "accelerate", "lanefeed"])
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--batch-size", type=int, default=512)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument(
        "--index-max-bytes", type=int, default=0, help="with 0, no sample hits the seek index"
    )
    args = parser.parse_args()

    dataset = make_dataset(args.photos, (args.steps + 1) * args.batch_size)
    before = tree_bytes(os.getpid())
    times = [time.perf_counter()]
    loader = make_loader(dataset, args.way, args.batch_size, args.workers, args.index_max_bytes)
    peak = [before]
    threading.Thread(target=watch_memory, args=(peak,), daemon=True).start()
    for images, targets in itertools.islice(loader, args.steps + 1):
        assert images.shape == (len(targets), 3, 224, 224)  # the model would go here
        times.append(time.perf_counter())

    steps = np.diff(times[1:])
    result = {
        "images_per_second": args.steps * args.batch_size / steps.sum(),
        "first_batch_seconds": times[1] - times[0],
        "worst_step_seconds": steps.max(),
        "memory_mb": max(peak[0], tree_bytes(os.getpid())) / 1e6,
        "memory_before_mb": before / 1e6,
    }
    if args.way == "lanefeed":
        result["index_hits"] = loader.report().index.hits
    print(json.dumps(result))


if __name__ == "__main__":
    main()
