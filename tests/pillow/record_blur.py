"""Prints seeded sharpenings and blurs, with what the installed Pillow or torchvision makes of them.

    record_blur.py KERNEL COUNT SEED LONGEST_SIDE
    record_blur.py photos FOLDER

KERNEL is sharpness, pillow_blur or torch_blur. A line holds: the kernel, channels, size, picture,
the kernel's parameters and the result. The picture is a kind from record.py, or a photo's bytes in
hexadecimal. Pillow's result is its CRC-32. torchvision's are the bytes from v1 and from v2, where
"same" repeats the first. tests/kernels/blur_test.cpp reads the lines.
"""

import math
import random
import sys
import zlib
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter
from record import picture

Fields = list[object]


def spread(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def draw_size(rng: random.Random, longest: int) -> tuple[int, int]:
    """Small, but for one side of one case in five."""
    sides = [rng.randint(1, rng.choice([4, 24, 24, 70])) for _ in range(2)]
    if rng.random() < 0.2:
        sides[rng.randrange(2)] = int(spread(rng, min(50, longest), longest))
    return min(sides[0], longest), min(sides[1], longest)


def sharpness(rng: random.Random, image: Image.Image) -> Fields:
    factor = rng.choice(
        [
            rng.uniform(0, 2),
            rng.uniform(-3, 5),
            # Round factors put the products next to whole numbers.
            rng.randint(0, 20) / 10,
            1 + rng.randint(-30, 30) * 0.033,
            rng.choice([-1, 1]) * spread(rng, 1e-4, rng.choice([1e3, 1e3, 1e60])),
        ]
    )
    return [factor, zlib.crc32(ImageEnhance.Sharpness(image).enhance(factor).tobytes())]


def draw_radius(rng: random.Random) -> float:
    return rng.choice(
        [
            rng.uniform(0.1, 2),
            rng.uniform(0, 2.5),
            rng.randint(0, 30) / 10,
            # From here on, the box has one more whole pixel.
            math.sqrt((whole := rng.randint(1, 4)) * (whole + 1)) + rng.randint(-2, 2) * 1e-7,
            rng.uniform(2, 40),
            min(spread(rng, 1e-3, 2e5), 65536),
        ]
    )


def pillow_blur(rng: random.Random, image: Image.Image) -> Fields:
    x = draw_radius(rng)
    y = x if rng.random() < 0.6 else draw_radius(rng)
    return [x, y, zlib.crc32(image.filter(ImageFilter.GaussianBlur((x, y))).tobytes())]


def torch_results(image: Image.Image, kernel: list[int], sigma: list[float]) -> Fields:
    # Only this kernel needs torch, which is slow to import.
    from torchvision.transforms import functional as v1
    from torchvision.transforms.v2 import functional as v2

    first, second = (api.gaussian_blur(image, kernel, sigma).tobytes().hex() for api in (v1, v2))
    return [*kernel, *sigma, first, "same" if second == first else second]


def torch_blur(rng: random.Random, image: Image.Image) -> Fields:
    kernel = [2 * min(rng.randint(0, rng.choice([4, 11, 30])), side - 1) + 1 for side in image.size]
    sigma = [rng.choice([rng.uniform(0.1, 2), spread(rng, 0.01, 100)]) for _ in range(2)]
    return torch_results(image, kernel, sigma)


def record_photos(folder: Path) -> None:
    rng = random.Random(0)
    for path in sorted(folder.glob("*/*")):
        with Image.open(path) as photo:
            image = photo.convert("RGB").resize((224, 224), Image.Resampling.BICUBIC)
        side, sigma = rng.choice([3, 5, 9, 23]), rng.uniform(0.1, 2)
        results = torch_results(image, [side, side], [sigma, sigma])
        print("torch_blur", 3, *image.size, image.tobytes().hex(), *results)


def record_pictures(kernel: str, count: int, seed: int, longest: int) -> None:
    run = {"sharpness": sharpness, "pillow_blur": pillow_blur, "torch_blur": torch_blur}[kernel]
    rng = random.Random(seed)
    for _ in range(count):
        size, channels = draw_size(rng, longest), rng.choice([1, 3, 3])
        kind = rng.randrange(4) if rng.random() < 0.25 else rng.randrange(4, 100000)
        print(kernel, channels, *size, kind, *run(rng, picture(kind, *size, channels)))


if __name__ == "__main__":
    if sys.argv[1] == "photos":
        record_photos(Path(sys.argv[2]))
    else:
        record_pictures(sys.argv[1], *map(int, sys.argv[2:]))
