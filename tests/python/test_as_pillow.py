"""What Pillow loads whole, Lanefeed loads. In lanefeed.torch, Pillow decides on all other files.

LANEFEED_ODD_FILES sets the number of files of each format, for a longer run.
"""

import io
import os
import random
import zlib
from collections import Counter

import numpy as np
import odd_files
import PIL
import pytest
import torch
from odd_files import SIGNATURE, chunk, header, png_rows
from PIL import Image, ImageFile
from support import encode, noise, pillow_decode
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder

import lanefeed as lf
import lanefeed.torch

pytestmark = [pytest.mark.either_pillow, pytest.mark.filterwarnings("ignore:::PIL")]

FILES = int(os.environ.get("LANEFEED_ODD_FILES", "30"))
NATIVE = lf.DecodeOptions(pillow_fallback=False)
ACCEPTING = lf.DecodeOptions(pillow_fallback=False, accept_truncated=True)


def or_none(function, *arguments, errors=(OSError, SyntaxError, ValueError)):
    try:
        return function(*arguments)
    except errors:
        return None


def ours(data):
    return or_none(lf.decode, data, NATIVE, errors=lf.DataError)


@pytest.mark.parametrize("make", [odd_files.jpeg, odd_files.png, odd_files.webp])
def test_files_whose_ends_are_cut_padded_or_followed_by_trailers(make):
    seen = Counter()
    for seed in range(FILES):
        rng = random.Random(seed)
        file = make(rng)
        original = pillow_decode(file.data)
        for _ in range(10):
            kept, tail = odd_files.changed_end(rng, file)
            data = file.data[:kept] + tail
            about = f"{file.kind}, {seed=}: {kept} bytes of {len(file.data)}, then {tail[:8]!r}"
            expected, got = or_none(pillow_decode, data), ours(data)
            is_whole = data[: file.coded_end] == file.data[: file.coded_end]
            seen["whole" if is_whole else "cut", expected is not None, got is not None] += 1
            if expected is not None and (is_whole or got is not None):
                assert np.array_equal(got, expected), about
            if is_whole and got is not None:
                assert np.array_equal(got, original), about
            # Nothing can tell other bytes from the last few, or from any of a WebP's.
            is_padded = len(set(tail)) < 30 and b"\xff\xd9" not in tail
            if is_padded and kept < file.coded_end - 16 and make is not odd_files.webp:
                seen["padded", expected is not None, got is not None] += 1
    print(dict(seen))
    assert seen["whole", True, True] >= FILES and seen["cut", False, False] >= FILES
    # Of padding that decodes as a flat area, a little may end just as real data does.
    assert seen["padded", True, True] + seen["padded", False, True] <= FILES // 200


