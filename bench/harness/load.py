"""Runs lanefeed-load."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .paths import PROGRAMS


def command(data: Path, flags: str, *more: str) -> list[str]:
    """`flags` is split at spaces. Give paths in `more`."""
    return [str(PROGRAMS / "lanefeed-load"), str(data), "--json", *flags.split(), *more]


def load(data: Path, flags: str, *more: str) -> Any:
    return json.loads(subprocess.check_output(command(data, flags, *more)))


def image_seconds(epochs: Sequence[Any]) -> float:
    return float(sum(e["seconds"] for e in epochs) / sum(e["images"] for e in epochs))


def peak_mb(data: Path, flags: str) -> float:
    """Through GNU time, since a child of this process would inherit its peak."""
    timed = ["time", "-f", "%M", *command(data, flags)]
    done = subprocess.run(timed, check=True, capture_output=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def active_isa() -> str:
    doctor = subprocess.check_output([str(PROGRAMS / "lanefeed-load"), "--doctor", "--json"])
    return str(json.loads(doctor)["isa"])
