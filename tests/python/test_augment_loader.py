"""Augmentations in the loaders, and what is refused."""

import dataclasses
import math
import pickle
import typing

import numpy as np
import pytest
import timm.data
import torch
from PIL import ImageFilter
from replay import pipeline_of
from timm.data import auto_augment
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

import lanefeed as lf
from lanefeed.torch import DataLoader

FLOATS = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]


def deit():
    options = {"auto_augment": "rand-m9-mstd0.5-inc1", "re_prob": 0.5, "re_mode": "pixel"}
    return timm.data.create_transform(32, is_training=True, interpolation="bicubic", **options)


def test_deits_batches_are_the_same_for_any_number_of_workers(photos):
    def first_batch(workers):
        torch.manual_seed(3)
        loader = DataLoader(ImageFolder(photos, deit()), batch_size=23, num_workers=workers)
        return next(iter(loader))[0], loader.report()

    (one, report), (three, _) = first_batch(1), first_batch(3)
    assert (one.shape, one.dtype) == ((23, 3, 32, 32), torch.float32)
    assert torch.equal(one, three)
    assert 0 < report.stage_seconds.augment < report.stage_seconds.total


def test_the_report_has_a_stage_for_augmenting(photos):
    steps = [v1.Resize((99, 99)), v1.RandomHorizontalFlip(), v1.GaussianBlur(9), v1.ToTensor()]
    loader = DataLoader(ImageFolder(photos, v1.Compose(steps)), batch_size=23)
    assert len(list(loader)) == 1
    assert ", augment " in str(loader.report())


def test_a_late_grayscale_makes_batches_of_one_channel(photos):
    steps = [v1.Resize((9, 9)), v1.Grayscale(), v1.ToTensor(), v1.Normalize([0.5], [0.2])]
    dataset = ImageFolder(photos, v1.Compose(steps))
    ((images, _),) = DataLoader(dataset, batch_size=23)
    assert torch.equal(images, torch.stack([image for image, _ in dataset]))


def test_our_own_steps_may_stand_among_torchvisions(photos):
    def batch(blur):
        steps = [v1.Resize((20, 20)), v1.RandomApply([blur], 1), v1.PILToTensor()]
        return ImageFolder(photos, v1.Compose(steps))

    ((images, _),) = DataLoader(batch(lf.PillowGaussianBlur([1.5, 1.5])), batch_size=23)
    expected = batch(lambda image: image.filter(ImageFilter.GaussianBlur(1.5)))
    assert torch.equal(images, torch.stack([image for image, _ in expected]))


def test_v1_and_v2_are_told_apart():
    assert pipeline_of(v1.RandAugment()).steps[0].version == "v1"
    assert pipeline_of(v2.RandAugment()).steps[0].version == "v2"


def own_policy():
    step = v1.AutoAugment()
    step.policies = step.policies[:3]
    return step


def own_function():
    step = auto_augment.rand_augment_transform("rand", {})
    step.ops[2].aug_fn = lambda image, **_: image
    return step


class ClassificationPresetEval:
    def __init__(self):
        self.transforms = v1.Compose([v1.CenterCrop(9)])


class TwoCrops(ClassificationPresetEval):
    def __call__(self, image):
        return [self.transforms(image), self.transforms(image)]


class BlurOfDinoV2(v1.RandomApply):
    def __init__(self, p):
        super().__init__([v1.GaussianBlur(9)], p=1 - p)


def own_blur(image):
    return image.filter(ImageFilter.GaussianBlur(1))


REFUSED = {
    "on a tensor": ([v2.ToImage(), v2.ColorJitter(0.4)], "ColorJitter comes after .* a tensor"),
    "within": ([v1.RandomApply([np.asarray])], "RandomApply holds asarray"),
    "own policy": ([own_policy()], "a policy of its own"),
    "own function": ([own_function()], "a function of its own for Invert"),
    "noise first": (
        [*FLOATS, v2.RandomErasing(value="random"), v2.Normalize([0.5], [0.2])],
        "normalize first",
    ),
    "noise on bytes": ([v2.ToImage(), v2.RandomErasing(value="random")], "must follow Normalize"),
    "late crop": ([*FLOATS, v2.RandomErasing(), v2.CenterCrop(9)], "follows the erasing"),
    "some are grey": ([v1.RandomApply([v1.Grayscale()])], "cannot hold Grayscale"),
    "a class": ([v1.RandAugment], r"write RandAugment\(...\)"),
    "a preset": ([ClassificationPresetEval()], "If it only calls its `transforms`, give that"),
    "views": ([TwoCrops()], r"own\. If it returns a list of views, .*lanefeed\.torch\.Views"),
    "own blur": (
        [v1.RandomApply([own_blur])],
        r"test_augment_loader .*PillowGaussianBlur\(radius=",
    ),
    "a subclass": ([BlurOfDinoV2(1)], "write RandomApply itself, with the values that it passes"),
    "AugMix": ([v1.AugMix()], "AugMix is not among"),
}


@pytest.mark.parametrize(("steps", "text"), REFUSED.values(), ids=REFUSED)
def test_what_would_differ_is_refused_with_a_way_round(photos, steps, text):
    with pytest.raises(lf.ArgumentError, match=f"{text}.*accelerate"):
        DataLoader(ImageFolder(photos, v2.Compose(steps)))


REQUIRED = {
    **dict.fromkeys(["size", "border_size", "bits", "padding", "kernel_size", "min_size"], 3),
    **dict.fromkeys(["threshold", "sharpness_factor", "degrees"], 1.5),
    **dict.fromkeys(["transforms", "ops"], (lf.RandomInvert(),)),
    "max_size": 9,
    "config": "rand",
    "name": "Rotate",
}


@pytest.mark.parametrize("kind", [k for k in typing.get_args(lf.Step) if k is not lf.Lambda])
def test_every_option_of_every_step_is_read_and_checked(kind):
    fields = dataclasses.fields(kind)
    step = kind(**{f.name: REQUIRED[f.name] for f in fields if f.default is dataclasses.MISSING})
    pipeline = lf.Pipeline([step])
    assert pickle.loads(pickle.dumps(pipeline)).fingerprint == pipeline.fingerprint
    for field in fields:
        if field.name.endswith("_range"):
            continue  # These count only with their probability.
        for bad in (math.nan, (math.nan, math.nan), "nonsense"):
            with pytest.raises(lf.ArgumentError):
                lf.Pipeline([dataclasses.replace(step, **{field.name: bad})])


def test_steps_that_hold_themselves_are_refused():
    steps = []
    steps.append(lf.Compose(steps))
    with pytest.raises(lf.ArgumentError, match="hold themselves"):
        lf.Pipeline(steps)


def test_only_steps_that_may_draw_need_a_seed():
    pixels = np.zeros((4, 4, 3), np.uint8)
    fixed = [lf.Pad(1), lf.RandomApply([lf.RandomInvert(1)], 1), lf.Grayscale()]
    assert np.array_equal(lf.Pipeline(fixed).run(pixels), np.full((1, 6, 6), 255))
    with pytest.raises(lf.ArgumentError, match="Compose draws from a seed"):
        lf.Pipeline([lf.Compose([lf.RandomInvert()])]).run(pixels)
