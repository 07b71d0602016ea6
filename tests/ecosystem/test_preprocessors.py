"""`compile` on open_clip's transforms, and on Hugging Face's image processors."""

import hugging_face
import open_clip
import pytest
import transformers
from example_data import parquet
from PIL import Image
from same import assert_alike, printed

from lanefeed.torch import accelerate, compile

OPEN_CLIP = {
    "training": {"is_train": True, "aug_cfg": {"use_timm": True, "color_jitter": 0.3}},
    "shortest": {"is_train": False},
    "longest": {"is_train": False, "resize_mode": "longest", "fill_color": 9},
    "squash": {"is_train": False, "resize_mode": "squash"},
}


@pytest.mark.parametrize("options", OPEN_CLIP.values(), ids=OPEN_CLIP)
def test_open_clips_transforms(pictures, options):
    transform = open_clip.image_transform(99, **options)
    compiled = compile(transform)
    for seed, path in enumerate(pictures):
        assert_alike(
            lambda p=path: compiled(Image.open(p)), lambda p=path: transform(Image.open(p)), seed
        )
    assert printed(compiled)[1] == "nothing"


# The processor's class and options, and what printing says is left.
PROCESSORS = {
    "CLIP": ("CLIPImageProcessorPil", {}, "nothing"),
    "odd crop": ("CLIPImageProcessorPil", {"size": 102, "crop_size": 99}, "nothing"),
    "ViT": ("ViTImageProcessorPil", {}, "nothing"),
    "unscaled": ("ViTImageProcessorPil", {"do_rescale": False}, "nothing"),
    "padded crop": ("CLIPImageProcessorPil", {"size": 99, "crop_size": 120}, "pads its crop"),
    "bytes": ("ViTImageProcessorPil", {"do_rescale": False, "do_normalize": False}, "no floats"),
    "ConvNeXt": ("ConvNextImageProcessorPil", {}, "has its own"),
    "torchvision": ("ViTImageProcessor", {}, "is backed by torchvision"),
}


@pytest.mark.parametrize(("name", "options", "left"), PROCESSORS.values(), ids=PROCESSORS)
def test_image_processors(pictures, name, options, left):
    processor = getattr(transformers, name)(**options)
    compiled = compile(processor)

    def run(function):
        images = [Image.open(path) for path in pictures[:3]]
        return function(images[0]), function(images=images[1:], return_tensors="pt")

    assert_alike(lambda: run(compiled), lambda: run(processor))
    assert left in printed(compiled)[1]


def test_a_processor_on_other_inputs(pictures):
    processor, photo = transformers.CLIPImageProcessorPil(), Image.open(pictures[0])
    inputs = [str(pictures[0]), photo.convert("L"), [photo, photo.convert("RGBA")], [[photo]]]
    for given in inputs:
        assert_alike(lambda g=given: compile(processor)(g), lambda g=given: processor(g))


def test_exif_orientation_and_the_parts_of_a_split(pictures, tmp_path):
    exif, turned = Image.Exif(), tmp_path / "turned.jpg"
    exif[0x0112] = 6
    Image.open(pictures[0]).save(turned, exif=exif)
    parquet([turned] * 4, tmp_path)
    plain = hugging_face.mapped(tmp_path)
    ours, theirs = (one.train_test_split(0.5, seed=0)["test"] for one in (accelerate(plain), plain))
    assert_alike(
        lambda: (ours[0], ours[:2], list(ours)), lambda: (theirs[0], theirs[:2], list(theirs))
    )
    assert "CLIPImageProcessorPil" in printed(ours)[0]
