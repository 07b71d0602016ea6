"""Recipes of torchvision and timm give the same through `accelerate` and our DataLoader."""

import random
import warnings

import numpy as np
import pytest
import timm.data
import torch
from PIL import Image
from support import MEAN, STD, noise
from timm.data import transforms as timms
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder
from torchvision.models import ResNet50_Weights
from torchvision.transforms import InterpolationMode, v2

import lanefeed as lf
from lanefeed.torch import DataLoader, accelerate
from lanefeed.torch._recipe import split

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # it is deprecated
    V2_TO_TENSOR = v2.ToTensor()

FIT = [v1.Resize(30), v1.CenterCrop(25)]
FLOATS = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]

# With no draws, or with draws that can go only one way.
NATIVE = {
    "v1": [*FIT, v1.ToTensor(), v1.Normalize(MEAN, STD)],
    "v1 uint8": [v1.Resize((20, 43), InterpolationMode.LANCZOS), v1.PILToTensor()],
    "v1 convert": [*FIT, v1.PILToTensor(), v1.ConvertImageDtype(torch.float32)],
    "v1 max_size": [v1.Resize([30], Image.BICUBIC, 35), v1.CenterCrop((40, 31)), v1.ToTensor()],
    "v1 nearest": [v1.Resize((9, 9), InterpolationMode.NEAREST_EXACT), v1.ToTensor()],
    "v1 crop last": [v1.ToTensor(), v1.CenterCrop(60), v1.Normalize(0.5, 0.25)],
    "v1 flip last": [*FIT, v1.ToTensor(), v1.Normalize(MEAN, STD), v1.RandomVerticalFlip(1)],
    "v1 padded": [*FIT, v1.RandomCrop((31, 29), (1, 2, 3, 4), fill=(9, 8, 7)), v1.ToTensor()],
    "v1 grey": [v1.Grayscale(), *FIT, v1.ToTensor(), v1.Normalize([0.5], [0.2])],
    "v1 nested": [torch.nn.Sequential(*FIT), v1.Compose([v1.ToTensor()])],
    "v2": [v2.Resize(30, "bicubic"), v2.CenterCrop(25), *FLOATS, v2.Normalize(MEAN, STD)],
    "v2 longest": [v2.Resize(None, max_size=30), v2.CenterCrop(30), v2.ToImage()],
    "v2 padded": [
        *FIT,
        v2.RandomCrop((31, 29), (1, 2, 3, 4), padding_mode="reflect"),
        v2.PILToTensor(),
    ],
    "v2 central": [
        v2.RandomResizedCrop((20, 22), (2, 3), (0.5, 0.6)),
        v2.RandomHorizontalFlip(1),
        V2_TO_TENSOR,
    ],
    "v2 unscaled": [*FIT, v2.ToImage(), v2.ToDtype({"others": torch.float32}), v2.ToPureTensor()],
    "v2 float16": [*FIT, *FLOATS, v2.Normalize(MEAN, STD), v2.ToDtype(torch.float16)],
    "v2 bfloat16": [*FIT, v2.PILToTensor(), v2.ConvertImageDtype(), v2.ToDtype(torch.bfloat16)],
    "weights": [ResNet50_Weights.IMAGENET1K_V2.transforms(crop_size=25, resize_size=30)],
    "timm": [timm.data.create_transform(25, interpolation="bicubic", crop_pct=0.95)],
    "timm squash": [timm.data.create_transform(25, crop_mode="squash", use_prefetcher=True)],
    "timm border": [timm.data.create_transform(25, crop_mode="border", crop_border_pixels=3)],
    "timm oblong": [timm.data.create_transform((3, 20, 30))],
    "timm mirrored": [timms.CenterCropOrPad(201, padding_mode="reflect"), timms.ToTensor()],
    "timm array": [*FIT, timms.ToNumpy()],
}


def assert_same(got, expected):
    assert type(got) is type(expected)
    if isinstance(expected, torch.Tensor):
        assert got.dtype == expected.dtype
        assert torch.equal(got, expected)
    else:
        assert np.array_equal(got, expected)


@pytest.mark.either_pillow
@pytest.mark.parametrize("steps", NATIVE.values(), ids=NATIVE)
def test_a_known_recipe_gives_the_same_bits(photos, steps):
    dataset = ImageFolder(photos, v1.Compose(steps))
    assert not split(dataset.transform).rest
    expected = [dataset[i] for i in range(len(dataset))]
    for i, (image, target) in enumerate(expected):
        assert_same(accelerate(dataset)[i][0], image)
        assert accelerate(dataset)[i][1] == target
    ((images, targets),) = DataLoader(dataset, batch_size=len(dataset))
    assert_same(images, torch.stack([torch.as_tensor(image) for image, _ in expected]))
    assert targets.tolist() == dataset.targets


class Inverted(v1.Resize):
    def forward(self, image):
        return super().forward(image).point(lambda level: 255 - level)


