"""Writes what the real Pillow decodes from each file of a folder, for conformance_test.cpp.

    ./dev python 13 tests/codec/make_digests.py "$LANEFEED_TEST_DATA/formats" [--check]

A line holds a file's path, then either "refused" or its size and the CRC-32 of three decodes: RGB,
grey, and RGB after exif_transpose. --check compares with the committed file instead.
"""

import argparse
import sys
import warnings
import zlib
from pathlib import Path

from PIL import Image, ImageOps

DIGESTS = Path(__file__).with_name("pillow_digests.txt")


def to_rgb(image: Image.Image) -> Image.Image:
    # Pillow clips 16-bit grey to white. We keep its high byte, as Pillow does for 16-bit colour.
    if image.mode == "I;16":
        image = Image.frombytes("L", image.size, image.tobytes("raw", "I;16B")[::2])
    return image.convert("RGB")


def describe(path: Path) -> str:
    try:
        with Image.open(path) as image:
            rgb = to_rgb(image)
            decodes = [rgb, rgb.convert("L"), to_rgb(ImageOps.exif_transpose(image))]
    except OSError:
        return "refused"
    sums = " ".join(f"{zlib.crc32(decode.tobytes()):08x}" for decode in decodes)
    return f"{rgb.width}x{rgb.height} {sums}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()

    warnings.filterwarnings("ignore", "Palette images with Transparency")
    paths = sorted(p for p in arguments.folder.rglob("*") if p.suffix in {".jpg", ".png", ".webp"})
    lines = [f"{path.relative_to(arguments.folder)} {describe(path)}" for path in paths]
    if not arguments.check:
        DIGESTS.write_text("\n".join(lines) + "\n")
    elif differing := sorted(set(lines) ^ set(DIGESTS.read_text().splitlines())):
        sys.exit("\n".join(["Pillow and the committed digests differ:", *differing]))


if __name__ == "__main__":
    main()
