"""DALI, with every operator on the CPU."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from nvidia import dali
from nvidia.dali import fn, types
from nvidia.dali.auto_aug import rand_augment, trivial_augment

NOTES = """DALI runs wholly on the CPU, with a thread for each CPU, which is not what it is built
    for: with a GPU it would decode and augment there. It decodes only the crop of each JPEG (but
    for DINOv2, whose views share one decode), resizes with antialiasing, and hands over its batches
    without a copy. Its own operators stand in for the augmentations, so its pixels differ from
    Pillow's: colour jitter is one pass of `color_twist`, RandAugment has a fixed magnitude and
    linear interpolation, and erasing fills with the mean colour, never with noise. Its threads wait
    for one another after each operator, so it may do better with larger batches."""
MEAN = [255 * value for value in (0.485, 0.456, 0.406)]
DEVIATION = [255 * value for value in (0.229, 0.224, 0.225)]


def versions() -> dict[str, str]:
    return {"DALI": dali.__version__}


# These functions build a graph. In it, `if chance(...)` is decided for each sample of each batch.
def chance(probability: float) -> Any:
    return fn.random.coin_flip(probability=probability, dtype=types.BOOL)


def around(centre: float, reach: float) -> Any:
    return fn.random.uniform(range=[centre - reach, centre + reach])


def flipped_crop(files: Any, size: int, kernel: Any = types.INTERP_LINEAR) -> Any:
    """With the flip, which costs least within the resize."""
    crops = fn.decoders.image_random_crop(files, random_area=[0.08, 1.0])
    flip = fn.random.coin_flip()
    return fn.resize_crop_mirror(crops, size=[size, size], interp_type=kernel, mirror=flip)


def jitter(images: Any, saturation: float, **more: Any) -> Any:
    light = {"brightness": around(1, 0.4), "contrast": around(1, 0.4)}
    return fn.color_twist(images, saturation=around(1, saturation), **light, **more)


def erase(images: Any, probability: float) -> Any:
    """On bytes, where it costs least. The mean colour is zero once it is normalized."""
    if chance(probability):
        area = fn.random.uniform(range=[0.02, 0.33])
        aspect = dali.math.exp(around(0, float(np.log(3.3))))
        shape = dali.math.min(dali.math.sqrt(fn.stack(area * aspect, area / aspect)), 1.0)
        anchor = (1 - shape) * fn.random.uniform(range=[0, 1], shape=[2])
        images = fn.erase(
            images, anchor=anchor, shape=shape, normalized=True, axis_names="HW", fill_value=MEAN
        )
    return images


def normalize(images: Any, **flip: Any) -> Any:
    return fn.crop_mirror_normalize(images, mean=MEAN, std=DEVIATION, output_layout="CHW", **flip)


def train(files: Any) -> list[Any]:
    return [normalize(flipped_crop(files, 224))]


def evaluation(files: Any) -> list[Any]:
    """Crops first, so that it neither decodes nor resizes the margins."""
    shape = fn.peek_image_shape(files, dtype=types.FLOAT)
    side = dali.math.min(shape[0], shape[1]) * (224 / 256)
    centres = fn.decoders.image_crop(files, crop_h=side, crop_w=side)
    return [normalize(fn.resize(centres, size=[224, 224]))]


def timm(files: Any) -> list[Any]:
    return [normalize(jitter(flipped_crop(files, 224), 0.4))]


def deit(files: Any) -> list[Any]:
    images = flipped_crop(files, 224, types.INTERP_CUBIC)
    for _ in range(2):
        if chance(0.5):  # as in timm, whose magnitude of 9 in 10 is DALI's 27 in 30
            images = rand_augment.rand_augment(images, n=1, m=27)
    return [normalize(erase(images, 0.25))]


def torchvision(files: Any) -> list[Any]:
    images = trivial_augment.trivial_augment_wide(flipped_crop(files, 176), fill_value=0)
    return [normalize(erase(images, 0.1))]


def view(photos: Any, size: int, area: list[float], blur: float, solarize: float = 0) -> Any:
    images = fn.random_resized_crop(
        photos, size=[size, size], random_area=area, interp_type=types.INTERP_CUBIC
    )
    if chance(0.8):
        images = jitter(images, 0.2, hue=around(0, 36))
    if chance(0.2):
        images = fn.saturation(images, saturation=0)
    if blur and chance(blur):
        images = fn.gaussian_blur(images, window_size=9, sigma=fn.random.uniform(range=[0.1, 2]))
    if solarize and chance(solarize):
        table = [min(level, 255 - level) for level in range(256)]
        images = fn.lookup_table(images, keys=list(range(256)), values=table, dtype=types.UINT8)
    return normalize(images, mirror=fn.random.coin_flip())


def dinov2(files: Any) -> list[Any]:
    photos = fn.decoders.image(files)
    large = [view(photos, 224, [0.32, 1], 0), view(photos, 224, [0.32, 1], 0.9, 0.2)]
    return large + [view(photos, 96, [0.05, 0.32], 0.5) for _ in range(8)]


GRAPHS: dict[str, Callable[[Any], list[Any]]] = {
    "train": train,
    "eval": evaluation,
    "timm": timm,
    "deit": deit,
    "torchvision": torchvision,
    "dinov2": dinov2,
}
RECIPES = tuple(GRAPHS)


class Epochs:
    """A pipeline has no end, so it goes on prefetching from one epoch into the next."""

    def __init__(self, pipeline: Any) -> None:
        pipeline.build()
        self.pipeline = pipeline

    def __iter__(self) -> Iterator[Any]:
        for _ in range(max(self.pipeline.epoch_size("photos") // self.pipeline.max_batch_size, 1)):
            *views, labels = (np.from_dlpack(output.as_tensor()) for output in self.pipeline.run())
            yield views if len(views) > 1 else views[0], labels[:, 0]


def make_loader(recipe: str, photos: Path, batch_size: int, workers: int) -> Epochs:
    def graph() -> tuple[Any, ...]:
        files, labels = fn.readers.file(
            file_root=str(photos), shuffle_after_epoch=True, name="photos"
        )
        return *GRAPHS[recipe](files), labels

    define = dali.pipeline_def(graph, enable_conditionals=True)
    return Epochs(define(batch_size=batch_size, num_threads=workers, device_id=None, seed=1))
