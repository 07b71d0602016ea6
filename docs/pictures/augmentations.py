"""Draws augmentations.jpg, beside this file: a generated scene after each of Lanefeed's steps."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

import lanefeed as lf

Pixels = NDArray[np.uint8]
Field = NDArray[np.float64]
Colour = tuple[int, int, int]

PICTURE = Path(__file__).with_suffix(".jpg")
# Multiples of 8, so that no block of the JPEG holds both a tile and a label, whose font may vary.
HEIGHT, WIDTH, GAP, LABEL = 144, 192, 8, 40
COLUMNS = 5

# Each tile's step, the second line of its label, and a seed whose draws are easy to see.
TILES: list[tuple[lf.Step | None, str, int]] = [
    (None, "", 0),
    (lf.RandomResizedCrop((HEIGHT, WIDTH), (0.25, 0.4)), "25% to 40% of the area", 2),
    (lf.RandomHorizontalFlip(p=1), "", 0),
    (lf.RandomRotation((20, 20), "bicubic"), "20 degrees", 0),
    (lf.RandomAffine(0, None, (0.8, 0.8), (20, 20), "bicubic"), "scale 0.8, shear 20", 0),
    (lf.RandomPerspective(0.6, p=1), "distortion 0.6", 0),
    (lf.Pad((48, 36), padding_mode="reflect"), "by reflection, shown smaller", 0),
    (lf.RandomErasing(p=1, scale=(0.1, 0.2), value=128), "value 128", 0),
    (lf.GaussianBlur(9, 1.2), "sigma 1.2", 0),
    (lf.PillowGaussianBlur(3), "radius 3", 0),
    (lf.ColorJitter(brightness=(0.6, 0.6)), "brightness 0.6", 0),
    (lf.ColorJitter(contrast=(0.4, 0.4)), "contrast 0.4", 0),
    (lf.ColorJitter(saturation=(2, 2)), "saturation 2", 0),
    (lf.ColorJitter(hue=(0.2, 0.2)), "hue 0.2", 0),
    (lf.RandomGrayscale(p=1), "", 0),
    (lf.RandomInvert(p=1), "", 0),
    (lf.RandomPosterize(2, p=1), "2 bits", 0),
    (lf.RandomSolarize(160, p=1), "threshold 160", 0),
    (lf.RandomAutocontrast(p=1), "", 0),
    (lf.RandomEqualize(p=1), "", 0),
    (lf.RandomAdjustSharpness(5, p=1), "factor 5", 0),
    (lf.AutoAugment(), "ImageNet's policy", 9),
    (lf.RandAugment(), "2 operations of magnitude 9", 5),
    (lf.TrivialAugmentWide(), "", 4),
    (lf.TimmAugment("rand-m9-mstd0.5-inc1"), "rand-m9-mstd0.5-inc1", 0),
]


def scene() -> Pixels:
    """A lighthouse and a balloon by a lake. It is a little hazy, to leave room for contrast."""
    y, x = np.mgrid[: 2 * HEIGHT, : 2 * WIDTH] / (2 * HEIGHT)
    random = np.random.RandomState(0)  # NumPy promises never to change this generator
    canvas = np.zeros((*x.shape, 3))

    def paint(where: NDArray[np.bool_] | Field, colour: Colour, shade: Field | float = 1) -> None:
        cover = np.clip(where, 0, 1)[..., None]
        canvas[:] += cover * (np.multiply.outer(shade, colour) - canvas)

    def oval(middle_x: float, middle_y: float, across: float, down: float) -> Field:
        """Below 1 inside the oval."""
        return np.asarray(np.hypot((x - middle_x) / across, (y - middle_y) / down))

    def peaks(period: float, phase: float) -> Field:
        return np.asarray(np.abs((x / period + phase) % 1 - 0.5))

    # The sky, the sun and two clouds.
    paint(y >= 0, (50, 120, 215))
    paint(y / 0.55, (200, 225, 245))
    paint(np.exp(-(oval(0.66, 0.2, 0.17, 0.17) ** 2)), (255, 240, 190))
    paint(oval(0.66, 0.2, 0.065, 0.065) < 1, (255, 215, 70))
    for left, top in ((0.8, 0.13), (0.04, 0.1)):
        for right, up, radius in ((0, 0, 0.025), (0.05, 0.015, 0.04), (0.11, 0, 0.028)):
            paint(4 - 4 * oval(left + right, top - up, 1.8 * radius, radius), (255, 255, 255))

    # Mountains with snow, hills, and a lake with ripples.
    ridge = 0.33 + 0.38 * peaks(0.47, 0.35) + 0.06 * peaks(0.13, 0)
    slope = np.where((x / 0.47 + 0.35 - 0.5 * (y - 0.33)) % 1 < 0.5, 1, 0.82)
    paint(y > ridge, (115, 115, 165), slope)
    paint((y > ridge) & (y < 0.41 + 0.05 * peaks(0.06, 0)), (250, 250, 255), slope)
    paint(y > 0.57 + 0.025 * np.sin(7 * x) + 0.04 * peaks(0.022, 0), (25, 85, 65))
    paint(y > 0.64, (45, 145, 190), 1 + 0.09 * np.sin(190 * y + 2.5 * np.sin(22 * x + 50 * y)))

    # A meadow with blades of grass and flowers.
    shore = 0.86 - 0.14 * np.exp(-(((x - 1.15) / 0.42) ** 2)) + 0.012 * np.sin(9 * x)
    blades = random.uniform(0.72, 1.2, (2 * HEIGHT // 6, WIDTH)).repeat(6, 0).repeat(2, 1)
    paint(y > shore - 0.018, (230, 205, 145))
    paint(y > shore, (95, 165, 55), blades)
    petals = ((255, 220, 40), (235, 50, 60), (255, 255, 255), (200, 90, 220))
    for i, (across, down) in enumerate(random.uniform((0, 0.9), (1.33, 0.99), (28, 2))):
        paint(oval(across, down, 0.011, 0.011) < 1, petals[i % 4])

    # The lighthouse.
    aside = np.abs(x - 1.08)
    tower = (y > 0.34) & (y < 0.8) & (aside < 0.015 + 0.075 * y)
    light = 0.88 - 2 * (x - 1.08)
    paint(tower, (250, 248, 240), light)
    paint(tower & ((y - 0.34) // 0.092 % 2 == 0), (225, 40, 40), light)
    paint((y > 0.27) & (y < 0.34) & (aside < 0.03), (255, 230, 110))
    paint((y > 0.325) & (y < 0.345) & (aside < 0.058), (20, 20, 30))
    paint((y < 0.275) & (aside < y - 0.225), (20, 20, 30))

    # The balloon.
    aside = np.abs(x - 0.3)
    radius = np.sqrt(np.maximum(0.13**2 - (y - 0.24) ** 2, 1e-9))
    radius = np.where(y > 0.32, np.maximum(0.1025 - 0.78 * (y - 0.32), 1e-9), radius)
    gore = np.floor(2.2 * np.arcsin(np.clip((x - 0.3) / radius, -1, 1)) + 3.5)
    cloth = ((150, 60, 190), (235, 50, 60), (255, 140, 30), (255, 220, 40), (60, 190, 90))
    for i in range(7):
        paint((aside < radius) & (y < 0.42) & (gore == i), cloth[i % 5], 0.92 - 0.8 * (x - 0.3))
    paint((y > 0.42) & (y < 0.46) & (np.abs(aside - 0.018) < 0.003), (20, 20, 30))
    paint((y > 0.45) & (y < 0.49) & (aside < 0.024), (120, 70, 30))

    hazy = np.rint(36 + 0.76 * np.clip(canvas, 0, 255)).astype(np.uint8)
    return lf.Pipeline([lf.Resize((HEIGHT, WIDTH))]).run(hazy, layout="nhwc")


def tiles() -> list[Pixels]:
    """The scene after each step. The Resize changes only the tile that Pad has enlarged."""
    image, fit = scene(), lf.Resize((HEIGHT, WIDTH))
    return [
        lf.Pipeline([step, fit] if step else []).run(image, seed=seed, layout="nhwc")
        for step, _, seed in TILES
    ]


def corners() -> Iterator[tuple[int, int]]:
    """The left and top of each tile."""
    for place in range(len(TILES)):
        row, column = divmod(place, COLUMNS)
        yield GAP + column * (WIDTH + GAP), GAP + row * (HEIGHT + LABEL + GAP)


def encode(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=87, subsampling="4:4:4", optimize=True)
    return file.getvalue()


def sheet() -> Image.Image:
    right, bottom = max(corners())
    image = Image.new("RGB", (right + WIDTH + GAP, bottom + HEIGHT + LABEL + GAP), "white")
    pen = ImageDraw.Draw(image)
    for (step, detail, _), tile, (left, top) in zip(TILES, tiles(), corners(), strict=True):
        image.paste(Image.fromarray(tile), (left, top))
        name = type(step).__name__ if step else "The input"
        pen.text((left, top + HEIGHT + 3), name, "black", ImageFont.load_default(15))
        pen.text((left, top + HEIGHT + 22), detail, "#555", ImageFont.load_default(13))
    return image


if __name__ == "__main__":
    PICTURE.write_bytes(encode(sheet()))
