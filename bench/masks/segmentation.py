"""Lanefeed's side of the benchmark. As a program, it prints a loader's memory after each epoch."""

import json
import sys
from pathlib import Path

import lanefeed as lf

SIDES = 260, 1040
CROP = 480
IGNORED = 255
STATISTICS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def make_loader(pairs: Path, batch_size: int, threads: int) -> lf.Loader:
    steps: list[lf.Step] = [
        lf.RandomResize(*SIDES),
        lf.RandomHorizontalFlip(),
        lf.PadIfSmaller(CROP),
        lf.RandomCrop(CROP),
        lf.Normalize(*STATISTICS, scaling="multiply"),
    ]
    return lf.Loader(
        lf.ImageList(pairs, mask_column=1),
        lf.Pipeline(steps, mask_fill=IGNORED),
        batch_size=batch_size,
        shuffle=True,
        threads=threads,
        prefetch=2,
    )


def peak_mb() -> float:
    """Of this process alone. getrusage would count its parent's too."""
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def main() -> None:
    batch_size, threads, epochs = map(int, sys.argv[2:])
    before = peak_mb()
    peaks = []
    with make_loader(Path(sys.argv[1]), batch_size, threads) as loader:
        for epoch in range(epochs):
            sum(map(len, loader.epoch(epoch)))  # holds one batch at a time
            peaks.append(peak_mb() - before)
    print(json.dumps(peaks))


if __name__ == "__main__":
    main()
