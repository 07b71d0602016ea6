"""Seeded JPEG, PNG and WebP files, and what becomes of their ends in the wild."""

import io
import random
import struct
import zlib
from dataclasses import dataclass
from unittest import mock

import numpy as np
from PIL import Image, ImageFile

SIGNATURE = b"\x89PNG\r\n\x1a\n"
CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
# The first column and row of each pass of an interlaced PNG, and its steps.
PASSES = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2)]
PASSES += [(0, 1, 1, 2)]


@dataclass
class File:
    data: bytes
    # The place after its last byte of coded data.
    coded_end: int
    kind: str


def picture(rng: random.Random, channels: int) -> np.ndarray:
    """Noise, a slope or both, and often with a flat part. A few fill more than 64 KiB."""
    most = 300 if rng.random() < 0.03 else 70
    height, width = rng.randint(1, most), rng.randint(1, most)
    y, x, c = np.ogrid[:height, :width, :channels]
    noise = np.random.default_rng(rng.getrandbits(32)).integers(0, 256, (height, width, channels))
    pixels = (x * rng.randint(0, 3) + y * 2 + c * 40 + noise // rng.choice([1, 1, 16, 256])) % 256
    if rng.random() < 0.3:
        pixels[rng.randrange(height) :] = rng.choice([0, 128, 255])
    return pixels.astype(np.uint8)


def saved(image: Image.Image, format: str, **options) -> bytes:
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def pillow_picture(rng: random.Random, mode: str) -> Image.Image:
    pixels = picture(rng, len(mode))
    return Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes())


def jpeg(rng: random.Random) -> File:
    options = {
        "quality": rng.choice([20, 75, 90, 100]),
        "subsampling": rng.randrange(3),
        "optimize": rng.random() < 0.5,
        "progressive": rng.random() < 0.2,
        "restart_marker_blocks": rng.choice([0, 0, 0, 1, 7]),
    }
    image = pillow_picture(rng, rng.choice(["RGB", "RGB", "RGB", "L", "CMYK"]))
    # For a second pass Pillow needs all of the file in its buffer, and noise can overflow that.
    with mock.patch.object(ImageFile, "MAXBLOCK", 1 << 20):
        data = saved(image, "JPEG", **options)
    return File(data, len(data) - 2, f"JPEG {image.mode} {image.size} {options}")


def chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def header(width, height, color=2, bits=8, interlace=0, compression=0) -> bytes:
    return struct.pack(">IIBBBBB", width, height, bits, color, compression, 0, interlace)


def png_rows(pixels: np.ndarray, interlaced=False, filter=0) -> bytes:
    """Any bytes are valid under any filter, so these are not filtered."""
    parts = [pixels[y::dy, x::dx] for x, y, dx, dy in (PASSES if interlaced else [(0, 0, 1, 1)])]
    return b"".join(bytes([filter]) + row.tobytes() for part in parts if part.size for row in part)


def png(rng: random.Random) -> File:
    color, interlaced = rng.choice(list(CHANNELS)), rng.random() < 0.3
    depth = rng.choice([1, 1, 2]) if color in (2, 4, 6) else 1
    pixels = picture(rng, CHANNELS[color] * depth)
    level, length = rng.choice([0, 1, 6, 9]), rng.choice([1 << 20, 8192, 100, 7])
    coded = zlib.compress(png_rows(pixels, interlaced, rng.randrange(5)), level)
    data = SIGNATURE + chunk(b"IHDR", header(*pixels.shape[1::-1], color, 8 * depth, interlaced))
    if color == 3:
        data += chunk(b"PLTE", rng.randbytes(3 * rng.choice([256, 100])))
    starts = range(0, len(coded), length)
    # zlib's own checksum follows the coded data.
    last = len(coded) - 5
    coded_end = len(data) + 12 * (last // length) + 8 + last + 1
    data += b"".join(chunk(b"IDAT", coded[start : start + length]) for start in starts)
    data += chunk(b"tEXt", b"Comment\0made for a test") * rng.randrange(2) + chunk(b"IEND", b"")
    kind = f"PNG {color=} {pixels.shape} {interlaced=} {level=} {length=}"
    return File(data, coded_end, kind)


def webp(rng: random.Random) -> File:
    image = pillow_picture(rng, rng.choice(["RGB", "RGBA"]))
    options = {"lossless": rng.random() < 0.5, "method": 0, "save_all": rng.random() < 0.2}
    exif = b"Exif\0\0II*\0\x08\0\0\0\0\0\0\0\0" * rng.randrange(2)
    data = saved(image, "WEBP", append_images=[image.rotate(180)], exif=exif, **options)
    return File(data, len(data), f"WebP {image.mode} {image.size} {options}")


def changed_end(rng: random.Random, file: File) -> tuple[int, bytes]:
    """How many of its bytes are kept, and what follows them."""
    size = len(file.data)
    after = size - file.coded_end
    lost = rng.choice([0, after, *[rng.randint(0, after + 8)] * 3, rng.randrange(size // 2)])
    length = rng.choice([0, 1, 2, lost, lost, rng.randrange(40), rng.randrange(5000), 70_000])
    tail = rng.choice(
        [
            bytes(length),
            bytes(length),
            bytes([rng.choice(b" \xff\xaa\n")]) * length,
            (b"<html><body>Hosted for free</body></html>\r\n" * (length // 40 + 1))[:length],
            rng.randbytes(length),
            file.data[:length],
        ]
    )
    return size - lost, tail
