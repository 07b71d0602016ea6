"""Augmented samples have the bytes of the real torchvision and timm, for the same draws.

LANEFEED_RECIPES sets the number of random recipes. With LANEFEED_RECORD set, the digests that the
C++ tests read are rewritten.
"""

import io
import os
import random
import zlib
from pathlib import Path

import numpy as np
import pytest
import timm.data
import torch
from PIL import Image
from replay import pipeline_of, replay
from timm.data import auto_augment
from timm.data.random_erasing import RandomErasing as TimmErasing
from torchvision import transforms as v1
from torchvision.transforms import v2

import lanefeed as lf

MODES = [v1.InterpolationMode(name) for name in ("nearest", "bilinear", "bicubic")]
STATISTICS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def random_transform(rng, tv, depth=0):
    def fill():
        return rng.choice([0, 77, (124, 116, 104)])

    def warp():
        return {"interpolation": rng.choice(MODES), "fill": fill()}

    def center():
        return rng.choice([None, None, (0, 0), (7, 12.5)])

    def within():
        return [random_transform(rng, tv, depth + 1) for _ in range(rng.randint(1, 3))]

    def timms(config):
        make = "rand_augment_transform" if config.startswith("rand") else "auto_augment_transform"
        return getattr(auto_augment, make)(config, {"img_mean": (124, 116, 104)})

    angles = rng.choice([30, 180, (90, 90), (45, 45), (-90, -90), (180, 180), 0])
    makers = [
        lambda: tv.ColorJitter(
            *(rng.choice([0, 0.4, 1.5]) for _ in range(3)), rng.choice([0, 0.5])
        ),
        lambda: tv.Grayscale(3),
        lambda: tv.RandomGrayscale(0.7),
        lambda: tv.RandomInvert(0.7),
        lambda: tv.RandomPosterize(rng.randint(1, 8), 0.7),
        lambda: tv.RandomSolarize(rng.uniform(0, 255), 0.7),
        lambda: tv.RandomAutocontrast(0.7),
        lambda: tv.RandomEqualize(0.7),
        lambda: tv.RandomAdjustSharpness(rng.uniform(0, 3), 0.7),
        lambda: tv.RandomRotation(angles, expand=rng.random() < 0.4, center=center(), **warp()),
        lambda: tv.RandomAffine(
            angles,
            rng.choice([None, (0.2, 0.1)]),
            rng.choice([None, (0.8, 0.8), (0.5, 2)]),
            rng.choice([None, 10, (-20, 5, 0, 30), (45, 45)]),
            center=center(),
            **warp(),
        ),
        # On an image of a few pixels, the rounding errors of torch's solver show in the bytes.
        lambda: tv.Compose([tv.Pad(10), tv.RandomPerspective(rng.uniform(0.1, 1), 0.9, **warp())]),
        lambda: tv.Pad(
            rng.choice([3, (0, 40), (1, 2, 3, 4)]),
            fill(),
            rng.choice(["constant", "edge", "reflect", "symmetric"]),
        ),
        lambda: tv.AutoAugment(rng.choice(list(tv.AutoAugmentPolicy)), **warp()),
        lambda: tv.RandAugment(rng.randint(1, 3), rng.randint(0, 30), **warp()),
        lambda: tv.TrivialAugmentWide(**warp()),
        lambda: timms(rng.choice(["rand-m9-mstd0.5-inc1", "rand-m5-p1", "rand-t3aw", "v0", "3a"])),
        lambda: timms(rng.choice(["original", "originalr", "v0r", "rand-m20-mmax20-mstd101-p1"])),
        lambda: v2.RandomResize(20, 50, rng.choice(MODES)),
        lambda: v2.RandomShortestSize([24, 37], 300),
        lambda: tv.RandomResizedCrop((rng.randint(9, 50), rng.randint(9, 50))),
        lambda: tv.RandomCrop(rng.randint(9, 40), pad_if_needed=True, fill=fill()),
        lambda: tv.CenterCrop(rng.choice([11, 90])),
        lambda: tv.RandomHorizontalFlip(0.7),
        lambda: tv.RandomVerticalFlip(0.7),
    ]
    if depth < 1:
        makers += [
            lambda: tv.RandomApply(within(), 0.8),
            lambda: tv.RandomChoice(within()),
            lambda: tv.RandomOrder(within()),
        ]
    return rng.choice(makers)()


