"""Runs some samples with and without Lanefeed, and says whether they are the same."""

import hashlib
import itertools
import multiprocessing
import time
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import PIL.Image
import torch
from torch.utils.data import Dataset, IterableDataset

from .._errors import ArgumentError, Error
from ._accelerate import accelerate
from ._generators import GeneratorStates, seed_all
from ._hooks import installer
from ._proxy import is_accelerated

# A name for each part of a sample, and all that can be told of it.
Parts = list[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """What `compare` found. Immutable, so thread-safe.

    - `equal`: whether every sample, and the generators' states after it, were the same.
    - `difference`: the first thing that was not, or "".
    - `samples`: how many were taken each way.
    - `original_seconds`, `accelerated_seconds`: the CPU time for a sample, without the first.
    """

    equal: bool
    difference: str
    samples: int
    original_seconds: float
    accelerated_seconds: float

    @property
    def speedup(self) -> float:
        """The original's CPU time over the accelerated one."""
        return self.original_seconds / max(self.accelerated_seconds, 1e-9)

    def __str__(self) -> str:
        verdict = "are the same, bit for bit" if self.equal else f"DIFFER: {self.difference}"
        return (
            f"{self.samples} samples {verdict}. Each took {self.original_seconds * 1e3:.2f} ms of "
            f"CPU time without Lanefeed and {self.accelerated_seconds * 1e3:.2f} ms with it "
            f"({self.speedup:.1f}×)."
        )


def compare(dataset: Any, samples: int = 64, *, seed: int = 0) -> Comparison:
    """Takes samples with and without Lanefeed under the same seed, and compares and times them.

    `dataset` is a result of `accelerate`, or a data set to try `accelerate(dataset)` on. Values,
    types and strides must match, and so must the states of Python's, NumPy's and torch's
    generators. Each way runs in a forked process, so the data set and the generators here are left
    as they are. A map-style data set's samples are spread evenly, and an iterable's are its first.

    Raises ArgumentError for no samples, and Error if the data set raises anything. It is as safe
    beside other threads as a forked worker is.
    """
    if not isinstance(samples, int) or samples < 1:
        raise ArgumentError(f"samples cannot be {samples!r}: give 1 or more")
    if not is_accelerated(dataset):
        dataset = accelerate(dataset)
    (before, slow), (after, fast) = (_in_child(dataset, samples, seed, on) for on in (False, True))
    if not before:
        raise ArgumentError("the data set has no samples to compare")
    difference = _first_difference(before, after)
    if difference and _first_difference(before, _in_child(dataset, samples, seed, False)[0]):
        difference += ", but the original also differs from itself under the same seed"
    elif difference:
        difference += (
            ". That is expected of a plain ImageFolder, unless you give accelerate "
            "draws='original', and also if you have asked for blur='fast'"
        )
    return Comparison(
        equal=not difference,
        difference=difference,
        samples=len(before),
        original_seconds=slow,
        accelerated_seconds=fast,
    )


def _first_difference(before: list[Parts], after: list[Parts]) -> str:
    for number, (one, other) in enumerate(zip(before, after, strict=False)):
        for old, new in itertools.zip_longest(one, other, fillvalue=("its end", "nothing")):
            if old != new:
                return f"in sample {number}, {old[0]} was {old[1]} and is {new[1]}"
    return "" if len(before) == len(after) else f"{len(before)} samples became {len(after)}"


def _in_child(dataset: Any, count: int, seed: int, is_on: bool) -> tuple[list[Parts], float]:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work() -> None:
        try:
            installer.is_off = not is_on
            sender.send(_take(dataset, count, seed))
        except Exception:
            sender.send(traceback.format_exc())

    child = context.Process(target=work)
    child.start()
    sender.close()
    try:
        with receiver:
            result = receiver.recv()
    except EOFError:
        result = "its process died"
    finally:
        child.kill()
        child.join()
    if isinstance(result, str):
        raise Error(f"the data set failed {'with' if is_on else 'without'} Lanefeed: {result}")
    return result  # type: ignore[no-any-return]


def _take(dataset: Any, count: int, seed: int) -> tuple[list[Parts], float]:
    torch.set_num_threads(1)
    seed_all(seed)
    has_index = hasattr(type(dataset), "__getitem__") and hasattr(dataset, "__len__")
    if has_index and not isinstance(dataset, IterableDataset):
        size = len(dataset)
        count = min(count, size)
        source = (dataset[turn * size // count] for turn in range(count))
    elif isinstance(dataset, Dataset) and not hasattr(dataset, "__iter__"):
        source = (dataset[turn] for turn in range(count))
    else:
        source = (sample for sample in itertools.islice(dataset, count))
    taken, seconds = [], []
    start = time.process_time()
    for sample in source:
        seconds.append(time.process_time() - start)
        states = vars(GeneratorStates.now())
        generators = [(f"{name}'s generator", _state_of(state)) for name, state in states.items()]
        taken.append([*_parts(sample, "the sample", 0), *generators])
        start = time.process_time()
    timed = seconds[1:] or seconds or [0.0]
    return taken, sum(timed) / len(timed)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _state_of(state: Any) -> str:
    values = state if isinstance(state, tuple) else (state,)
    text = repr([value.tolist() if hasattr(value, "tolist") else value for value in values])
    return f"in state {_digest(text.encode())}"


def _parts(value: Any, name: str, depth: int) -> Iterator[tuple[str, str]]:
    kind = type(value).__name__
    fields: Any = None
    if isinstance(value, torch.Tensor):
        plain = value.as_subclass(torch.Tensor).detach().cpu().flatten().clone()
        bits = _digest(plain.contiguous().view(torch.uint8).numpy().tobytes())
        yield name, f"{kind}({value.dtype}, {[*value.shape]}, strides {value.stride()}, {bits})"
        fields = vars(value)
    elif isinstance(value, np.ndarray) and value.dtype != object:
        bits = _digest(value.tobytes())
        yield name, f"{kind}({value.dtype}, {[*value.shape]}, strides {value.strides}, {bits})"
    elif isinstance(value, PIL.Image.Image):
        yield name, f"{kind}({value.mode}, {value.size}, {_digest(value.tobytes())})"
        fields = {"info": value.info, "palette": value.getpalette()}
    elif isinstance(value, Mapping | list | tuple | np.ndarray):
        yield name, f"a {kind}"
        fields = value if isinstance(value, Mapping) else dict(enumerate(value))
    elif hasattr(value, "__dataclass_fields__") or " at 0x" in repr(value):
        yield name, f"a {kind}"
        fields = getattr(value, "__dict__", None) if depth < 4 else None
    else:
        text = repr(value)
        yield name, text if len(text) < 60 else f"{kind}({_digest(text.encode(errors='replace'))})"
    if fields and depth < 16:
        for key, item in fields.items():
            yield from _parts(item, f"{name}[{key!r}]", depth + 1)
