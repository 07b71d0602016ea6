"""Compares the decoders that a wheel carries with Pillow's, with no fallback to it."""

import io
import itertools
import struct

import numpy as np
from PIL import Image

import lanefeed as lf

OPTIONS = lf.DecodeOptions(pillow_fallback=False)


def saved(pixels, format, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()


def segment(marker, *values):
    return struct.pack(">BBH", 0xFF, marker, len(values) + 2) + bytes(values)


def lossless_jpeg(grey):
    """Pillow cannot write one. Each level is predicted by its left neighbour, or the one above."""
    levels = grey.astype(int)
    differences = np.diff(levels, axis=1, prepend=np.append(128, levels[:-1, 0])[:, None])
    bits = ""
    for difference in differences.ravel().tolist():
        size = abs(difference).bit_length()
        bits += f"{size:04b}" + (f"{difference - (difference < 0) & 2**size - 1:0{size}b}")[:size]
    bits += "1" * (-len(bits) % 8)
    coded = int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0")
    frame = segment(0xC3, 8, *struct.pack(">HH", *grey.shape), 1, 1, 0x11, 0)
    table = segment(0xC4, 0, 0, 0, 0, 9, *[0] * 12, *range(9))
    return b"\xff\xd8" + frame + table + segment(0xDA, 1, 1, 0, 1, 0, 0) + coded + b"\xff\xd9"


def incomplete_jpegs(pixels, subsampling):
    """A progressive JPEG that ends properly after each of its scans."""
    scans = saved(pixels, "jpeg", progressive=True, subsampling=subsampling).split(b"\xff\xda")
    return [b"\xff\xda".join(scans[:count]) + b"\xff\xd9" for count in range(2, len(scans) + 1)]


def check(name, data):
    expected = np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))
    assert np.array_equal(lf.decode(data, OPTIONS), expected), name
    window = lf.decode(data, OPTIONS, window=(19, 21, 30, 17))
    assert np.array_equal(window, expected[19:49, 21:38]), f"a window of {name}"
    return expected


noise = np.random.default_rng(0).integers(0, 256, (12, 9, 3), np.uint8)
photo = np.asarray(Image.fromarray(noise).resize((70, 90), Image.Resampling.BICUBIC))

for format in ("jpeg", "png", "webp"):
    check(format, saved(photo, format))
check("PNG with alpha", saved(np.dstack([photo, photo[::-1, :, 0]]), "png"))
assert np.array_equal(check("lossless", lossless_jpeg(photo[..., 0]))[..., 0], photo[..., 0])
cut = list(itertools.chain.from_iterable(incomplete_jpegs(photo, way) for way in range(3)))
assert len(cut) == 30
for number, data in enumerate(cut):
    check(f"incomplete progressive JPEG {number}", data)
print("formats: JPEG, PNG, WebP, a lossless JPEG and 30 progressive ones equal Pillow's")