PIXELS = noise(9, 12)
ROWS = png_rows(PIXELS)
HEADER, DATA = chunk(b"IHDR", header(12, 9)), chunk(b"IDAT", zlib.compress(ROWS))
END = chunk(b"IEND", b"")
INDEXED = chunk(b"IHDR", header(12, 9, color=3))
INDICES = chunk(b"IDAT", zlib.compress(png_rows(PIXELS[:, :, :1])))
COLORS = noise(1, 256, seed=1).tobytes()
# Its rows repeat from 301 bytes back, which is beyond a window of 256.
REPEATS = zlib.compress(png_rows(noise(1, 100).repeat(9, 0)))
ODD_PNGS = {
    "small window": chunk(b"IHDR", header(100, 9))
    + chunk(b"IDAT", b"\x08\x1d" + REPEATS[2:])
    + END,
    "no end chunk": HEADER + DATA,
    "no checksums": HEADER + DATA[:-7],
    "zeros for an end chunk": HEADER + DATA + bytes(100),
    "surplus": HEADER + chunk(b"IDAT", zlib.compress(ROWS + noise(300, 300).tobytes())) + END,
    "data after the stream": HEADER + chunk(b"IDAT", zlib.compress(ROWS) + b"more") + END,
    "unfinished stream": HEADER + chunk(b"IDAT", zlib.compress(ROWS)[:-4]) + END,
    "empty chunks": HEADER + chunk(b"IDAT", b"") + DATA + chunk(b"IDAT", b"") + END,
    "text first": chunk(b"tEXt", b"a\0b") + HEADER + DATA + END,
    "two headers": chunk(b"IHDR", header(1, 1, color=0)) + HEADER + DATA + END,
    "long header": chunk(b"IHDR", header(12, 9) + b"\0") + DATA + END,
    "compression 1": chunk(b"IHDR", header(12, 9, compression=1)) + DATA + END,
    "interlace 2": chunk(b"IHDR", header(12, 9, interlace=2))
    + chunk(b"IDAT", zlib.compress(png_rows(PIXELS, interlaced=True)))
    + END,
    "unknown critical chunk": HEADER + chunk(b"ABCD", b"?") + DATA + END,
    "digits in a type": HEADER + chunk(b"a1_b", b"?") + DATA + END,
    "no palette": INDEXED + INDICES + END,
    "short palette": INDEXED + chunk(b"PLTE", COLORS[:301]) + INDICES + END,
    "two palettes": INDEXED + chunk(b"PLTE", bytes(9)) + chunk(b"PLTE", COLORS) + INDICES + END,
    "empty palette in RGB": HEADER + chunk(b"PLTE", b"") + DATA + END,
}


@pytest.mark.parametrize("name", ODD_PNGS)
def test_pngs_that_break_the_standard(name):
    data = SIGNATURE + ODD_PNGS[name]
    assert np.array_equal(lf.decode(data, NATIVE), pillow_decode(data))


PHOTO = noise(120, 160)
JPEG, PROGRESSIVE, PNG = encode(PHOTO), encode(PHOTO, progressive=True), encode(PHOTO, "PNG")
TRAILER = b"\0\0SEFH\x01\xff\x3f\x02" * 9


def test_a_panorama_loads_whole_with_accept_truncated():
    for whole in (JPEG, PROGRESSIVE):
        panorama = whole[:-2] + TRAILER
        assert or_none(pillow_decode, panorama) is None and ours(panorama) is None
        assert np.array_equal(lf.decode(panorama, ACCEPTING), pillow_decode(whole))


def damaged(data, place, replacement):
    return data[:place] + replacement + data[place + len(replacement) :]


SCANS = [i for i in range(len(PROGRESSIVE)) if PROGRESSIVE[i : i + 2] == b"\xff\xda"]
BAD_FILES = {
    "cut.jpg": JPEG[:9000],
    "cut and padded.jpg": JPEG[:9000] + bytes(20_000),
    "cut progressive.jpg": PROGRESSIVE[: SCANS[2] + 50],
    "first scans.jpg": PROGRESSIVE[: SCANS[1]] + b"\xff\xd9",
    "many scans.jpg": PROGRESSIVE[:-2] + PROGRESSIVE[SCANS[-1] : -2] * 100 + b"\xff\xd9",
    "panorama.jpg": JPEG[:-2] + TRAILER,
    "progressive panorama.jpg": PROGRESSIVE[:-2] + TRAILER,
    "bad marker.jpg": damaged(JPEG, 5000, b"\xff\x23"),
    "bad table.jpg": damaged(JPEG, JPEG.index(b"\xff\xc4") + 5, b"\xff"),
    "header.jpg": JPEG[:100],
    "cut.png": PNG[:30_000],
    "bad checksum.png": damaged(PNG, len(PNG) - 20, b"four"),
    "bad row.png": SIGNATURE
    + chunk(b"IHDR", header(160, 120))
    + chunk(b"IDAT", zlib.compress(damaged(png_rows(PHOTO), 481 * 70, b"\x09")))
    + END,
    "few rows.png": SIGNATURE
    + chunk(b"IHDR", header(160, 120))
    + chunk(b"IDAT", zlib.compress(png_rows(PHOTO[:50])))
    + END,
    "cut.webp": encode(PHOTO, "WEBP")[:-100],
}
BOTTOM = v1.Compose([v1.CenterCrop((120, 100)), v1.Resize((60, 50)), v1.PILToTensor()])


