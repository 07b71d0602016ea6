"""Finds the photos that a benchmark runs on."""

import itertools
import os
import subprocess
import sys
import zlib
from pathlib import Path

from .paths import BUILD, ROOT

SYNTHETIC = BUILD / "synthetic-photos"


def jpegs(folder: Path) -> list[Path]:
    files = sorted(path for path in folder.glob("*/*") if path.suffix.lower() in {".jpg", ".jpeg"})
    if not files:
        raise SystemExit(f"{folder} is not a folder of class folders with JPEGs in them")
    return files


def default_photos() -> Path:
    """Those given to a whole `./dev bench`, or the test data's, or a synthetic set."""
    if given := os.environ.get("LANEFEED_BENCH_PHOTOS"):
        return Path(given)
    if data := os.environ.get("LANEFEED_TEST_DATA"):
        return Path(data, "imagenet-250")
    beside = ROOT.parent / "shared" / "data" / "imagenet-250"  # where .ci/run looks
    if beside.is_dir():
        return beside
    print("no PHOTOS and no LANEFEED_TEST_DATA: measuring on a synthetic set", file=sys.stderr)
    if not SYNTHETIC.exists():
        subprocess.run([str(ROOT / "dev"), "python", "-m", "harness.synthetic"], check=True)
    return SYNTHETIC


def describe(folder: Path) -> str:
    sizes = [path.stat().st_size for path in jpegs(folder)]
    name = "**synthetic**, not real photos" if folder == SYNTHETIC.resolve() else f"`{folder.name}`"
    return f"{name} ({len(sizes):,} JPEGs, mean {sum(sizes) / len(sizes) / 1e3:.0f} KB)"


def fingerprint(folder: Path) -> str:
    """Tells apart the kept inputs that were made from different photos."""
    files = [(path.name, path.stat().st_size) for path in jpegs(folder)]
    return f"{zlib.crc32(repr(files).encode()):08x}"


def link_photos(photos: Path, folder: Path, count: int) -> None:
    """Fills `folder` with `count` links, going round the photos as often as that takes."""
    for number, path in zip(range(count), itertools.cycle(jpegs(photos))):
        (folder / path.parent.name).mkdir(exist_ok=True)
        (folder / path.parent.name / f"{number}{path.suffix}").symlink_to(path)


def spread_by_size(folder: Path, count: int) -> list[Path]:
    """Evenly spaced by file size, from small to large. A small folder's photos come repeatedly."""
    files = sorted(jpegs(folder), key=lambda path: path.stat().st_size)
    return [files[len(files) * (2 * i + 1) // (2 * count)] for i in range(count)]