def random_ending(rng, tv):
    erasing = rng.choice(
        [
            tv.RandomErasing(0.9, value=rng.choice([0, "random", (0.5, -1, 2)])),
            TimmErasing(
                0.9, mode=rng.choice(["const", "rand", "pixel"]), max_count=3, device="cpu"
            ),
        ]
    )
    flips = [tv.RandomHorizontalFlip(), tv.RandomVerticalFlip()]
    return rng.choice(
        [
            [],
            [tv.Grayscale()],
            [
                tv.PILToTensor(),
                tv.RandomErasing(0.9, value=(9, 0, 255)),
                flips[0],
                tv.CenterCrop(9),
            ],
            [v1.ToTensor(), tv.Normalize(*STATISTICS), flips[0], erasing, *flips],
        ]
    )


def random_pixels(rng):
    height, width = rng.choice([(1, 1), (2, 7), *[(rng.randint(9, 70), rng.randint(9, 70))] * 12])
    bits = np.random.default_rng(rng.getrandbits(32))
    coarse = rng.choice([1, 1, 4, 9, 100])
    small = bits.integers(0, 256, (height // coarse + 1, width // coarse + 1, 3), dtype=np.uint8)
    image = Image.fromarray(small).resize((width, height), rng.choice([0, 2]))
    return np.asarray(image.convert("L") if rng.random() < 0.15 else image)


def check(pipeline, pixels, seed, version="v1"):
    """Returns our output. A grey image goes in as a PNG, and so stays one channel at first."""
    source = pixels
    if pixels.ndim == 2:
        source = io.BytesIO()
        Image.fromarray(pixels).save(source, "PNG")
        source = source.getvalue()
    got = pipeline.run(source, seed=seed)
    plan = pipeline.plan(pixels.shape[:2], seed=seed)
    expected = replay(pipeline, plan, pixels, version)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    different = int(np.sum((got != expected) & ~np.isnan(expected)))
    assert not different, f"seed {seed}: {[(op.name, op.values) for op in plan.ops]}"
    return got


@pytest.mark.either_pillow
def test_random_recipes_give_the_originals_bytes():
    for seed in range(int(os.environ.get("LANEFEED_RECIPES", "600"))):
        rng = random.Random(seed)
        version, tv = rng.choice([("v1", v1), ("v2", v2)])
        steps = [random_transform(rng, tv) for _ in range(rng.randint(1, 4))]
        pipeline = pipeline_of(tv.Compose(steps + random_ending(rng, tv)))
        check(pipeline, random_pixels(rng), seed, version)


def test_a_perspective_that_has_no_solution_changes_nothing():
    pipeline = lf.Pipeline([lf.RandomPerspective(1, 1)])
    assert np.array_equal(pipeline.run(noise(1, 1) + 9, seed=0, layout="nhwc"), noise(1, 1) + 9)


def test_torchvisions_blur_is_within_one_level():
    pipeline = pipeline_of(v1.Compose([v1.GaussianBlur((23, 5)), v1.RandomCrop(30)]))
    pixels = noise(60, 70)
    differences = [
        pipeline.run(pixels, seed=seed).astype(int)
        - replay(pipeline, pipeline.plan((60, 70), seed=seed), pixels)
        for seed in range(20)
    ]
    assert np.abs(differences).max() <= 1
    assert np.mean(np.not_equal(differences, 0)) < 0.001


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"auto_augment": "rand-m9-mstd0.5-inc1", "re_prob": 0.25, "re_mode": "pixel"},
        {"auto_augment": "3a", "color_jitter": 0.3, "train_crop_mode": "rkrr"},
        {"color_jitter_prob": 0.8, "grayscale_prob": 0.2, "use_prefetcher": True},
    ],
)
def test_timms_recipes_give_its_bytes(options):
    pipeline = pipeline_of(timm.data.create_transform(48, is_training=True, **options))
    for seed in range(30):
        check(pipeline, noise(60, 70), seed)


