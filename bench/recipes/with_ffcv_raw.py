"""FFCV, on a converted copy of the photos that holds their decoded pixels."""

from pathlib import Path

import with_ffcv

RECIPES = with_ffcv.RECIPES
NOTES = """This is FFCV again, on a file that holds every photo already decoded, at its own
    resolution, which is what FFCV writes by default. It then decodes nothing while it loads, but
    the file is several times as large as the photos, and here it is wholly in memory."""

make_loader = with_ffcv.make_loader
versions = with_ffcv.versions


def prepare(photos: Path, folder: Path, workers: int) -> None:
    with_ffcv.convert(photos, folder, workers, "raw")
