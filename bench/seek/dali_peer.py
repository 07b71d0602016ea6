"""DALI as a contender, by way of dali_worker.py in DALI's own Python."""

import os
import subprocess
from pathlib import Path

from harness.paths import ROOT


class Dali:
    def __init__(self, python: Path, photos: Path) -> None:
        command = [python, Path(__file__).with_name("dali_worker.py"), photos]
        environment = os.environ | {"PYTHONPATH": str(ROOT / "bench" / "recipes")}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )
        self.version = self.answer()

    def answer(self) -> str:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return str(line).strip()
        raise SystemExit("DALI stopped: `./dev bench seek speed --no-dali` runs without it")

    def seconds(self) -> float:
        """For an image, over one epoch."""
        print(file=self.process.stdin, flush=True)
        return float(self.answer())

    def close(self) -> None:
        self.process.communicate()
