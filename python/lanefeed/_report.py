"""Where a loader's time went, and what limits it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ._index import SeekIndexStats


@dataclass(frozen=True, kw_only=True)
class StageSeconds:
    """Wall-clock time in each stage of loading. Immutable, so thread-safe.

    `lambda_` is the time in your own steps, and `augment` that in the steps that change colours,
    blur, warp or erase.
    """

    source: float
    decode: float
    resize: float
    lambda_: float
    collate: float
    augment: float = 0.0

    @property
    def total(self) -> float:
        """The sum of the stages."""
        return self.source + self.decode + self.resize + self.lambda_ + self.collate + self.augment


@dataclass(frozen=True, kw_only=True)
class StepSeconds:
    """A step is the consumer's time with one batch, and its wait for the next.

    The percentiles are of the last 4096 steps, and `max` is of all. Immutable, so thread-safe.
    """

    median: float
    p90: float
    p99: float
    max: float


@dataclass(frozen=True, kw_only=True)
class SlowSample:
    """A sample that took long, by its index and name in the source. Immutable, so thread-safe.

    `seconds` is of its slowest load, and `times` is how often it was among the slowest.
    """

    index: int
    name: str
    seconds: StageSeconds
    times: int


@dataclass(frozen=True, kw_only=True)
class BadSample:
    """A sample that could not be loaded, by its index and name in the source.

    Immutable, so thread-safe.
    """

    index: int
    name: str
    cause: str


@dataclass(frozen=True, kw_only=True)
class WorkerReport:
    """One worker thread. It is a snapshot, which any thread may read.

    - `allowed_cpus`, `used_cpus`: those that the kernel lets it use, and those that it was seen on.
      Empty if unknown.
    - `node`: the NUMA node that it is pinned to, or None.
    - `samples`, `busy_seconds`: how many it has loaded, and the time that it had one in hand.
    - `cpu_share`: the part of that time that it ran on a CPU, from 0 to 1, or None if unknown.
    """

    allowed_cpus: list[int]
    used_cpus: list[int]
    node: int | None
    samples: int
    busy_seconds: float
    cpu_share: float | None


@dataclass(frozen=True, kw_only=True)
class Report:
    """A snapshot, which any thread may read. `str` gives it as lines, with the verdict last.

    Everything counts from the loader's construction.

    - `bottleneck`, `verdict`: what limits the rate, as a word and as a sentence with what to try.
    - `batches`, `samples`: handed to the consumer.
    - `startup_seconds`: the waits for the first batch of each epoch that was not prefetched.
    - `steps`, `wait_seconds`, `consumer_seconds`, `step_seconds`: the steady state, which is all
      other steps.
    - `samples_loaded`, `stage_seconds`: summed over the workers, with what was prefetched.
    - `index`, `index_advice`: the seek index, or None if it is off; and how to raise its hit rate.
    - `slowest`: up to five samples, the slowest first.
    - `bad_samples`: each one that was met in a batch that was asked for, once.
    - `workers`, `warnings`: one for each thread, and the warnings that are not of a bad sample.
    """

    bottleneck: Literal["unknown", "consumer", "source", "decode", "lambda", "cpus", "augment"]
    verdict: str
    batches: int
    samples: int
    startup_seconds: float
    steps: int
    wait_seconds: float
    consumer_seconds: float
    step_seconds: StepSeconds
    samples_loaded: int
    stage_seconds: StageSeconds
    index: SeekIndexStats | None
    index_advice: str
    slowest: list[SlowSample]
    bad_samples: list[BadSample]
    workers: list[WorkerReport]
    warnings: list[str]
    _text: str = field(default="", repr=False)

    def __str__(self) -> str:
        return self._text or self.verdict


def make_report(fields: dict[str, Any]) -> Report:
    fields["step_seconds"] = StepSeconds(**fields["step_seconds"])
    fields["stage_seconds"] = StageSeconds(**fields["stage_seconds"])
    fields["index"] = fields["index"] and SeekIndexStats(**fields["index"])
    fields["slowest"] = [
        SlowSample(**sample | {"seconds": StageSeconds(**sample["seconds"])})
        for sample in fields["slowest"]
    ]
    fields["bad_samples"] = [BadSample(**sample) for sample in fields["bad_samples"]]
    fields["workers"] = [WorkerReport(**worker) for worker in fields["workers"]]
    return Report(**fields)