def hooked():
    step = v1.CenterCrop(20)
    step.register_forward_hook(lambda *arguments: arguments[2].rotate(90))
    return step


# The steps, and what our DataLoader says of them if it cannot run them.
PARTLY_NATIVE = {
    "RandAugment": ([*FIT, v1.RandAugment(), v1.ToTensor()], None),
    "own function": ([*FIT, np.asarray], "asarray"),
    "subclass": ([Inverted((20, 20))], "Inverted"),
    "hook": ([hooked()], "forward hook"),
    "erasing": ([*FIT, *FLOATS, v2.RandomErasing(1)], None),
    "late grey": ([*FIT, v1.Grayscale()], None),
    "late padding": ([v1.ToTensor(), v1.Normalize(MEAN, STD), v1.CenterCrop(60)], "may pad"),
    "half first": ([*FIT, v2.ToImage(), v2.ToDtype(torch.float16, True)], "computes in float32"),
    "negative padding": ([*FIT, v1.RandomCrop(21, -2)], "padding"),
    "twice": ([*FIT, v1.ToTensor(), v1.Normalize(MEAN, STD), v1.Normalize(1, 2)], "second"),
}


@pytest.mark.parametrize(("steps", "text"), PARTLY_NATIVE.values(), ids=PARTLY_NATIVE)
def test_other_steps_run_in_accelerate_and_are_named_by_our_loader(photos, steps, text):
    dataset = ImageFolder(photos, v1.Compose(steps))
    for i in range(0, len(dataset), 4):
        torch.manual_seed(i)
        expected = dataset[i][0]
        torch.manual_seed(i)
        assert_same(accelerate(dataset)[i][0], expected)
    if text is None:
        assert len(next(iter(DataLoader(dataset, 2)))[0]) == 2
        return
    with pytest.raises(lf.ArgumentError, match=f"{text}.*accelerate"):
        DataLoader(dataset)


def test_a_resize_of_a_tensor_stays_torchs(photos):
    dataset = ImageFolder(photos, v2.Compose([v2.ToImage(), v2.Resize((20, 20))]))
    with pytest.raises(lf.ArgumentError, match=r"Resize .*not Pillow's: move it before ToImage"):
        DataLoader(dataset)
    with pytest.warns(lf.LoaderWarning, match="Resize stays in torch"):
        assert_same(accelerate(dataset)[0][0], dataset[0][0])


def test_an_unknown_type_for_to_tensor_is_left_to_torch(photos):
    dataset = ImageFolder(photos, v1.ToTensor())
    torch.set_default_dtype(torch.float64)
    try:
        assert_same(accelerate(dataset)[0][0], dataset[0][0])
    finally:
        torch.set_default_dtype(torch.float32)


# Each can give only a few different images of an 8x9 one.
RANDOM = {
    "v1 crop": v1.RandomCrop((7, 10), (1, 0), padding_mode="symmetric"),
    "v1 crop, too small": v1.RandomCrop((10, 8), pad_if_needed=True, fill=5),
    "v2 crop": v2.RandomCrop((9, 11), (0, 1), pad_if_needed=True, padding_mode="edge"),
    "v2 resized crop": v2.RandomResizedCrop(5, (0.5, 0.5), (1, 1)),
    "timm resized crop": timms.RandomResizedCropAndInterpolation(5, (0.5, 0.5), (1, 1), "random"),
    "timm crop or pad": timms.RandomCropOrPad((11, 7), padding_mode="reflect"),
    "timm keep ratio": timms.ResizeKeepRatio(
        12, 0.5, "random", 0.5, (0.5, 0.5), True, 0.5, (1.5, 1.5)
    ),
}


@pytest.mark.parametrize("step", RANDOM.values(), ids=RANDOM)
def test_a_random_step_can_give_the_same_images(step):
    pixels = noise(8, 9)
    parts = split(step)
    assert not parts.rest
    pipeline, image = lf.Pipeline(parts.recipe.steps), Image.fromarray(pixels)
    torch.manual_seed(0)
    random.seed(0)
    theirs = {step(image).tobytes() for _ in range(400)}
    assert len(theirs) > 2
    assert {
        pipeline.run(pixels, seed=seed, layout="nhwc").tobytes() for seed in range(400)
    } == theirs


@pytest.mark.parametrize("mode", ["rrc", "rkrc", "rkrr"])
def test_timms_training_recipe_runs_with_its_geometry_native(photos, mode):
    transform = timm.data.create_transform(
        32,
        is_training=True,
        train_crop_mode=mode,
        interpolation="random",
        auto_augment="rand-m9-mstd0.5-inc1",
        re_prob=0.25,
    )
    assert type(split(transform).rest[0]).__name__ == "RandAugment"
    loader = torch.utils.data.DataLoader(accelerate(ImageFolder(photos, transform)), batch_size=23)
    ((images, _),) = loader
    assert (images.shape, images.dtype) == ((23, 3, 32, 32), torch.float32)
    assert images.isfinite().all()
