"""Places the worker processes of PyTorch's own DataLoader."""

from .. import _core
from .._errors import ArgumentError, warn
from .._placement import DEFAULT_PLACEMENT, PlacementOptions, check_placement

_MOST_WORKERS = 4096


def worker_init_fn(worker_id: int, *, placement: PlacementOptions = DEFAULT_PLACEMENT) -> None:
    """For `torch.utils.data.DataLoader`: puts each worker where a Loader would put that thread.

    By default, the ranks on a host divide its CPUs, and each worker stays on one NUMA node. For
    other choices, bind `placement` with `functools.partial`. It changes no seed or sample.

    Raises ArgumentError for impossible options, and warns if the system refuses. It binds the
    calling thread and those that this starts later, and is thread-safe.
    """
    check_placement(placement)
    if not isinstance(worker_id, int) or not 0 <= worker_id < _MOST_WORKERS:
        raise ArgumentError(f"worker_id cannot be {worker_id!r}: give 0 to {_MOST_WORKERS - 1}")
    warnings = _core.place_worker(placement, worker_id)
    # The other workers would only repeat them.
    for message in warnings if worker_id == 0 else ():
        warn(message)
