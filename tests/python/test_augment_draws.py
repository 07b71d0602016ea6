"""The augmentations draw what torchvision's and timm's own draw, as often."""

import copy
import random
from collections import Counter, defaultdict

import numpy as np
import pytest
import torch
from PIL import Image
from replay import drawn_by_us, noting, pipeline_of
from timm.data import auto_augment
from timm.data.random_erasing import RandomErasing as TimmErasing
from torchvision import transforms as v1
from torchvision.transforms import v2

import lanefeed as lf

SIZE = 60, 91
COUNT = 3000
IMAGENET = {"translate_const": 100, "img_mean": (124, 116, 104)}


def theirs(transform, count=COUNT):
    for seed in (random.seed, np.random.seed, torch.manual_seed):
        seed(0)
    with noting(SIZE) as sample:
        return [sample(transform) for _ in range(count)]


def ours(pipeline, count=2 * COUNT):
    return [drawn_by_us(pipeline, SIZE, seed) for seed in range(count)]


def differences(expected, got):
    """Where two lists of samples differ by more than chance gives once in a million tests."""
    found = []

    def compare_shares(what, keys_of):
        a, b = (
            Counter(key for sample in side for key in keys_of(sample)) for side in (expected, got)
        )
        for key in a | b:
            share = (a[key] + b[key]) / (len(expected) + len(got))
            deviation = np.sqrt(share * (1 - share) * (1 / len(expected) + 1 / len(got)))
            if abs(a[key] / len(expected) - b[key] / len(got)) > 5 * deviation + 4 / len(expected):
                found.append(f"{what} {key}")

    compare_shares("the order", lambda sample: [tuple(name for name, _ in sample)])
    compare_shares("the count", lambda sample: [len(sample)])
    compare_shares("the use of", lambda sample: {name for name, _ in sample})

    columns = defaultdict(lambda: ([], []))
    for side, samples in enumerate((expected, got)):
        for name, numbers in (op for sample in samples for op in sample):
            for place, number in enumerate(numbers):
                columns[name, place][side].append(number)
    for key, (a, b) in columns.items():
        if min(len(a), len(b)) == 0:
            continue  # The shares have judged that.
        # Kolmogorov and Smirnov's test. It takes equal numbers for equal only if every bit is.
        places = np.union1d(a, b)
        below_a, below_b = (np.searchsorted(np.sort(x), places, "right") / len(x) for x in (a, b))
        if np.abs(below_a - below_b).max() > 2.7 * np.sqrt(1 / len(a) + 1 / len(b)):
            found.append(f"the numbers of {key}")
        # Numbers that recur are bins. We may miss a rare one by chance, but not by its last bits.
        our_counts = Counter(b)
        our_bins = [number for number, times in our_counts.items() if times > 1]
        for number, times in Counter(a).items():
            if times > 1 and number not in our_counts:
                is_near = np.isclose(our_bins, number, rtol=1e-6, atol=0).any()
                if is_near or times >= 16:
                    found.append(f"the bin {number} of {key}")
    return found


def torchvisions(tv):
    bilinear = tv.InterpolationMode.BILINEAR
    simple = [tv.RandomInvert(0.2), tv.RandomEqualize(0.7), tv.RandomAutocontrast()]
    return {
        "ColorJitter": tv.ColorJitter(1.2, (0.7, 1.1), 0.2, 0.1),
        "fixed ColorJitter": tv.ColorJitter((0.8, 0.8), hue=(-0.1, -0.1)),
        "chances": tv.Compose(
            [
                tv.RandomGrayscale(),
                tv.RandomPosterize(3, 0.3),
                tv.RandomSolarize(99, 0.8),
                tv.RandomAdjustSharpness(1.7, 0.4),
            ]
        ),
        "GaussianBlur": tv.GaussianBlur((3, 9), (0.3, 1.7)),
        "RandomRotation": tv.RandomRotation((-10, 50), bilinear),
        "RandomAffine": tv.RandomAffine(20, (0.1, 0.3), (0.8, 1.3), (-3, 9, 1, 5)),
        "fixed RandomAffine": tv.RandomAffine(0, scale=(0.8, 0.8), shear=7),
        "RandomPerspective": tv.RandomPerspective(0.3, 0.7),
        "RandomErasing": tv.RandomErasing(0.7, (0.1, 0.9), (0.2, 2)),
        "RandomApply": tv.RandomApply(simple, 0.8),
        "RandomChoice": tv.RandomChoice([tv.Compose(simple[:2]), *simple], [4, 0, 1, 2]),
        "RandomOrder": tv.RandomOrder(simple),
        "RandAugment": tv.RandAugment(2, 15, 21, bilinear),
        "TrivialAugmentWide": tv.TrivialAugmentWide(),
        **{policy.value: tv.AutoAugment(policy) for policy in tv.AutoAugmentPolicy},
    }


