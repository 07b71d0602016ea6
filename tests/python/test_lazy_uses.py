"""Does the same random things to lazy images and to Pillow's own, and finds no difference."""

import inspect
import os
from collections import Counter
from typing import Any

import numpy as np
import pytest
from PIL import Image
from pillow_support import assert_same_image, exif_with, photo, pillows, saved
from pillow_uses import CHANGES, NOTED, OTHERS, Draws, Use

import lanefeed.pil
from lanefeed.pil._lazy import Tally, lazy_opening
from lanefeed.pil._version import KNOWS_FLOAT_OPS

pytestmark = [pytest.mark.either_pillow, pytest.mark.filterwarnings("ignore")]

SEQUENCES = int(os.environ.get("LANEFEED_TEST_SEQUENCES", 400))
STEPS = 14


@pytest.fixture(scope="module")
def files() -> list[bytes]:
    image = photo(141, 119)
    deep = Image.fromarray(np.asarray(image.convert("L")).astype(np.uint16) * 3)
    lazy = [saved(photo(170 - 9 * i, 100 + 17 * i, i), subsampling=i) for i in range(3)]
    lazy += [saved(image.convert("L")), saved(image, comment="hello", dpi=(96, 96))]
    turned = [saved(image, exif=exif_with(orientation)) for orientation in range(2, 9)]
    return [
        *lazy * 5,
        *turned,
        saved(image, progressive=True),
        saved(image.convert("CMYK")),
        saved(image, "MPO", save_all=True, append_images=[photo(80, 70)]),
        saved(image, "PNG", exif=exif_with(6)),
        saved(image, "PNG", transparency=(1, 2, 3)),
        saved(image, "PNG", save_all=True, append_images=[photo(141, 119, 1)]),
        saved(image.convert("L"), "PNG"),
        saved(image.convert("P"), "PNG", transparency=3),
        saved(image.convert("RGBA").rotate(9), "PNG"),
        saved(deep, "PNG"),
        saved(photo(20, 2100), "PNG"),
        saved(photo(32, 32), "PNG"),
        saved(image, "WEBP"),
        saved(image, "BMP"),
        saved(image, "TIFF", quality=None),
        lazy[0][:-900],
    ]


def outcome(use: Use, image: Image.Image, seed: float, other: Image.Image) -> Any:
    try:
        return use(image, Draws(seed), other)
    except Exception as error:
        # Python names an object's class and address in some messages.
        is_plain = "object" not in str(error)
        return type(error), str(error) if is_plain else ""


def compare(lazy: Any, real: Any, pairs: list[tuple[Image.Image, Image.Image]]) -> None:
    """Images are only added to `pairs`, since a look at their pixels would end their laziness."""
    if isinstance(real, Image.Image):
        assert (lazy.mode, lazy.size, lazy.info) == (real.mode, real.size, real.info)
        pairs.append((lazy, real))
    elif isinstance(real, tuple) and any(isinstance(part, Image.Image) for part in real):
        for parts in zip(lazy, real, strict=True):
            compare(*parts, pairs)
    else:
        assert lazy == real


def run_sequence(draw: Draws, data: bytes, done: list[str]) -> None:
    pairs = [(lanefeed.pil.open(data), pillows(data))]
    for _ in range(STEPS):
        uses = draw.choices([NOTED, CHANGES, OTHERS], [6, 2, 2])[0]
        name = draw.choice(list(uses))
        # Mostly long chains, but also changes to a parent that has children.
        is_newest = draw.random() < (0.75 if uses is NOTED else 0.25)
        place = len(pairs) - 1 if is_newest else draw.randrange(len(pairs))
        seed, others = draw.random(), draw.choice(pairs)
        done.append(f"{name} on {place}")
        results = [outcome(uses[name], pairs[place][i], seed, others[i]) for i in (0, 1)]
        compare(*results, pairs)
    draw.shuffle(pairs)
    for lazy, real in pairs:
        expected = outcome(lambda image, *_: image.tobytes(), real, 0, real)
        assert outcome(lambda image, *_: image.tobytes(), lazy, 0, lazy) == expected
        if isinstance(expected, bytes):
            assert_same_image(lazy, real)


def test_random_uses_give_pillows_results(files: list[bytes]) -> None:
    tally = Tally()
    used: Counter[str] = Counter()
    for seed in range(SEQUENCES):
        done: list[str] = []
        try:
            with lazy_opening(tally=tally):
                run_sequence(Draws(seed), files[seed % len(files)], done)
        except AssertionError as error:
            raise AssertionError(f"sequence {seed}: {', '.join(done)}") from error
        used.update(step.partition(" ")[0] for step in done)

    assert set(used) == {*NOTED, *CHANGES, *OTHERS}
    ops = ["decode", "crop", "resize", "flip", "affine", "table", "grayscale"]
    ops += ["perspective", "blur", "sharpness"] if KNOWS_FLOAT_OPS else []
    assert min(tally.native[op] for op in ops) >= 10, tally.native


def test_every_public_method_is_among_the_uses() -> None:
    methods = {name for name, _ in inspect.getmembers(Image.Image, inspect.isfunction)}
    need_a_screen = {"show", "toqimage", "toqpixmap"}
    left = methods - {*NOTED, *CHANGES, *OTHERS} - need_a_screen - {"get_child_images"}
    assert not [name for name in left if not name.startswith("_")]
