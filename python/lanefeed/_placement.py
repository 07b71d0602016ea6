"""Which CPUs a loader's workers run on."""

from dataclasses import dataclass
from typing import Literal

from . import _core


@dataclass(frozen=True, kw_only=True)
class PlacementOptions:
    """By default workers spread over the CPUs of the thread that makes the loader."""

    pinning: Literal["node", "core", "off"] = "node"
    """A worker stays on one NUMA node, on one CPU, or on any of the loader's CPUs."""
    cpus: str = ""
    """A list such as "0-15,32" for this rank alone, or "all" that the container allows."""
    node: int | None = None
    """Keeps to one NUMA node, such as the GPU's."""
    local_rank: int = 0
    local_world_size: int = 0
    """The ranks on a host divide its CPUs. With 0, both come from the launcher's variables."""


DEFAULT_PLACEMENT = PlacementOptions()


def describe_placement(options: PlacementOptions = DEFAULT_PLACEMENT, *, threads: int = 0) -> str:
    """The host's nodes, CPUs and quota, where the workers would run, and any warnings.

    Raises ArgumentError for impossible options. Thread-safe.
    """
    return _core.describe_placement(options, threads)
