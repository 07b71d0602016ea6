"""What PyTorch knows of this process's rank, but puts in no environment variable."""

import sys
import threading
from types import FrameType


def known_ranks() -> tuple[int, int, int, bool]:
    """The process group's rank and size, and the index from `mp.spawn`: each -1 if unknown.

    The last says whether this process may be a worker of a rank that was spawned. It imports
    nothing, since a module that is not loaded has nothing to tell.
    """
    rank = size = -1
    distributed = sys.modules.get("torch.distributed")
    if distributed is not None and distributed.is_available() and distributed.is_initialized():
        rank, size = distributed.get_rank(), distributed.get_world_size()
    return rank, size, _spawn_index(), _parent_was_spawned()


def _spawn_index() -> int:
    """`mp.spawn` gives the index only to the user's function, so it is read from that call."""
    frame: FrameType | None = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame is not None:
        if frame.f_globals.get("__name__") == "torch.multiprocessing.spawn":
            index = frame.f_locals.get("i") if frame.f_code.co_name == "_wrap" else None
            if isinstance(index, int):
                return index
        frame = frame.f_back
    return -1


def _parent_was_spawned() -> bool:
    module = sys.modules.get("multiprocessing")
    parent = None if module is None else module.parent_process()
    return parent is not None and parent.name.startswith("SpawnProcess-")
