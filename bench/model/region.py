"""region.hpp, for the scripts that run the peers."""

import os
import time
from collections.abc import Callable


def traced_region(name: str, work: Callable[[], object]) -> None:
    if budget := os.environ.get("LANEFEED_TIME_REGIONS"):
        seconds: list[float] = []
        while len(seconds) < 2 or sum(seconds) < float(budget):
            start = time.thread_time()
            work()
            seconds.append(time.thread_time() - start)
        print(name, min(seconds), sep="\t")
        return
    print(name)
    os.getppid()
    work()
    os.getppid()