def test_erasing_before_normalize_is_normalized_too():
    steps = [v1.ToTensor(), v1.RandomErasing(1, value=0.4), v1.Normalize(*STATISTICS)]
    pipeline, pixels = pipeline_of(v1.Compose(steps)), noise(20, 30)
    x, y, width, height = map(int, pipeline.plan((20, 30), seed=1).ops[-1].values[:4])
    erased = v1.functional.erase(steps[0](pixels), y, x, height, width, torch.tensor(0.4))
    assert np.array_equal(pipeline.run(pixels, seed=1), steps[2](erased))


def test_a_label_follows_its_pixels_through_warps():
    pipeline = lf.Pipeline(
        [
            lf.RandomRotation(40, "bilinear", expand=True),
            lf.RandomHorizontalFlip(),
            lf.RandomAffine(20, (0.1, 0.1), (0.9, 1.2), (0, 9, 0, 9), "bilinear"),
            lf.RandomPerspective(0.3, 1),
        ]
    )
    pixels = np.zeros((100, 140), np.uint8)
    pixels[40:46, 55:63] = 255
    for seed in range(20):
        (output,) = pipeline.run(pixels, seed=seed)
        plan = pipeline.plan(pixels.shape, seed=seed)
        rows, columns = np.indices(output.shape) + 0.5
        middle = np.average(columns, weights=output), np.average(rows, weights=output)
        assert plan.map_point(59, 43) == pytest.approx(middle, abs=0.15)
        left, top, right, bottom = plan.map_box((55, 40, 63, 46))
        inside = (left < columns) & (columns < right) & (top < rows) & (rows < bottom)
        assert output[~inside].max() < 140
        assert inside.sum() < 7 * output.sum() / 255


def noise(height, width):
    """As in tests/pipeline/cases.hpp."""
    hashes = np.arange(height * width * 3, dtype=np.uint32) * np.uint32(0x9E3779B1)
    hashes = (hashes ^ hashes >> 15) * np.uint32(0x85EBCA6B)
    return (hashes >> 24).astype(np.uint8).reshape(height, width, 3)


# tests/pipeline/augment_test.cpp has the same, so equal fingerprints show that the defaults agree.
RECORDED = {
    "colours": [
        lf.ColorJitter(0.4, 0.4, 0.4, 0.1),
        lf.RandomGrayscale(),
        lf.RandomInvert(),
        lf.RandomPosterize(5),
        lf.RandomHorizontalFlip(),
        lf.RandomAutocontrast(),
        lf.RandomSolarize(200),
        lf.RandomEqualize(),
        lf.RandomCrop(20),
    ],
    "stencils": [lf.RandomAdjustSharpness(2), lf.PillowGaussianBlur(), lf.RandomCrop(20)],
    "warps": [
        lf.RandomRotation(30),
        lf.RandomAffine(10, (0.1, 0.2), (0.8, 1.2), 5, "bicubic"),
        lf.RandomPerspective(),
        lf.RandomCrop(20),
    ],
    "sizes": [lf.RandomResize(20, 40), lf.Pad(3), lf.RandomShortestSize((30, 33)), lf.Grayscale()],
    "torchvision": [lf.RandomChoice([lf.AutoAugment(), lf.RandAugment(), lf.TrivialAugmentWide()])],
    "timm": [
        lf.TimmAugment("rand-m9-mstd0.5-inc1"),
        lf.TimmRandAugment([lf.TimmAugmentOp("TranslateX", 0.5, 0.2), lf.TimmAugmentOp("Color")]),
        lf.TimmAugment("3a"),
    ],
    "erasing": [
        lf.RandomOrder([lf.RandomErasing(), lf.RandomApply([lf.Compose([lf.RandomInvert()])])]),
        lf.Normalize.imagenet(),
        lf.TimmRandomErasing(),
        lf.TimmRandomErasing(mode="pixel"),
        lf.RandomVerticalFlip(),
    ],
}


def test_the_digests_of_the_cpp_tests_are_those_of_the_originals():
    lines = []
    for name, steps in RECORDED.items():
        pipeline = lf.Pipeline(steps)
        outputs = b"".join(check(pipeline, noise(37, 45), seed).tobytes() for seed in range(40))
        lines.append(f"{name} {pipeline.fingerprint:016x} {zlib.crc32(outputs):08x}\n")
    path = Path(__file__).parents[1] / "pipeline" / "augment_digests.txt"
    if os.environ.get("LANEFEED_RECORD"):
        path.write_text("".join(lines))
    assert path.read_text() == "".join(lines)
