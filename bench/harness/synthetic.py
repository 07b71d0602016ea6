"""Makes JPEGs of about the sizes of ImageNet's, for a host that has no photos."""

from pathlib import Path

import numpy as np
from PIL import Image

from .photos import SYNTHETIC
from .scratch import kept

COUNT, CLASSES = 250, 10
SIZES = [(500, 375), (500, 375), (375, 500), (500, 333), (640, 480)]


def picture(width: int, height: int, rng: np.random.Generator) -> Image.Image:
    """Noise whose amplitude falls with its frequency, as a photo's does."""
    frequency = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width))
    frequency[0, 0] = np.inf
    spectrum = np.fft.rfft2(rng.normal(size=(4, height, width)))
    planes = np.fft.irfft2(spectrum / frequency ** rng.uniform(1.0, 1.4), (height, width))
    planes /= planes.std()
    levels = 120 + 50 * planes[0] + 12 * planes[1:]
    return Image.fromarray(levels.transpose(1, 2, 0).clip(0, 255).astype(np.uint8))


def make(folder: Path) -> None:
    for number in range(COUNT):
        path = folder / str(number % CLASSES) / f"{number}.jpg"
        path.parent.mkdir(exist_ok=True)
        image = picture(*SIZES[number % len(SIZES)], np.random.default_rng(number))
        image.save(path, quality=96, subsampling="4:4:4" if number % 4 else "4:2:0")


if __name__ == "__main__":
    kept(SYNTHETIC, make)
