"""trace_recipe.py stages|whole|decode DRAWS PHOTO...: replays trace-sample's draws in Pillow.

It makes the calls that torchvision and timm make, up to the bytes that they hand to NumPy. `stages`
takes all the photos through one stage after another, with a region for each. `whole` is one region,
sample by sample.
"""

import io
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image, ImageFilter, ImageOps, ImageStat
from pillow_kernels import PILLOW
from region import traced_region

Op = dict[str, Any]
FILTERS = [
    Image.Resampling[name]
    for name in ["NEAREST", "BOX", "BILINEAR", "HAMMING", "BICUBIC", "LANCZOS"]
]
GEOMETRY = ("crop", "resize", "flip")


def hue(image: Image.Image, factor: float) -> Image.Image:
    """torchvision adds in NumPy. A table stands in for that."""
    h, s, v = image.convert("HSV").split()
    shifted = h.point([(level + int(factor * 255)) % 256 for level in range(256)])
    return Image.merge("HSV", (shifted, s, v)).convert("RGB")


OPS: dict[str, Callable[..., Image.Image]] = {
    "crop": lambda image, x, y, width, height: image.crop((x, y, x + width, y + height)),
    "flip": lambda image, *_: image.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
    "hue": hue,
    "grayscale": lambda image, *_: Image.merge("RGB", [image.convert("L")] * 3),
    "solarize_add": lambda image, n: image.point([i + n * (i < 128) for i in range(256)] * 3),
    # torchvision's blur is a convolution in torch.
    "gaussian_blur": lambda image, _, __, *sigmas: image.filter(ImageFilter.GaussianBlur(sigmas)),
    "pillow_gaussian_blur": lambda image, *radii: image.filter(ImageFilter.GaussianBlur(radii)),
    **{
        n: getattr(ImageOps, n)
        for n in ["invert", "posterize", "solarize", "autocontrast", "equalize"]
    },
    **{n: PILLOW[f"adjust_{n}"] for n in ["brightness", "contrast", "saturation", "sharpness"]},
}


def apply(image: Image.Image, op: Op) -> Image.Image:
    size, kind, fill = tuple(op["size"]), FILTERS[op["filter"]], tuple(op["fill"])
    if op["name"] == "resize":
        return image.resize(size, kind)
    if op["name"] == "rotate":
        return image.rotate(op["values"][0], kind, fillcolor=fill)
    if op["name"] == "warp_affine":
        return image.transform(size, Image.Transform.AFFINE, op["values"], kind, fillcolor=fill)
    return OPS[op["name"]](image, *op["values"])


def run_ops(image: Image.Image, view: dict[str, Any], *, geometry: bool) -> Image.Image:
    """In these recipes, the geometry comes first."""
    for op in view["ops"]:
        if (op["name"] in GEOMETRY) == geometry:
            image = apply(image, op)
    return image


def decode(file: bytes) -> Image.Image:
    return Image.open(io.BytesIO(file)).convert("RGB")


def run_whole(files: list[bytes], draws: list[Any]) -> None:
    for file, views in zip(files, draws, strict=True):
        image = decode(file)
        for view in views:
            run_ops(run_ops(image, view, geometry=True), view, geometry=False).tobytes()


def trace_stages(files: list[bytes], draws: list[Any]) -> None:
    photos: list[Image.Image] = []
    crops: list[Image.Image] = []
    results: list[Image.Image] = []
    views = [view for each in draws for view in each]
    traced_region("decode", lambda: photos.extend(map(decode, files)))
    pairs = [(photo, view) for photo, each in zip(photos, draws, strict=True) for view in each]
    traced_region("resize", lambda: crops.extend(run_ops(*p, geometry=True) for p in pairs))
    pairs = list(zip(crops, views, strict=True))
    traced_region("augment", lambda: results.extend(run_ops(*p, geometry=False) for p in pairs))
    traced_region("store", lambda: [result.tobytes() for result in results])
    for result, view in zip(results, views, strict=True):
        # Not to the byte: one blur is a stand-in, and the aarch64 wheel fuses multiply-adds.
        if abs(sum(ImageStat.Stat(result).mean) / 3 - view["mean"]) > 2:
            raise SystemExit(f"Pillow's picture is not Lanefeed's, for {view}")


def main(mode: str, draws_file: str, *photos: str) -> None:
    files = [Path(photo).read_bytes() for photo in photos]
    draws = [json.loads(line) for line in Path(draws_file).read_text().splitlines()]
    run_whole(files[:1], draws[:1])  # imports Pillow's plug-ins, and binds symbols
    if mode == "stages":
        trace_stages(files, draws)
    elif mode == "whole":
        traced_region("whole", lambda: run_whole(files, draws))
    else:
        traced_region("decode", lambda: [decode(file).size for file in files])


if __name__ == "__main__":
    main(*sys.argv[1:])
