"""Which instruction set the kernels and the decoder use."""

from . import _core


def available_isas() -> list[str]:
    """The instruction sets that both this build and this CPU have. All give the same bytes.

    Raises nothing. Thread-safe.
    """
    return _core.available_isas()


def active_isa() -> str:
    """The last given to `set_isa`, or else the one in LANEFEED_ISA, or else the fastest.

    Raises ArgumentError if LANEFEED_ISA names one that is not available. Thread-safe.
    """
    return _core.active_isa()


def set_isa(name: str) -> None:
    """Makes later calls, on all threads, use one of `available_isas()`.

    Raises ArgumentError for any other name. Thread-safe.
    """
    _core.set_isa(name)
