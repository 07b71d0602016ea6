"""Names the host."""

import os
import platform
import subprocess

# Counted before a benchmark pins itself.
CPUS = len(os.sched_getaffinity(0))
ARCHITECTURE = platform.machine()


def cpu_name() -> str:
    """From lscpu, since on Arm /proc/cpuinfo has only a part number."""
    listing = subprocess.check_output(["lscpu"], text=True, env={**os.environ, "LC_ALL": "C"})
    pairs = (line.partition(":") for line in listing.splitlines())
    facts = {key.strip(): value.strip() for key, _, value in pairs}
    name = facts.get("Model name", "").strip("-") or "an unnamed CPU"
    if "CPU family" in facts:  # a virtual machine's name may not tell the generation
        return f"{name} (family {facts['CPU family']}, model {facts.get('Model')})"
    return name


def hardware() -> str:
    return f"{cpu_name()}, {ARCHITECTURE}, {CPUS} CPU{'s' * (CPUS > 1)}"


def system() -> str:
    try:
        return platform.freedesktop_os_release()["PRETTY_NAME"]
    except OSError:
        return platform.system()
