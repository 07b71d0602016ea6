"""The ops of lazy images against Pillow and torchvision, and that they do run natively."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
import torch
import torchvision.transforms.functional as F
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from pillow_support import assert_same_image, photo, pillows, saved
from support import MEAN, STD

import lanefeed as lf
import lanefeed.pil
from lanefeed.pil._lazy import Tally, as_lazy, decode_once, lazy_opening, to_array, with_op
from lanefeed.pil._version import KNOWS_FLOAT_OPS

pytestmark = pytest.mark.either_pillow
needs_float_ops = pytest.mark.skipif(not KNOWS_FLOAT_OPS, reason="they stay with Pillow here")

FILES = {"RGB": saved(photo(160, 120)), "L": saved(photo(160, 120).convert("L"))}


def both(mode: str = "RGB") -> tuple[Image.Image, Image.Image]:
    return lanefeed.pil.open(FILES[mode]), pillows(FILES[mode])


def view(image: Image.Image) -> Image.Image:
    return image.crop((9, 5, 130, 100)).resize((80, 72)).transpose(0)


def pad(image: Image.Image, left: int, top: int, right: int, bottom: int, *more: Any) -> Any:
    how, fill = more
    fill = fill[0] if image.mode == "L" and isinstance(fill, tuple) else fill
    return F.pad(image, [left, top, right, bottom], fill, how)


def random_op(rng: random.Random) -> tuple[Callable[..., Image.Image], str, tuple[Any, ...]]:
    factor = (rng.choice([0, 1, rng.uniform(0, 2), rng.uniform(0, 2)]),)
    how = rng.choice(["constant", "constant", "edge", "reflect", "symmetric"])
    padding = (*(rng.randrange(9) for _ in range(4)), how, rng.choice([7, (200, 100, 0)]))
    return rng.choice(
        [
            (F.adjust_brightness, "brightness", factor),
            (F.adjust_contrast, "contrast", factor),
            (F.adjust_saturation, "saturation", factor),
            (F.adjust_sharpness, "sharpness", factor),
            (F.adjust_hue, "hue", (rng.uniform(-0.5, 0.5),)),
            (F.invert, "invert", ()),
            (F.posterize, "posterize", (rng.randint(1, 8),)),
            (F.solarize, "solarize", (rng.choice([0, 256, rng.uniform(0, 255)]),)),
            (F.autocontrast, "autocontrast", ()),
            (F.equalize, "equalize", ()),
            (F.rgb_to_grayscale, "grayscale", (rng.choice([1, 3]),)),
            (pad, "pad", padding),
        ]
    )


@pytest.mark.parametrize("on_x86", [True, False] if KNOWS_FLOAT_OPS else [False])
def test_chains_of_ops_give_torchvisions_bytes(
    on_x86: bool, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("lanefeed.pil._lazy.KNOWS_FLOAT_OPS", on_x86)
    rng = random.Random(0)
    for _ in range(300 if on_x86 else 100):
        lazy, real = both(rng.choice(["RGB", "RGB", "L"]))
        if rng.random() < 0.5:
            lazy, real = view(lazy.convert("RGB")), view(real.convert("RGB"))
        done = []
        for _ in range(rng.randint(1, 4)):
            function, name, values = random_op(rng)
            lazy, real = with_op(lazy, name, *values), function(real, *values)
            done.append((name, values))
        box = rng.choice([None, (3, 20, 50, 41), (-5, -5, 30, 200)])
        lazy, real = lazy.crop(box), real.crop(box)
        assert (lazy.mode, lazy.size, lazy.tobytes()) == (real.mode, real.size, real.tobytes()), (
            done
        )


def test_torchvisions_blur_is_within_a_level() -> None:
    lazy, real = map(view, both())
    blurred = np.asarray(with_op(lazy, "gaussian_blur", 9, 5, 1.7, 0.8), int)
    assert np.abs(blurred - np.asarray(F.gaussian_blur(real, [9, 5], [1.7, 0.8]))).max() <= 1


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_to_array_gives_torchvisions_tensors(mode: str) -> None:
    lazy, real = map(view, both(mode))
    mean, std = MEAN[: len(mode)], STD[: len(mode)]
    expected = F.normalize(F.to_tensor(real), mean, std)
    for image in (lazy, lazy, real):
        array = to_array(image, dtype="float32", layout="nchw", normalize=lf.Normalize(mean, std))
        assert np.array_equal(array, expected)
        assert np.array_equal(to_array(image, dtype="float32", layout="nchw"), F.to_tensor(real))
        out = torch.empty(72, 80, len(mode), dtype=torch.uint8)
        assert to_array(image, layout="nhwc", out=out) is out
        assert torch.equal(out.permute(2, 0, 1), F.pil_to_tensor(real))
        to_array(image, layout="nhwc")[...] = 0
    assert_same_image(lazy, real)
    with pytest.raises(lf.ArgumentError, match="slot"):
        to_array(lazy, layout="nchw", out=np.empty((3, 9, 9), np.uint8))
    with pytest.raises(lf.ArgumentError, match="mode RGBA"):
        to_array(real.convert("RGBA"), layout="nchw")


WHOLLY_NATIVE: dict[str, Callable[[Image.Image], Image.Image]] = {
    "blur": lambda image: image.filter(ImageFilter.GaussianBlur(radius=1.3)),
    "solarize": ImageOps.solarize,
    "invert": ImageOps.invert,
    "posterize": lambda image: ImageOps.posterize(image, 3),
    "autocontrast": ImageOps.autocontrast,
    "equalize": ImageOps.equalize,
    "fit": lambda image: ImageOps.fit(image, (50, 30)),
    "grayscale": ImageOps.grayscale,
    "rotate": lambda image: image.rotate(12, Image.BICUBIC, fillcolor=(124, 116, 104)),
    "shear": lambda image: image.transform(image.size, Image.AFFINE, (1, 0.2, 0, 0, 1, 0), 2),
}


@needs_float_ops
@pytest.mark.parametrize("name", WHOLLY_NATIVE)
def test_users_own_pillow_code_runs_natively(name: str) -> None:
    tally = Tally()
    with lazy_opening(tally=tally):
        lazy, real = (np.array(WHOLLY_NATIVE[name](view(image))) for image in both())
    assert np.array_equal(lazy, real)
    assert not tally.pillow and tally.native.total() == 5


@needs_float_ops
@pytest.mark.parametrize("name", ["Brightness", "Color", "Contrast", "Sharpness"])
def test_the_work_before_an_enhancement_is_done_once(name: str) -> None:
    tally = Tally()
    with lazy_opening(tally=tally):
        lazy, real = (getattr(ImageEnhance, name)(view(image)).enhance(1.4) for image in both())
        assert_same_image(lazy, real)
    assert tally.native["resize"] == 1
    assert list(tally.pillow) == ["ImageEnhance.enhance, which has no native form for this image"]


@pytest.mark.parametrize(("announced", "resizes"), [(False, 2), (True, 1)])
def test_many_views_share_their_parents_work(announced: bool, resizes: int) -> None:
    tally = Tally()
    with lazy_opening(tally=tally):
        lazy, real = (image.resize((200, 150)) for image in both())
        if announced:
            decode_once(lazy)
        for x in range(10):
            box = (9 * x, x, 9 * x + 40, 70)
            assert lazy.crop(box).tobytes() == real.crop(box).tobytes()
    assert tally.native == {"decode": 1, "resize": resizes, "crop": 10}


def test_a_chain_may_be_of_any_length() -> None:
    lazy, real = both()
    for step in range(300):
        lazy, real = (image.transpose(step % 7) for image in (lazy, real))
    assert_same_image(lazy, real)


@pytest.mark.parametrize("size", [(12, 1300), (1300, 12), (8, 40_000)])
def test_a_very_long_image_has_pillows_bytes(size: tuple[int, int]) -> None:
    real = photo(*size)
    for target in ((9, 200), (200, 9), (30, 2000)):
        for box in (None, (1, 0.5, size[0] - 2, size[1] - 1.25)):
            for resample in (Image.NEAREST, Image.BICUBIC):
                lazy = as_lazy(real).resize(target, resample, box)
                assert_same_image(lazy, real.resize(target, resample, box))
