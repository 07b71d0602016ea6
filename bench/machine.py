"""Names the hardware in every page of figures. `./dev bench` puts this folder on the path."""

import os
import platform
from pathlib import Path


def cpu_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {k.strip(): v.strip() for k, _, v in (line.partition(":") for line in lines)}
    if "model name" not in facts:
        return platform.machine()
    return f"{facts['model name']} (family {facts.get('cpu family')}, model {facts.get('model')})"


def hardware() -> str:
    return f"{cpu_name()}, {len(os.sched_getaffinity(0))} CPUs"
