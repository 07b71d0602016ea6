"""Runs Pillow's side of the augmentations for the cost model, on aarch64 Python.

trace_pillow.py cut JPEG PHOTO      writes the bytes of a 224×224 part of JPEG to PHOTO
trace_pillow.py run PHOTO TITLE...  marks a region for each of those cases
"""

import sys
from collections.abc import Callable
from pathlib import Path

from augment_cases import CASES, SIDE, Case
from PIL import Image, ImageFilter
from pillow_kernels import PILLOW, square_photo
from region import traced_region

# torchvision is too large to trace. These are the nearest that Pillow has.
KERNELS: dict[str, Callable[..., object]] = PILLOW | {
    "adjust_hue": lambda image, _: image.convert("HSV").convert("RGB"),
    "gaussian_blur": lambda image, _, sigma: image.filter(ImageFilter.GaussianBlur(sigma)),
}


def run(case: Case, photo: Image.Image) -> None:
    images = [photo]
    if case.kernel == "blend":
        images.append(photo.transpose(Image.Transpose.ROTATE_180))
    kernel = KERNELS[case.kernel]
    # Symbols are bound on first use.
    kernel(*(image.crop((0, 0, 4, 4)) for image in images), *case.arguments)
    traced_region(case.title, lambda: kernel(*images, *case.arguments))


def main(command: str, file: str, *rest: str) -> None:
    if command == "cut":
        Path(rest[0]).write_bytes(square_photo(Path(file)).tobytes())
        return
    photo = Image.frombytes("RGB", (SIDE, SIDE), Path(file).read_bytes())
    for case in CASES:
        if case.title in rest:
            run(case, photo)


if __name__ == "__main__":
    main(*sys.argv[1:])
