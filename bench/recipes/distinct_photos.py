"""Makes a folder of JPEGs, no two of them alike, that is too large for any cache of the CPU."""

import hashlib
import io
import itertools
import random
from collections.abc import Iterable, Iterator
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness.paths import BUILD
from harness.photos import fingerprint, jpegs
from harness.scratch import kept
from PIL import Image, JpegImagePlugin

# The side of the largest usual MCU. A picture that moves by whole MCUs keeps its coefficients.
STEP = 16
# How many codes of each length the JPEG standard's table for luminance AC has.
STANDARD_HUFFMAN = bytes([0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125])


class Photos(NamedTuple):
    folder: Path
    files: int
    size: int
    # Those that were made from another photo, and are not links to one.
    made: int


def rolled(path: Path, number: int) -> bytes:
    """The photo, moved round by `number` MCUs, and coded as it was. Empty if it is no JPEG."""
    original = path.read_bytes()
    image = Image.open(io.BytesIO(original))
    if not isinstance(image, JpegImagePlugin.JpegImageFile):
        return b""
    image.draft("YCbCr", image.size)  # with no round trip through RGB
    pixels = np.array(image)
    whole = pixels[: image.height // STEP * STEP, : image.width // STEP * STEP]
    down, across = divmod(number, max(image.width // STEP, 1))
    whole[...] = np.roll(whole, (down * STEP, across * STEP), (0, 1))
    Image.frombytes(image.mode, image.size, pixels.tobytes()).save(
        result := io.BytesIO(),
        "JPEG",
        qtables=image.quantization,
        subsampling=JpegImagePlugin.get_sampling(image),
        progressive="progressive" in image.info,
        optimize=STANDARD_HUFFMAN not in original,
    )
    return result.getvalue()


def digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def candidates(paths: list[Path]) -> Iterator[Iterable[tuple[Path, bytes]]]:
    """The photos themselves, and then one copy of each after another."""
    yield ((path, path.read_bytes()) for path in paths)
    with Pool() as pool:
        for number in itertools.count(1):
            yield zip(paths, pool.imap(partial(rolled, number=number), paths, 8), strict=True)


def fill(photos: Path, size: int, folder: Path) -> None:
    paths = jpegs(photos)
    random.Random(0).shuffle(paths)
    seen, total = {digest(b"")}, 0
    for copy, files in enumerate(candidates(paths)):
        before = total
        for path, content in files:
            if (key := digest(content)) in seen:
                continue
            seen.add(key)
            file = folder / path.parent.name / f"{len(seen)}.jpg"
            file.parent.mkdir(exist_ok=True)
            if copy:
                file.write_bytes(content)
            else:
                file.symlink_to(path)
            if (total := total + len(content)) >= size:
                return
        if total == before:
            raise SystemExit(
                f"the photos in {photos} make only {total / 1e6:,.0f} MB of distinct files, "
                f"not {size / 1e6:,.0f}: give more photos, or larger ones"
            )


def distinct_photos(photos: Path, size: int) -> Photos:
    """At least `size` bytes. Checking that they differ also brings them into the page cache."""
    folder = BUILD / "bench-recipes" / f"{fingerprint(photos)}-{size}"
    files = jpegs(kept(folder, partial(fill, photos, size)))
    sizes = {digest(content := file.read_bytes()): len(content) for file in files}
    if len(sizes) < len(files):
        raise SystemExit(f"some files in {folder} have become alike: delete the folder")
    made = sum(not file.is_symlink() for file in files)
    return Photos(folder, len(files), sum(sizes.values()), made)