def folder_of(root, name, data, transform):
    (root / "a").mkdir()
    (root / "a" / name).write_bytes(data)
    return ImageFolder(root, transform)


def first_of_loader(dataset):
    with lanefeed.torch.DataLoader(dataset, num_workers=1) as loader:
        return next(iter(loader))[0][0]


def first_by_each_way(dataset):
    compiled = lanefeed.torch.compile(dataset.transform)
    return {
        "DataLoader": lambda: first_of_loader(dataset),
        "own draws": lambda: lanefeed.torch.accelerate(dataset)[0][0],
        "original draws": lambda: lanefeed.torch.accelerate(dataset, draws="original")[0][0],
        "compile": lambda: compiled(dataset.loader(dataset.samples[0][0])),
    }


@pytest.mark.parametrize("load_truncated", [False, True])
@pytest.mark.parametrize("name", BAD_FILES)
def test_in_torch_a_bad_file_gets_pillows_verdict(name, load_truncated, tmp_path, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", load_truncated)
    dataset = folder_of(tmp_path, name, BAD_FILES[name], BOTTOM)
    expected = or_none(lambda: dataset[0][0])
    for way, first in first_by_each_way(dataset).items():
        got = or_none(first, errors=OSError)
        assert got is None if expected is None else torch.equal(got, expected), way


def test_in_torch_an_error_has_the_words_of_both(tmp_path):
    dataset = folder_of(tmp_path, "a.jpg", JPEG[:9000], BOTTOM)
    for way in ("DataLoader", "own draws"):
        with pytest.raises(lf.DataError, match=r"a\.jpg.*cut short.*is truncated") as caught:
            first_by_each_way(dataset)[way]()
        assert str(caught.value).count("is truncated") == 1


def test_in_torch_a_cut_png_of_16_bits_keeps_its_high_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    levels = noise(40, 40, 2).view(np.uint16)[:, :, 0]
    dataset = folder_of(tmp_path, "a.png", encode(levels, "PNG")[:2000], v1.PILToTensor())
    assert np.array_equal(first_of_loader(dataset)[0, :20], levels[:20] >> 8)


def test_in_torch_a_tall_image_follows_a_pillow_before_12_2(tmp_path, monkeypatch):
    tall = Image.fromarray(noise(1300, 12))
    file = io.BytesIO()
    tall.save(file, "PNG")
    transform = v1.Compose([v1.Resize((30, 7)), v1.PILToTensor()])
    dataset = folder_of(tmp_path, "a.png", file.getvalue(), transform)
    # Those releases always filter horizontally first.
    bilinear = Image.Resampling.BILINEAR
    expected = v1.PILToTensor()(tall.resize((7, 1300), bilinear).resize((7, 30), bilinear))
    states = []
    for version in ("12.2.0", "12.1.1"):
        monkeypatch.setattr(PIL, "__version__", version)
        for way in ("DataLoader", "own draws"):
            assert torch.equal(first_by_each_way(dataset)[way](), expected) == (version < "12.2")
        pipeline = lf.Pipeline(pillow=lanefeed.torch._recipe.installed_pillow())
        states.append(pipeline.fingerprint)
    assert states[0] == states[1]


def test_in_torch_pillow_simd_gets_one_warning(tmp_path, monkeypatch):
    dataset = folder_of(tmp_path, "a.jpg", JPEG, BOTTOM)
    for number, way in enumerate(("DataLoader", "own draws")):
        monkeypatch.setattr(PIL, "__version__", f"12.1.1.post{number}")
        with pytest.warns(lf.LoaderWarning, match="Pillow-SIMD .* may differ") as caught:
            for _ in range(2):
                first_by_each_way(dataset)[way]()
        assert sum("may differ" in str(warning.message) for warning in caught) == 1
