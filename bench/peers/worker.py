"""Runs one contender in a process of its own, since Pillow and Pillow-SIMD share their names."""

import os
import pickle
import subprocess
import sys
import time
from typing import Any

from contenders import CONTENDERS, Job
from shapes import Shape, pixels


class Server:
    def __init__(self, name: str) -> None:
        self.contender = CONTENDERS[name]
        self.jobs: list[Job] = []

    def version(self) -> str:
        return self.contender.version()

    def prepare(self, shape: Shape, kind: str) -> bytes | None:
        """Returns the resized images, or None if the contender lacks the filter."""
        jobs = [self.contender.prepare(pixels(s), s, shape.output, kind) for s in shape.sources]
        self.jobs = [job for job in jobs if job]
        return b"".join(job.to_bytes(job.run()) for job in self.jobs) or None

    def measure(self, seconds: float) -> float:
        """Seconds an image. The first call is not timed: the caches hold a rival's data."""
        self.jobs[-1].run()
        start, count = time.perf_counter(), 0
        while time.perf_counter() - start < seconds:
            for job in self.jobs:
                job.run()
            count += len(self.jobs)
        return (time.perf_counter() - start) / count


class Worker:
    def __init__(self, name: str, first_path: str) -> None:
        path = os.pathsep.join([first_path, os.environ.get("PYTHONPATH", "")])
        self.process = subprocess.Popen(
            [sys.executable, __file__, name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": path, "OMP_NUM_THREADS": "1"},
        )

    def call(self, method: str, *arguments: object) -> Any:
        assert self.process.stdin and self.process.stdout
        pickle.dump((method, arguments), self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)


def serve(name: str) -> None:
    server = Server(name)
    while True:
        try:
            method, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        pickle.dump(getattr(server, method)(*arguments), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve(sys.argv[1])