TRANSFORMS = {
    **{f"v1 {name}": step for name, step in torchvisions(v1).items()},
    **{f"v2 {name}": step for name, step in torchvisions(v2).items()},
    "RandomResize": v2.RandomResize(20, 31),
    "RandomShortestSize": v2.RandomShortestSize([31, 47, 90], 100),
    "timm erasing": TimmErasing(0.6, max_count=3, device="cpu"),
    "timm's own set": auto_augment.rand_augment_transform(
        "rand-m7-n1-p0.9", dict(IMAGENET), ["TranslateX", "TranslateY", "GaussianBlurRand"]
    ),
}


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_a_transform_draws_as_the_original(transform):
    assert not differences(theirs(transform), ours(pipeline_of(transform)))


@pytest.mark.parametrize(
    "config",
    [
        "rand-m9-mstd0.5-inc1",
        "rand-m7-n3-p0.8",
        "rand-m5-mstd0.5-n4-p1",
        "rand-m14-mmax12-mstd101-inc1-p1",
        "rand-m6-tweights-p1",
        "rand-m8-n3-t3aw",
        "rand-m4-t3a-mstd2",
        "v0",
        "v0r",
        "original-mstd0.5",
        "originalr",
        "3a",
    ],
)
def test_timms_string_and_its_object_draw_as_timm(config):
    make = "rand_augment_transform" if config.startswith("rand") else "auto_augment_transform"
    transform = getattr(auto_augment, make)(config, dict(IMAGENET))
    expected = theirs(transform)
    assert not differences(expected, ours(lf.Pipeline([lf.TimmAugment(config)])))
    assert not differences(expected, ours(pipeline_of(transform)))


def with_attribute(transform, **changes):
    other = copy.copy(transform)
    vars(other).update(changes)
    return other


def test_the_comparison_catches_a_wrong_magnitude_or_probability():
    def timms(config):
        return auto_augment.rand_augment_transform(config, dict(IMAGENET))

    rand, jitter = TRANSFORMS["v1 RandAugment"], TRANSFORMS["v1 ColorJitter"]
    for right, wrong in [
        (rand, with_attribute(rand, magnitude=14)),
        (TRANSFORMS["v1 imagenet"], TRANSFORMS["v2 imagenet"]),
        (jitter, with_attribute(jitter, saturation=(0.75, 1.25))),
        (v1.RandomInvert(0.5), v1.RandomInvert(0.43)),
        (timms("rand-m9-mstd0.5"), timms("rand-m8-mstd0.5")),
        (timms("rand-m9-mstd0.5"), timms("rand-m9-mstd0.5-p0.56")),
        (timms("rand-m5-mstd0.5-n4-p1"), timms("rand-m5-mstd1-n4-p1")),
    ]:
        assert differences(theirs(right), ours(pipeline_of(wrong)))


@pytest.mark.parametrize("mode", ["pixel", "rand"])
def test_erasing_writes_standard_normal_numbers(mode):
    erasing = lf.TimmRandomErasing(1, 0.3, 0.3, 1, 1, mode)
    pipeline = lf.Pipeline([lf.Normalize(-100), erasing])
    side, runs = (400, 7) if mode == "pixel" else (2, 4000)
    pixels = np.asarray(Image.new("RGB", (side, side)))
    outputs = np.stack([pipeline.run(pixels, seed=seed) for seed in range(runs)])
    numbers = torch.from_numpy(outputs[outputs != 100]).double()
    count = len(numbers)
    shares = torch.special.ndtr(numbers.sort().values).numpy()
    assert np.abs(shares - np.arange(count) / count).max() < 2.7 / np.sqrt(count)
    for far in (2, 3, 3.8):
        expected = 2 * count * float(torch.special.ndtr(torch.tensor(-far)))
        assert abs(int((numbers.abs() > far).sum()) - expected) < 5 * np.sqrt(expected) + 1
    assert abs(np.corrcoef(numbers[1:], numbers[:-1])[0, 1]) < 5 / np.sqrt(count)
