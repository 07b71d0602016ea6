"""`compile` gives the bits, types, strides and generator states of the transform itself."""

import copy
import pickle
import random
import threading
import warnings

import numpy as np
import pytest
import timm.data
import torch
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from same import assert_alike, assert_same, printed
from support import MEAN, STD, encode, noise
from timm.data import transforms as timms
from torchvision import transforms as v1
from torchvision import tv_tensors
from torchvision.models import ResNet50_Weights
from torchvision.transforms import _functional_pil, v2
from torchvision.transforms.v2.functional import _utils

import lanefeed as lf
from lanefeed.torch import compile
from lanefeed.torch._hooks import installer, known_code

pytestmark = pytest.mark.either_pillow

BILINEAR, BICUBIC = v1.InterpolationMode.BILINEAR, v1.InterpolationMode.BICUBIC
TAIL = [v1.ToTensor(), v1.Normalize(MEAN, STD)]
FLOATS = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A colour JPEG, a grey one, a progressive one and a PNG."""
    folder = tmp_path_factory.mktemp("files")
    pixels = np.asarray(Image.fromarray(noise(20, 24) // 2 + 40).resize((150, 130), Image.BICUBIC))
    # The grain makes the files large enough for Lanefeed to decode them.
    pixels = pixels + noise(130, 150) // 8
    contents = {
        "a.jpg": encode(pixels, quality=98, dpi=(72, 72)),
        "b.jpg": encode(pixels[:, :, 0], quality=98),
        "c.jpg": encode(pixels, progressive=True),
        "d.png": encode(pixels, "PNG"),
    }
    for name, data in contents.items():
        (folder / name).write_bytes(data)
    return [folder / name for name in contents]


def load(path):
    return Image.open(path).convert("RGB")


def assert_compiles(transform, files, rounds=8):
    compiled = compile(transform)
    for seed in range(rounds):
        path = files[seed % len(files)]
        assert_alike(lambda p=path: compiled(p), lambda p=path: transform(load(p)), seed)
    assert_alike(lambda: compiled(load(files[0])), lambda: transform(load(files[0])))
    return compiled


def in_both(v):
    crop = v.RandomResizedCrop(72, interpolation=BICUBIC)
    return {
        "flips": [crop, v.RandomHorizontalFlip(), v.RandomVerticalFlip(), *TAIL],
        "evaluation": [v.Resize(80), v.CenterCrop((70, 99)), v.PILToTensor()],
        "jitter": [crop, v.ColorJitter(0.4, 0.4, 0.4, 0.2), v.RandomGrayscale(0.5)],
        "RandAugment": [crop, v.RandAugment(4, 12, interpolation=BILINEAR, fill=[9, 8, 7])],
        "TrivialAugmentWide": [crop, *[v.TrivialAugmentWide()] * 4, *TAIL],
        "AutoAugment": [crop, v.AutoAugment(), v.AutoAugment()],
        "warps": [crop, v.RandomAffine(20, (0.1, 0.1), shear=9), v.RandomPerspective(p=1)],
        "rotation": [v.RandomRotation(30, BILINEAR, expand=True), v.RandomInvert()],
        "tables": [v.RandomPosterize(3), v.RandomSolarize(99), v.RandomEqualize()],
        "levels": [v.RandomAutocontrast(), v.RandomAdjustSharpness(2)],
        "padding": [v.Pad((1, 2, 3, 4), (7, 8, 9)), v.RandomCrop(99, 5, padding_mode="reflect")],
        "mirrors": [v.Pad(3, padding_mode="edge"), v.Pad([2, 9], padding_mode="symmetric")],
        "grey": [crop, v.Grayscale(), v.ColorJitter(0.3, 0.3, 0.3, 0.1), v.Pad(2, 5), TAIL[0]],
        "choices": [
            v.RandomApply([v.ColorJitter(hue=0.5)]),
            v.RandomChoice([crop, v.Grayscale(3)]),
            v.RandomOrder([v.RandomInvert(), v.Resize(70)]),
        ],
    }


def deit(**options):
    recipe = {"auto_augment": "rand-m9-mstd0.5-inc1", "interpolation": "bicubic"} | options
    return timm.data.create_transform(72, is_training=True, **recipe)


NATIVE = {
    **{f"v1 {name}": v1.Compose(steps) for name, steps in in_both(v1).items()},
    **{f"v2 {name}": v2.Compose(steps) for name, steps in in_both(v2).items()},
    "v1 convert": v1.Compose([v1.PILToTensor(), v1.ConvertImageDtype(torch.float32), TAIL[1]]),
    "v2 floats": v2.Compose([v2.Resize(70), *FLOATS, v2.Normalize(MEAN, STD), v2.ToPureTensor()]),
    "v2 bfloat16": v2.Compose([*FLOATS, v2.Normalize(MEAN, STD), v2.ToDtype(torch.bfloat16)]),
    "v2 fill by class": v2.RandomRotation((9, 40), fill={Image.Image: 200, "others": 0}),
    "Sequential": torch.nn.Sequential(v2.Resize(70), *FLOATS),
    "one step": v1.ToTensor(),
    "weights": ResNet50_Weights.IMAGENET1K_V2.transforms(crop_size=70, resize_size=80),
    "DeiT": deit(auto_augment="rand-m9-n6-mstd0.5-inc1"),
    "timm 3a": deit(auto_augment="3a", color_jitter=0.3),
    "timm prefetcher": deit(auto_augment=None, use_prefetcher=True, interpolation="random"),
    "timm evaluation": timm.data.create_transform(70, crop_mode="border"),
    "timm array": v1.Compose([timms.ResizeKeepRatio(90), timms.ToNumpy()]),
}


@pytest.mark.parametrize("transform", NATIVE.values(), ids=NATIVE)
def test_a_known_recipe_is_the_same_and_runs_natively(files, transform):
    assert_compiles(transform, files)
    compiled = compile(transform)
    for _ in range(6):
        compiled(files[0])
    assert printed(compiled)[1] == "nothing"


class Inverted(v1.ToTensor):
    def __call__(self, image):
        return 1 - super().__call__(image)


def hooked():
    step = v1.Normalize(MEAN, STD)
    step.register_forward_hook(lambda *arguments: arguments[2] + torch.rand(1))
    return step


def scribble(image):
    ImageDraw.Draw(image).line((0, 0, random.randrange(60), 50), "red")
    return image


# The steps, and a part of what printing says of them.
PARTLY_NATIVE = {
    "erasing": ([deit(re_prob=1, re_mode="pixel")], "RandomErasing (runs on a tensor"),
    "v1 blur": ([v1.Resize(70), v1.GaussianBlur(5), *TAIL], "GaussianBlur (uses torch's"),
    "v2 blur": ([v2.RandomApply([v2.GaussianBlur(5)], 1)], "RandomApply[GaussianBlur] (uses"),
    "tensor resize": ([*FLOATS, v2.Resize(40)], "Resize (runs on a tensor"),
    "tensor colours": ([*FLOATS, v2.ColorJitter(0.5)], "ColorJitter (runs on a tensor"),
    "half first": ([v2.ToImage(), v2.ToDtype(torch.float64, True)], "ToDtype (runs on a tensor"),
    "twice": ([*TAIL, v1.Normalize(1, 2)], "Normalize (runs on a tensor"),
    "hook": ([TAIL[0], hooked()], "Normalize (runs on a tensor"),
    "own pixels": ([v1.Resize(70), np.array], "array (takes the pixels"),
    "own drawing": ([scribble, v1.Resize(70), *TAIL], "scribble (uses ImageDraw"),
    "AugMix": ([v1.Resize(70), v1.AugMix(), *TAIL], "AugMix ("),
    "subclass": ([v1.Resize(70), Inverted(), TAIL[1]], "Normalize (runs on a tensor"),
}


@pytest.mark.parametrize(("steps", "text"), PARTLY_NATIVE.values(), ids=PARTLY_NATIVE)
def test_what_cannot_be_exact_stays_with_the_original_and_is_named(files, steps, text):
    assert text in printed(assert_compiles(v1.Compose(steps), files, 4))[1]


def test_the_tensor_is_made_natively_after_a_step_of_ones_own(files):
    compiled = assert_compiles(v1.Compose([scribble, *TAIL]), files)
    assert printed(compiled)[0].endswith("ToTensor, Normalize")


class MultiCrop:
    """As DINO's class: Composes in attributes, with Pillow's own blur and solarize."""

    def __init__(self):
        jitter = v1.RandomApply([v1.ColorJitter(0.4, 0.4, 0.2, 0.1)], 0.8)
        colors = v1.Compose([v1.RandomHorizontalFlip(), jitter, v1.RandomGrayscale(0.2)])
        tail, self.calls = v1.Compose(TAIL), 0
        self.large = v1.Compose([v1.RandomResizedCrop(72), colors, blur, ImageOps.solarize, tail])
        self.small = v1.Compose([v1.RandomResizedCrop(24, (0.05, 0.4)), colors, blur, tail])

    def __call__(self, image):
        self.calls += 1
        return [self.large(image), *(self.small(image) for _ in range(4))]


def blur(image):
    return image.filter(ImageFilter.GaussianBlur(random.uniform(0.1, 2)))


def test_it_reaches_into_a_wrapper_and_pillow_decodes_nothing(files, monkeypatch):
    views = MultiCrop()
    compiled = assert_compiles(views, files)
    assert views.calls == compiled.calls == 18
    with Image.open(files[0]) as unread:
        expected = load(files[0])
        monkeypatch.delattr(Image.core, "jpeg_decoder")
        assert_alike(lambda: compiled(unread), lambda: views(expected))
    compiled = compile(views)
    compiled(files[0])
    assert printed(compiled)[1] == "nothing"


def test_it_takes_bytes_and_paths_unless_the_transform_opens_them_itself(files):
    path, recipe = files[0], v1.Compose([v1.RandomCrop(70), *TAIL])
    for given in (path.read_bytes(), str(path), bytearray(path.read_bytes())):
        assert_alike(lambda g=given: compile(recipe)(g), lambda: recipe(load(path)))
    for first in (Image.open, load, lambda name: (random.random(), load(name))[1]):
        opening = v1.Compose([first, recipe])
        compiled = compile(opening)
        for seed in range(2):
            assert_alike(lambda c=compiled: c(path), lambda o=opening: o(path), seed)
    with pytest.raises(FileNotFoundError):
        compile(v2.Compose([v2.Resize(9)]))("missing.jpg")
    with pytest.raises(Image.UnidentifiedImageError):
        compile(recipe)(b"no image")


def test_a_transform_sees_the_files_own_attributes_and_other_inputs_pass_through(files):
    def describe(image):
        return image.format, image.filename, image.info, image.mode, image.resize((70, 70))

    for path in files:
        with Image.open(path) as ours, Image.open(path) as theirs:
            assert_same(compile(describe)(ours), describe(theirs))
            assert type(ours) is type(theirs)
    recipe = v1.Compose([v1.RandomCrop(9), v1.Normalize(0.5, 0.5)])
    tensor = torch.rand(3, 20, 20)
    assert_alike(lambda: compile(recipe)(tensor), lambda: recipe(tensor))


def test_other_modes_and_thin_images(files):
    deep = Image.fromarray(noise(80, 80, 2).view(np.uint16)[:, :, 0])
    photo = load(files[0])
    images = [deep, *map(photo.convert, ("RGBA", "P", "1", "F", "CMYK")), photo.resize((1, 90))]
    for last in (v1.ToTensor(), v1.PILToTensor()):
        recipe = v1.Compose([v1.RandomHorizontalFlip(), last])
        for image in images:
            assert_alike(lambda i=image, r=recipe: compile(r)(i), lambda i=image, r=recipe: r(i))


def test_v2_targets_come_out_as_torchvision_gives_them(files):
    size = {"canvas_size": (130, 150)}
    target = {
        "mask": tv_tensors.Mask(torch.from_numpy(noise(130, 150, 1)[:, :, 0] % 5)),
        "boxes": tv_tensors.BoundingBoxes(
            [[9, 9, 90, 80], [60, 50, 140, 120]], format="XYXY", **size
        ),
        "labels": torch.tensor([1, 2]),
    }
    if hasattr(tv_tensors, "KeyPoints"):
        target["points"] = tv_tensors.KeyPoints([[40, 40], [70, 90]], **size)
    types = {tv_tensors.Image: torch.float32, tv_tensors.Mask: torch.int64, "others": None}
    steps = [v2.RandomResizedCrop(72), v2.RandomRotation(9), v2.ColorJitter(0.3, hue=0.1)]
    recipe = v2.Compose([*steps, v2.ToImage(), v2.ToDtype(types, True), v2.Normalize(MEAN, STD)])
    compiled = compile(recipe)
    for seed in range(3):
        assert_alike(
            lambda: compiled(files[0], target), lambda: recipe(load(files[0]), target), seed
        )
    assert printed(compiled) == (
        "decoding, RandomResizedCrop, RandomRotation, ColorJitter, ToImage, ToDtype, Normalize",
        "nothing",
    )
    # The first plain tensor is the one that v2 takes for the image.
    recipe = v2.Compose([v2.Resize(70), v2.PILToTensor(), v2.ToDtype(torch.float32, True)])
    label, photo = torch.ones(3, 9, 9, dtype=torch.uint8), load(files[0])
    for sample in (
        {"x": photo, "y": label},
        [label, photo],
        (photo, tv_tensors.Image(label), photo),
    ):
        assert_alike(lambda s=sample: compile(recipe)(s), lambda s=sample: recipe(s))


def test_it_follows_changes_and_can_be_pickled(files):
    recipe = v1.Compose([v1.Resize(70), v1.ToTensor(), v1.Normalize([0.5] * 3, torch.ones(3))])
    before = pickle.dumps(recipe)
    compiled = assert_compiles(recipe, files, 1)
    assert pickle.dumps(recipe) == before
    assert pickle.dumps(compiled) == pickle.dumps(compile(recipe))
    compiled.transforms[0].size = 66
    recipe.transforms[2].mean[1] = 0.25
    recipe.transforms[2].std[2] = 3
    for other in (compiled, pickle.loads(pickle.dumps(compiled)), copy.deepcopy(compiled)):
        assert_same(other(files[0]), recipe(load(files[0])))
    torch.set_default_dtype(torch.float64)
    try:
        assert_same(compiled(files[0]), recipe(load(files[0])))
    finally:
        torch.set_default_dtype(torch.float32)


def test_an_enhancer_sees_changes_to_its_image_as_pillows_does(files):
    def enhance(image):
        kinds = (ImageEnhance.Color, ImageEnhance.Contrast, ImageEnhance.Sharpness)
        enhancers = [kind(image) for kind in kinds]
        first = [enhancer.enhance(1.7) for enhancer in enhancers]
        image.paste("blue", (0, 0, 40, 40))
        return first, [(one.enhance(0.4), one.degenerate) for one in enhancers]

    assert_compiles(enhance, files, 4)


def test_the_fast_blur_is_an_option_and_within_a_level(files):
    for v in (v1, v2):
        recipe = v.Compose([v.GaussianBlur((5, 9)), v.PILToTensor()])
        compiled = compile(recipe, blur="fast")
        torch.manual_seed(1)
        expected, state = recipe(load(files[0])), torch.get_rng_state()
        torch.manual_seed(1)
        assert (compiled(files[0]).int() - expected).abs().max() <= 1
        assert torch.equal(torch.get_rng_state(), state)
        assert printed(compiled) == ("decoding, GaussianBlur, PILToTensor", "nothing")


def hooked_names():
    kernel = _utils._KERNEL_REGISTRY[v2.functional.adjust_hue][Image.Image]
    return ImageOps.equalize, ImageEnhance.Color, v1.Compose.__call__, kernel


def test_outside_a_call_and_on_other_threads_nothing_is_changed(files):
    before, seen = hooked_names(), []

    def elsewhere():
        with Image.open(files[0]) as image:
            seen.extend([type(image), type(v1.Compose([v1.Resize(70), ImageOps.equalize])(image))])

    def step(image):
        thread = threading.Thread(target=elsewhere)
        thread.start()
        thread.join()
        raise KeyError

    with pytest.raises(KeyError):
        compile(step)(files[0])
    assert [kind.__name__ for kind in seen] == ["JpegImageFile", "Image"]
    assert hooked_names() == before


def test_the_installed_versions_are_known():
    installer.look_again()
    assert not installer.unknown


def test_a_later_version_of_a_function_runs_as_it_is(files, monkeypatch):
    def shifted(image, factor):
        return image.rotate(90 * factor + random.random())

    monkeypatch.setattr(_functional_pil, "adjust_hue", shifted)
    monkeypatch.setattr(v1.Normalize, "forward", lambda _, tensor: tensor + torch.rand(1))
    monkeypatch.setattr(
        v1.RandomResizedCrop, "get_params", lambda *_: (random.randrange(9),) * 2 + (80, 80)
    )
    recipe = v1.Compose([v1.RandomResizedCrop(70), v1.ColorJitter(hue=0.3), *TAIL])
    assert "adjust_hue (has code that" in printed(assert_compiles(recipe, files))[1]
    monkeypatch.undo()
    installer.look_again()


def test_with_no_known_code_the_results_are_still_the_same(files, monkeypatch):
    monkeypatch.setattr(known_code, "_known_in", lambda *_: frozenset())
    for name in ("DeiT", "v1 jitter", "v2 padding", "v2 floats", "weights"):
        assert "Compose.__call__ (has code" in printed(assert_compiles(NATIVE[name], files, 2))[1]
    monkeypatch.undo()
    installer.look_again()


def test_bad_arguments_are_named():
    with pytest.raises(lf.ArgumentError, match="a list cannot be called"):
        compile(TAIL)
    with pytest.raises(lf.ArgumentError, match="blur cannot be True"):
        compile(TAIL[0], blur=True)
    compiled = compile(v1.Normalize(0, 1))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(80):
            compiled(torch.ones(3, 2, 2))
    (warning,) = caught
    assert "Normalize (runs on a tensor)" in str(warning.message)
