"""The steps whose draws a hook makes give torchvision's results, and leave its generator alike."""

import numpy as np
import pytest
import torch
from PIL import Image
from support import noise
from torchvision import transforms as v1

from lanefeed.pil._lazy import as_lazy
from lanefeed.torch import compile
from lanefeed.torch._hooks import installer


def outcome(function, image, seed):
    torch.manual_seed(seed)
    return function(image), torch.get_rng_state().numpy().tobytes()


def assert_draws_alike(function, image, seeds):
    compiled = compile(function)
    assert not installer.unknown
    for seed in seeds:
        assert outcome(compiled, as_lazy(image), seed) == outcome(function, image, seed), seed


@pytest.mark.parametrize("size", [(100, 75), (9000, 8000), (700, 6), (6, 700)])
@pytest.mark.parametrize(
    ("scale", "ratio"),
    [((0.08, 1.0), (3 / 4, 4 / 3)), ([0.9, 1], [0.1, 7.0]), ((2, 3), (1.0, 2.0)), ((0, 1), (1, 2))],
)
def test_crop_boxes(size, scale, ratio):
    """A large image shows the last bits of a draw, and a thin one runs out of tries."""
    image = as_lazy(Image.new("L", (64, 64))).resize(size)

    def boxes(_):
        return [v1.RandomResizedCrop.get_params(image, scale, ratio) for _ in range(40)]

    compiled = compile(boxes)
    assert not installer.unknown
    assert outcome(compiled, image, 0) == outcome(boxes, image, 0)


@pytest.mark.parametrize(
    "make",
    [
        v1.RandomHorizontalFlip,
        v1.RandomGrayscale,
        lambda chance: v1.RandomApply([v1.RandomVerticalFlip(), v1.RandomInvert(1)], chance),
    ],
)
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_chance_that_is_next_to_the_draw(make, mode):
    image = Image.fromarray(noise(70, 80)).convert(mode)
    for seed in range(3):
        torch.manual_seed(seed)
        draw = torch.rand(1).item()
        steps = (-1e-7, -1e-12, 0, 1e-12, 1e-7)
        for chance in (0.0, 1.0, *(draw + step for step in steps)):
            step = make(chance)
            assert_draws_alike(lambda x, step=step: np.asarray(step(x)).tobytes(), image, [seed])


def test_another_default_type_draws_other_numbers():
    steps = v1.Compose([v1.RandomResizedCrop(70), v1.RandomHorizontalFlip(), Image.Image.tobytes])
    torch.set_default_dtype(torch.float64)
    try:
        assert_draws_alike(steps, Image.fromarray(noise(90, 120)), range(4))
    finally:
        torch.set_default_dtype(torch.float32)
