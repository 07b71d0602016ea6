"""What the loader's benchmarks share."""

import argparse
import itertools
import json
import statistics
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def parse_arguments(description: str | None, rounds: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("photos", type=Path, help="a folder of class folders")
    parser.add_argument("--programs", type=Path, required=True, help="the build's bin/")
    parser.add_argument("--page", type=Path, required=True, help="where to save what is printed")
    parser.add_argument("--rounds", type=int, default=rounds)
    return parser.parse_args()


def load_command(programs: Path, data: Path, flags: str) -> list[str]:
    """With no seek index, so that every epoch does the same work."""
    return [str(programs / "lanefeed-load"), str(data), "--json", "--index=off", *flags.split()]


def load(programs: Path, data: Path, flags: str) -> Any:
    return json.loads(subprocess.check_output(load_command(programs, data, flags)))


def link_photos(photos: Path, folder: Path, count: int) -> None:
    """Fills `folder` with `count` links, going round the photos as often as that takes."""
    files = sorted(path for path in photos.resolve().glob("*/*") if path.is_file())
    if not files:
        raise SystemExit(f"{photos} has no class folders with files in them")
    for number, path in zip(range(count), itertools.cycle(files)):
        (folder / path.parent.name).mkdir(exist_ok=True)
        (folder / path.parent.name / f"{number}{path.suffix}").symlink_to(path)


def spread(values: Iterable[float], digits: int) -> str:
    ordered = sorted(values)
    low, middle, high = (
        f"{value:,.{digits}f}" for value in (ordered[0], statistics.median(ordered), ordered[-1])
    )
    return f"{middle} ({low} to {high})"


def met(condition: bool) -> str:
    return "met" if condition else "missed"


def publish(page: Path, lines: list[str]) -> None:
    text = "\n".join(lines) + "\n"
    print(text, end="")
    page.write_text(text)
