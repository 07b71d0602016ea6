"""Runs contenders as processes that are frozen between their turns, so that none loads ahead."""

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness.machine import CPUS
from harness.rounds import alternate

WORKER = Path(__file__).with_name("worker.py")
POLL_SECONDS = 0.05
PATIENCE_SECONDS = 3600


def now() -> float:
    """The same in every process."""
    return time.clock_gettime(time.CLOCK_MONOTONIC)


class Worker:
    """A process of worker.py, with all that it starts. The end of a `with` block kills them.

    If this process is killed outright, the kernel hangs up on the frozen groups, which are then
    orphans, and the running one ends at its broken pipe.
    """

    def __init__(
        self, name: str, python: str, environment: Mapping[str, str], *arguments: object
    ) -> None:
        self.name = name
        self.messages: list[Any] = []
        # The times at which each turn began and ended.
        self.turns: list[tuple[float, float]] = []
        self._unread = b""
        self._log = tempfile.TemporaryFile()  # noqa: SIM115, as __exit__ closes it
        self._pipe, their_end = os.pipe()
        os.set_blocking(self._pipe, False)
        self._process = subprocess.Popen(
            [python, WORKER, str(their_end), *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            env=environment,
            pass_fds=[their_end],
            process_group=0,
        )
        os.close(their_end)
        self.pid = self._process.pid

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *exception: object) -> None:
        self.send(signal.SIGKILL)
        self._process.wait()
        self._log.close()
        os.close(self._pipe)

    def send(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def read(self) -> None:
        """Takes what has arrived. Raises if nothing has, and nothing more can."""
        has_ended = self._process.poll() is not None
        known = len(self.messages)
        with suppress(BlockingIOError):
            *lines, self._unread = (self._unread + os.read(self._pipe, 1 << 20)).split(b"\n")
            self.messages += map(json.loads, lines)
        if has_ended and len(self.messages) == known:
            self.fail(f"ended with status {self._process.returncode}")

    def fail(self, what: str) -> None:
        self._log.seek(0)
        raise SystemExit(f"{self._log.read()[-4000:].decode(errors='replace')}\n{self.name} {what}")

    def turn(self, is_over: Callable[[float], bool]) -> None:
        """`is_over` gets the seconds so far."""
        start = now()
        self.send(signal.SIGCONT)
        while not is_over(now() - start):
            if now() - start > PATIENCE_SECONDS:
                self.fail("has stalled")
            time.sleep(POLL_SECONDS)
            self.read()
        self.send(signal.SIGSTOP)
        self.turns.append((start, now()))

    def run_for(self, seconds: float) -> None:
        self.turn(lambda so_far: so_far >= seconds)

    def run_for_batches(self, count: int) -> None:
        self.read()
        wanted = len(self.messages) + count
        self.turn(lambda _: len(self.messages) >= wanted)


def first_answers(workers: Iterable[Worker]) -> dict[str, Any]:
    """Lets them all start at once, and freezes each when it has answered."""
    waiting, answers, start = list(workers), {}, now()
    while waiting:
        time.sleep(POLL_SECONDS)
        for worker in waiting:
            worker.read()
            if worker.messages:
                worker.send(signal.SIGSTOP)
                answers[worker.name] = worker.messages.pop(0)
            elif now() - start > PATIENCE_SECONDS:
                worker.fail("has stalled")
        waiting = [worker for worker in waiting if worker.name not in answers]
    return answers


def turn_rates(
    turns: Sequence[tuple[float, float]], batches: Sequence[Sequence[float]], workers: int
) -> list[float]:
    """Images a second in each turn, from each batch's time of arrival and size.

    Time counts only within the turns. Workers that each make a batch deliver in bursts, so a burst
    of `workers` batches is spread evenly over the time since the burst before it.
    """
    lengths = np.diff(turns).ravel()
    running = np.cumsum([[0, length] for length in lengths])  # at each turn's start and end
    arrivals, sizes = np.transpose(batches)
    arrivals = np.interp(arrivals, np.ravel(turns), running)
    done = np.interp(running, arrivals[::workers], np.cumsum(sizes)[::workers])
    return [float(rate) for rate in (done[1::2] - done[::2]) / lengths]


def measure(workers: Sequence[Worker], rounds: int, seconds: float) -> dict[str, list[float]]:
    """Each started worker's rate in each round. An untimed turn at either end brackets those."""
    for worker in workers:
        worker.run_for_batches(2 * CPUS)
    alternate({worker.name: partial(worker.run_for, seconds) for worker in workers}, rounds)
    for worker in workers:
        worker.run_for_batches(CPUS)
    return {
        worker.name: turn_rates(worker.turns, worker.messages, CPUS)[1:-1] for worker in workers
    }
