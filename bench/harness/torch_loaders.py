"""Times PyTorch's DataLoader and Lanefeed's on the same data set, with one thread each."""

import time
from typing import Any

import torch

import lanefeed.torch

BATCH_SIZE = 25
WARM_EPOCHS = 3


def sample_seconds(loader: Any, epochs: int = 1) -> float:
    """Of CPU time, on all of the process's threads."""
    start = time.process_time()
    count = sum(len(targets) for _ in range(epochs) for _, targets in loader)
    return (time.process_time() - start) / count


def stock(dataset: Any) -> list[float]:
    return [sample_seconds(torch.utils.data.DataLoader(dataset, BATCH_SIZE, shuffle=True))]


def ours(dataset: Any, stages: list[Any]) -> list[float]:
    """A new loader's first epoch, in which it fills its index, and the later ones."""
    loader = lanefeed.torch.DataLoader(dataset, BATCH_SIZE, shuffle=True, num_workers=1)
    seconds = [sample_seconds(loader), sample_seconds(loader, WARM_EPOCHS)]
    stages.append(loader.report().stage_seconds)
    loader.close()
    return seconds


def method(rounds: int) -> str:
    return f"""Both loaders get the same ImageFolder and transform, and make shuffled float32
        batches of {BATCH_SIZE} from files in the page cache. PyTorch's DataLoader works in the main
        thread, and `lanefeed.torch.DataLoader` has one worker. Each round makes a new one, which
        fills its seek index in the first epoch and has it warm for {WARM_EPOCHS} more. They
        alternate for {rounds} rounds. Times are the process's CPU time for a sample. Figures are
        medians with quartiles, and ratios are within a round."""
