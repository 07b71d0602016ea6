"""Does a plan's ops with the real torchvision and timm, and notes what their transforms draw."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from unittest import mock

import numpy as np
import torch
import torchvision.transforms.functional as v1_functional
import torchvision.transforms.v2.functional as v2_functional
from PIL import Image, ImageFilter
from timm.data import auto_augment
from torchvision.transforms import InterpolationMode, v2

import lanefeed as lf
from lanefeed.torch._augmented import append_any
from lanefeed.torch._recipe import installed_pillow, split

FUNCTIONAL = {"v1": v1_functional, "v2": v2_functional}


def pipeline_of(transform):
    """What the DataLoader would run."""
    parts = split(transform, append_any)
    assert not parts.rest, parts.reason
    grey = [lf.Grayscale()] if parts.recipe.gray else []
    return lf.Pipeline([*grey, *parts.recipe.steps], pillow=installed_pillow())


def replay(pipeline, plan, pixels, version="v1"):
    """A CHW array. It is NaN where the plan erases with noise."""
    image = Image.fromarray(pixels).convert("RGB")
    for op in plan.ops:
        image = _do(FUNCTIONAL[version], op, image, pipeline.steps[op.step])
        size = image.shape[1:] if torch.is_tensor(image) else image.size[::-1]
        assert tuple(size) == op.output
    return (image if torch.is_tensor(image) else v1_functional.pil_to_tensor(image)).numpy()


def _do(functional, op, image, step):
    values = op.values
    whole = [int(value) for value in values]
    channels = len(image) if torch.is_tensor(image) else len(image.getbands())
    fill = list(op.fill[:channels])
    warp = {"interpolation": InterpolationMode(op.interpolation), "fill": fill}
    match op.name:
        case "crop":
            return functional.crop(image, whole[1], whole[0], whole[3], whole[2])
        case "pad":
            x, y, width, height = whole
            sides = [-x, -y, x + width - op.input[1], y + height - op.input[0]]
            image = functional.pad(image, [max(side, 0) for side in sides], fill, op.padding_mode)
            return functional.crop(image, max(y, 0), max(x, 0), height, width)
        case "flip":
            return functional.hflip(image) if values[0] else functional.vflip(image)
        case "resize":
            return functional.resize(image, list(op.output), warp["interpolation"])
        case "brightness" | "contrast" | "saturation" | "hue" | "sharpness":
            return getattr(functional, f"adjust_{op.name}")(image, *values)
        case "invert" | "autocontrast" | "equalize" | "solarize":
            return getattr(functional, op.name)(image, *values)
        case "posterize":
            return (
                auto_augment.posterize(image, 0)
                if whole == [0]
                else functional.posterize(image, *whole)
            )
        case "solarize_add":
            return auto_augment.solarize_add(image, *whole)
        case "grayscale":
            return functional.rgb_to_grayscale(image, *(whole or [channels]))
        case "gaussian_blur":
            return functional.gaussian_blur(image, whole[:2], list(values[2:]))
        case "pillow_gaussian_blur":
            return image.filter(ImageFilter.GaussianBlur(values[0]))
        case "rotate":
            center = list(values[2:]) or None
            return functional.rotate(
                image, values[0], expand=bool(values[1]), center=center, **warp
            )
        case "affine":
            moves, shear, center = whole[1:3], list(values[4:6]), list(values[6:])
            return functional.affine(
                image, values[0], moves, values[3], shear, center=center, **warp
            )
        case "perspective":
            height, width = op.input
            starts = [[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]
            return functional.perspective(image, starts, np.reshape(whole, (4, 2)).tolist(), **warp)
        case "warp_affine":
            resample = Image.Resampling[op.interpolation.upper()]
            return image.transform(
                image.size, Image.AFFINE, values, resample, fillcolor=tuple(fill)
            )
        case "normalize":
            floats = v1_functional.pil_to_tensor(image).float()
            floats = floats / 255 if step.scaling == "divide" else floats * (1 / 255)
            return functional.normalize(
                floats, np.ravel(step.mean).tolist(), np.ravel(step.std).tolist()
            )
        case "erase" | "erase_with_noise":
            written = torch.tensor(values[4 : 4 + channels] or [np.nan])[:, None, None]
            x, y, width, height = whole[:4]
            return v2_functional.erase(image, y, x, height, width, written)
    raise AssertionError(f"unknown op {op.name}")


def drawn_by_us(pipeline, size, seed):
    """A sample's ops as (name, numbers), in the terms of `noting`."""
    drawn = []
    for op in pipeline.plan(size, seed=seed).ops:
        match op.name:
            case "resize":
                drawn.append((op.name, op.output))
            case "rotate" | "warp_affine":
                count = 1 if op.name == "rotate" else 6
                drawn.append((op.name, (*op.values[:count], _number_of(op.interpolation))))
            case "erase" | "erase_with_noise":
                drawn.append(("erase", op.values[:4]))
            case "affine":
                drawn.append((op.name, op.values[:6]))
            case "pillow_gaussian_blur":
                drawn.append((op.name, op.values[:1]))
            case "grayscale":
                drawn.append((op.name, ()))
            case name if name != "normalize":
                drawn.append((name, op.values))
    return drawn


