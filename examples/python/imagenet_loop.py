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
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torchvision import datasets, transforms

import lanefeed.torch


def make_dataset(photos: str, least: int) -> Any:
    recipe = [
        transforms.RandomResizedCrop(224),
        transforms.RandomHorizontalFlip(),
        transforms.PILToTensor(),  # uint8, which leaves the floats to the GPU
    ]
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
        dataset = lanefeed.torch.accelerate(dataset, index_max_bytes=index_max_bytes)
    return torch.utils.data.DataLoader(
        dataset, batch_size, shuffle=True, num_workers=workers, persistent_workers=workers > 0
    )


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
