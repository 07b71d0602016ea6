"""Where a loader's time went, and what limits it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from ._index import SeekIndexStats


@dataclass(frozen=True)
class StageSeconds:
    """Wall-clock time in each stage of loading. `lambda_` is in your own steps."""

    source: float
    decode: float
    resize: float
    lambda_: float
    collate: float

    @property
    def total(self) -> float:
        """The sum of the stages."""
        return self.source + self.decode + self.resize + self.lambda_ + self.collate


@dataclass(frozen=True)
class StepSeconds:
    """A step is the consumer's time with one batch, and its wait for the next.

    The percentiles are of the last 4096 steps.
    """

    median: float
    p90: float
    p99: float
    max: float


@dataclass(frozen=True)
class SlowSample:
    """`seconds` is of its slowest load, and `times` is how often it was among the slowest."""

    index: int
    name: str
    seconds: StageSeconds
    times: int


@dataclass(frozen=True)
class BadSample:
    """A sample that could not be loaded, by its index and name in the source."""

    index: int
    name: str
    cause: str


@dataclass(frozen=True)
class WorkerReport:
    """`node` is -1 if it has none. `cpu_share` is of the busy time, and negative if unknown."""

    allowed_cpus: list[int]
    used_cpus: list[int]
    node: int
    samples: int
    busy_seconds: float
    cpu_share: float


@dataclass(frozen=True)
class Report:
    """Everything counts from the loader's construction. `str` gives it as lines to read."""

    bottleneck: Literal["unknown", "consumer", "source", "decode", "lambda", "cpus"]
    verdict: str
    """One sentence: what limits the rate, and what to try."""
    batches: int
    samples: int
    """Handed to the consumer."""
    startup_seconds: float
    """The waits for the first batch of each epoch that was not prefetched."""
    steps: int
    wait_seconds: float
    consumer_seconds: float
    step_seconds: StepSeconds
    """The steady state, which is every other step."""
    samples_loaded: int
    stage_seconds: StageSeconds
    """Summed over the workers, with what was prefetched."""
    index: SeekIndexStats | None
    index_advice: str
    slowest: list[SlowSample]
    bad_samples: list[BadSample]
    workers: list[WorkerReport]
    warnings: list[str]
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


def make_report(fields: dict[str, Any]) -> Report:
    fields["step_seconds"] = StepSeconds(*fields["step_seconds"])
    fields["stage_seconds"] = StageSeconds(*fields["stage_seconds"])
    fields["index"] = fields["index"] and SeekIndexStats(*fields["index"])
    fields["slowest"] = [
        SlowSample(index, name, StageSeconds(*seconds), times)
        for index, name, seconds, times in fields["slowest"]
    ]
    fields["bad_samples"] = [BadSample(*sample) for sample in fields["bad_samples"]]
    fields["workers"] = [WorkerReport(*worker) for worker in fields["workers"]]
    return Report(**fields)
