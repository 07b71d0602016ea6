"""Runs epochs of a folder, and prints the resident MB after each. Usage: FOLDER THREADS EPOCHS."""

import os
import sys
from pathlib import Path

import lanefeed as lf


def resident_mb() -> float:
    pages = int(Path("/proc/self/statm").read_text(encoding="ascii").split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def main() -> None:
    folder, threads, epochs = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    pipeline = lf.Pipeline([lf.RandomResizedCrop(64)])
    source = lf.ImageFolder(folder)
    with lf.Loader(source, pipeline, batch_size=16, shuffle=True, threads=threads) as loader:
        for epoch in range(epochs):
            for _ in loader.epoch(epoch):
                pass
            print(resident_mb())


if __name__ == "__main__":
    main()
