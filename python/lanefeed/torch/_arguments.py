"""Checks a DataLoader's arguments."""

import math
import numbers
from collections.abc import Iterable
from typing import Any, get_args

import torch

from .._checks import check_function, check_type
from .._errors import ArgumentError
from .._index import check_index
from .._placement import check_placement
from .._types import OnError
from ._datasets import USE_ACCELERATE
from ._frameworks import is_needless


def check_arguments(given: Any) -> None:
    """`given` has the arguments as attributes, with None for a sampler that was left out."""
    _check_order(given)
    for is_given, problem in (
        (not is_needless(given.worker_init_fn), "worker_init_fn has no worker process to run in"),
        (given.multiprocessing_context is not None, "multiprocessing_context starts nothing"),
        (given.pin_memory_device, "pin_memory_device is not used: torch picks the device"),
    ):
        if is_given:
            raise ArgumentError(f"{problem}. Leave it out, or {USE_ACCELERATE}")
    _check_numbers(given)
    if given.memory_format not in (torch.contiguous_format, torch.channels_last):
        raise ArgumentError(
            f"memory_format cannot be {given.memory_format}: give torch.contiguous_format or "
            "torch.channels_last"
        )
    if given.on_error not in get_args(OnError):
        raise ArgumentError(f"on_error cannot be {given.on_error!r}: give 'fail' or 'skip'")
    if given.generator is not None:
        check_type(given.generator, torch.Generator, "generator", "a torch.Generator")
    if given.collate_fn is not None:
        check_function(given.collate_fn, "collate_fn")
    check_placement(given.placement)
    check_index(given.index)


def _check_order(given: Any) -> None:
    for name, wanted in (
        ("sampler", "a Sampler, or a list of indices"),
        ("batch_sampler", "a BatchSampler, or a list of lists of indices"),
    ):
        sampler = getattr(given, name)
        if sampler is not None and not hasattr(sampler, "__getitem__"):
            check_type(sampler, Iterable, name, wanted)
    if given.sampler is not None and given.shuffle:
        raise ArgumentError("give either sampler or shuffle, not both")
    if given.batch_sampler is not None:
        has_own = given.batch_size not in (1, None) or given.shuffle or given.drop_last
        if has_own or given.sampler is not None:
            raise ArgumentError(
                "a batch_sampler settles the batches: leave out batch_size, shuffle, sampler and "
                "drop_last"
            )
    elif given.batch_size is None:
        raise ArgumentError(
            "batch_size=None would make no batches. Give a batch_size (under Lightning, with a "
            f"sampler in place of a plain BatchSampler), or {USE_ACCELERATE}"
        )


def _check_numbers(given: Any) -> None:
    for name, least in (
        ("batch_size", 1),
        ("num_workers", 0),
        ("prefetch_factor", 1),
        ("index_max_bytes", 0),
    ):
        value = getattr(given, name)
        is_integer = isinstance(value, numbers.Integral) and not isinstance(value, bool)
        if value is not None and (not is_integer or value < least):
            raise ArgumentError(f"{name} cannot be {value!r}: give an integer from {least} up")
    for name, most, wanted in (
        ("timeout", math.inf, "the seconds that one sample may take, or 0 for no limit"),
        ("max_bad_share", 1, "a number from 0 to 1"),
    ):
        value = getattr(given, name)
        if not isinstance(value, numbers.Real) or not 0 <= float(value) <= most:
            raise ArgumentError(f"{name} cannot be {value!r}: give {wanted}")
