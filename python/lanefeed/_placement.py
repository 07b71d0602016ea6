"""Which CPUs a loader's workers run on."""

from dataclasses import dataclass
from typing import Literal

from . import _core
from ._checks import check_type


@dataclass(frozen=True, kw_only=True)
class PlacementOptions:
    """Where workers run: by default, on the CPUs of the thread that makes the loader.

    - `pinning`: a worker stays on one NUMA "node", on one "core", or with "off" on any of the
      loader's CPUs.
    - `cpus`: a list such as "0-15,32" for this rank alone, or "all" that the container allows.
    - `node`: keeps to one NUMA node, such as the GPU's.
    - `local_rank`, `local_world_size`: the ranks on a host divide its CPUs. With a size of 0, both
      come from the launcher, and a loader warns if that tells of several ranks but not where.

    Whatever is given the options raises ArgumentError for a bad one. Immutable, so thread-safe.
    """

    pinning: Literal["node", "core", "off"] = "node"
    cpus: str = ""
    node: int | None = None
    local_rank: int = 0
    local_world_size: int = 0


DEFAULT_PLACEMENT = PlacementOptions()


def check_placement(options: object) -> None:
    hint = "one such as lanefeed.PlacementOptions(pinning='core')"
    check_type(options, PlacementOptions, "placement", hint)


def describe_placement(options: PlacementOptions = DEFAULT_PLACEMENT, *, threads: int = 0) -> str:
    """The host's nodes, CPUs and quota, where the workers would run, and any warnings.

    `threads` is as for Loader. Raises ArgumentError for impossible options. Thread-safe.
    """
    check_placement(options)
    return _core.describe_placement(options, threads)