def _number_of(interpolation):
    name = getattr(interpolation, "value", interpolation)
    return Image.Resampling[name.upper()].value if isinstance(name, str) else name


# For each of torchvision's functions, the op's name and numbers from its arguments.
_NOTES = {
    "adjust_brightness": lambda brightness_factor: ("brightness", [brightness_factor]),
    "adjust_contrast": lambda contrast_factor: ("contrast", [contrast_factor]),
    "adjust_saturation": lambda saturation_factor: ("saturation", [saturation_factor]),
    "adjust_hue": lambda hue_factor: ("hue", [hue_factor]),
    "adjust_sharpness": lambda sharpness_factor: ("sharpness", [sharpness_factor]),
    "invert": lambda: ("invert", []),
    "autocontrast": lambda: ("autocontrast", []),
    "equalize": lambda: ("equalize", []),
    "solarize": lambda threshold: ("solarize", [threshold]),
    "posterize": lambda bits: ("posterize", [bits]),
    "rgb_to_grayscale": lambda num_output_channels: ("grayscale", []),
    "gaussian_blur": lambda kernel_size, sigma: ("gaussian_blur", [*kernel_size, *sigma]),
    "rotate": lambda angle, interpolation, *_, **__: ("rotate", [angle, _number_of(interpolation)]),
    "affine": lambda angle, translate, scale, shear, **_: (
        "affine",
        [angle, *translate, scale, *shear],
    ),
    "erase": lambda i, j, h, w, v, inplace: ("erase", [j, i, w, h]),
}


class _NotingImage:
    """Stands in for a PIL image in timm's operations, and for a tensor in its erasing."""

    mode, dtype = "RGB", torch.float32

    def __init__(self, size, note):
        self.size, self.note = size, note

    def transform(self, size, method, data, resample, fillcolor):
        return self.note(self, "warp_affine", [*data, resample])

    def rotate(self, angle, resample, fillcolor):
        return self.note(self, "rotate", [angle, resample])

    def filter(self, blur):
        return self.note(self, "pillow_gaussian_blur", [blur.radius])

    def point(self, table):
        return self.note(
            self, *(("posterize", [0]) if callable(table) else ("solarize_add", table[:1]))
        )

    def __setitem__(self, where, _):
        _, rows, columns = where
        self.note(
            self,
            "erase",
            [columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start],
        )


@contextmanager
def noting(size):
    """Gives a function from a transform to one sample's ops. No pixel is touched meanwhile."""
    height, width = size
    drawn = []

    def note(image, name, numbers):
        # Erasing nothing, or all with itself, is what a draw that failed comes to.
        if name != "erase" or (0 < numbers[2] < width and 0 < numbers[3] < height):
            drawn.append((name, tuple(map(float, numbers))))
        return image

    def instead(make):
        return lambda image, *given, **named: note(image, *make(*given, **named))

    def resize(image, size, **_):
        return note(
            image, "resize", v1_functional._compute_resized_output_size((height, width), list(size))
        )

    def corners(startpoints, endpoints):
        return note([0] * 8, "perspective", np.ravel(endpoints))

    def enhancer(name):
        return lambda image: SimpleNamespace(enhance=lambda factor: note(image, name, [factor]))

    def sample(transform):
        drawn.clear()
        if "timm" in type(transform).__module__:
            erases = type(transform).__name__ == "RandomErasing"
            transform(_NotingImage((lambda: (3, *size)) if erases else (width, height), note))
        else:
            transform(tensor if "Erasing" in type(transform).__name__ else picture)
        return list(drawn)

    tensor, picture = torch.empty(3, *size), Image.new("RGB", (width, height))
    with ExitStack() as stack:

        def replace(owner, name, value):
            stack.enter_context(mock.patch.object(owner, name, value))

        for name, make in _NOTES.items():
            replace(v1_functional, name, instead(make))
            replace(v2_functional, name, instead(make))
        replace(
            v2.Transform,
            "_call_kernel",
            lambda _, function, *given, **named: function(*given, **named),
        )
        replace(v2_functional, "resize", resize)
        replace(v2_functional, "perspective", lambda image, **_: image)
        replace(v2._geometry, "_get_perspective_coeffs", corners)
        replace(
            v1_functional,
            "perspective",
            lambda image, starts, ends, *_: corners(starts, ends) and image,
        )
        for name in ("invert", "autocontrast", "equalize", "solarize", "posterize"):
            replace(auto_augment.ImageOps, name, instead(_NOTES[name]))
        for kind in ("Color", "Contrast", "Brightness", "Sharpness"):
            name = "saturation" if kind == "Color" else kind.lower()
            replace(auto_augment.ImageEnhance, kind, enhancer(name))
        yield sample
