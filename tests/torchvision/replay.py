"""Runs a case through Lanefeed, and through torchvision's own steps with Lanefeed's draws.

A step is a word: its name and numbers, with commas between. Enumerators count as in C++.

    resize,W,H,FILTER           fit,SHORTER,MAX_SIZE,FILTER (0 for none)
    center,W,H                  crop,W,H,LEFT,TOP,RIGHT,BOTTOM,IF_NEEDED,MODE,FILL,FILL,FILL,FILL
    zoom,W,H,FILTER,SCALE,SCALE,RATIO,RATIO (RandomResizedCrop)
    hflip,P    vflip,P    normalize,SCALING    stamp    transpose (two Lambdas)
"""

import random
import subprocess
from dataclasses import dataclass

import numpy as np
import PIL
import torch
from PIL import Image
from torchvision import transforms as v1
from torchvision.transforms import v2

PILLOW = int(PIL.__version__.split(".")[0])
FILTERS = [
    v1.InterpolationMode(name)
    for name in ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos")
]
PADDING_MODES = ["constant", "edge", "reflect", "symmetric"]
# As CMYK, four channels are filtered independently. As RGBA they would be premultiplied.
MODES = {1: "L", 3: "RGB", 4: "CMYK"}
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TRAIN = f"zoom,224,224,2,0.08,1,0.75,{4 / 3} hflip,0.5"
EVAL = "fit,256,0,2 center,224,224"


@dataclass
class Case:
    seed: int
    position: int
    size: tuple
    channels: int
    output_channels: int
    steps: str
    path: str = ""

    def line(self):
        numbers = (PILLOW, self.seed, self.position, *self.size, self.channels)
        return " ".join(map(str, (*numbers, self.output_channels, self.steps)))

    def image(self):
        if self.path:
            with Image.open(self.path) as image:
                return image.convert("RGB")
        count = self.size[0] * self.size[1] * self.channels
        noise = (np.arange(count, dtype=np.uint32) + np.uint32(self.seed)) * np.uint32(0x9E3779B1)
        noise = (noise ^ noise >> 15) * np.uint32(0x85EBCA6B) >> 24
        image = Image.frombytes(MODES[self.channels], self.size, noise.astype(np.uint8).tobytes())
        return image.convert(MODES[self.output_channels])


@dataclass
class Result:
    size: tuple
    draws: list
    data: bytes


class Driver:
    def __init__(self, program):
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def run(self, case):
        """Lanefeed's Result, or its error message."""
        self.process.stdin.write(f"{case.line()}\n{case.path}\n".encode())
        self.process.stdin.flush()
        status, _, rest = self.process.stdout.readline().decode().partition(" ")
        if status == "error":
            return rest.strip()
        if status != "ok":
            raise RuntimeError(f"the driver stopped at: {case}")
        width, height, count, *numbers = map(int, rest.split())
        draws = [numbers[i : i + 5] for i in range(0, len(numbers), 5)]
        return Result((width, height), draws, self.process.stdout.read(count))


def random_crop(image, numbers, draw):
    width, height, *padding, if_needed, mode = numbers[:8]
    fill = tuple(numbers[8:][: len(image.getbands())])
    step = v1.RandomCrop((height, width), padding, bool(if_needed), fill, PADDING_MODES[mode])

    def get_params(padded, size):
        v1.RandomCrop.get_params(padded, size)  # refuses an image that is too small
        # Padding that was needed is the same on both sides.
        x = draw[0] + (padded.width - image.width + padding[0] - padding[2]) // 2
        y = draw[1] + (padded.height - image.height + padding[1] - padding[3]) // 2
        assert 0 <= x <= padded.width - width and 0 <= y <= padded.height - height
        return y, x, height, width

    step.get_params = get_params
    cropped = step(image)
    return Image.frombytes(image.mode, cropped.size, cropped.tobytes())  # NumPy made CMYK RGBA


def random_resized_crop(image, numbers, draw):
    x, y, width, height, _ = draw
    assert 0 <= x <= image.width - width and 0 <= y <= image.height - height
    step = v1.RandomResizedCrop((numbers[1], numbers[0]), interpolation=FILTERS[numbers[2]])
    step.get_params = lambda *_: (y, x, height, width)
    return step(image)


def normalize(image, scaling):
    if scaling == 0:
        return v1.Compose([v1.ToTensor(), v1.Normalize(MEAN, DEVIATION)])(image)
    to_float = v2.ToDtype(torch.float32, scale=scaling == 1)
    return v2.Compose([v2.ToImage(), to_float, v2.Normalize(MEAN, DEVIATION)])(image)


def stamp(image):
    rows = np.asarray(image).reshape(image.height, -1)
    y, i = np.indices(rows.shape)
    return Image.frombytes(image.mode, image.size, (rows ^ (i + 7 * y).astype(np.uint8)).tobytes())


def apply(word, image, draw):
    name, *fields = word.split(",")
    n = [float(field) if "." in field else int(field) for field in fields]
    steps = {
        "resize": lambda: v1.Resize((n[1], n[0]), FILTERS[n[2]])(image),
        # Only v2 takes max_size alone.
        "fit": lambda: (v1 if n[0] else v2).Resize(n[0] or None, FILTERS[n[2]], n[1] or None)(
            image
        ),
        "center": lambda: v1.CenterCrop((n[1], n[0]))(image),
        "crop": lambda: random_crop(image, n, draw),
        "zoom": lambda: random_resized_crop(image, n, draw),
        "hflip": lambda: v1.RandomHorizontalFlip(float(draw[4] == 1))(image),
        "vflip": lambda: v1.RandomVerticalFlip(float(draw[4] == 2))(image),
        "normalize": lambda: normalize(image, n[0]),
        "stamp": lambda: stamp(image),
        "transpose": lambda: image.transpose(Image.Transpose.TRANSPOSE),
    }
    return steps[name]()


def replay(case, draws):
    """torchvision's Result."""
    image = case.image()
    for word, draw in zip(case.steps.split(), draws, strict=True):
        image = apply(word, image, draw)
    tensor = image if isinstance(image, torch.Tensor) else v1.PILToTensor()(image)
    return Result((tensor.shape[2], tensor.shape[1]), draws, tensor.contiguous().numpy().tobytes())


def random_step(rng, side, grey):
    size = f"{side()},{side()}"
    resampling = rng.randrange(len(FILTERS))
    shorter = rng.randint(1, 24)
    padding = ",".join(str(rng.choice((0, rng.randint(1, 5), side()))) for _ in range(4))
    fill = [rng.randrange(256) for _ in range(4)]
    if grey or rng.random() < 0.3:
        fill = fill[:1] * 4
    crop = f"crop,{size},{padding},{int(rng.random() < 0.9)},{rng.randrange(4)}"
    return rng.choice(
        [
            f"resize,{size},{resampling}",
            f"fit,{shorter},{rng.choice((0, shorter + side()))},{resampling}",
            f"fit,0,{side() + 20},{resampling}",
            f"center,{size}",
            f"center,{size}",
            ",".join(map(str, (crop, *fill))),
            ",".join(map(str, (crop, *fill))),
            f"zoom,{size},{resampling},0.08,1,0.75,1.33",
            f"zoom,{size},{resampling},0.5,2,0.2,0.9",
            "hflip,0.8",
            "hflip,0.5",
            "vflip,0.8",
            "stamp",
            "transpose",
        ]
    )


def random_case(seed, longest):
    """Up to six steps in any order, with sides up to `longest`."""
    rng = random.Random(seed)

    def side():
        return rng.randint(1, 4) if rng.random() < 0.08 else rng.randint(5, longest)

    channels, output_channels = rng.choice([(1, 1), (1, 3), (3, 3), (3, 3), (4, 4)])
    steps = [random_step(rng, side, output_channels == 1) for _ in range(rng.randint(0, 6))]
    if output_channels == 3 and rng.random() < 0.3:
        steps += [f"normalize,{rng.randrange(3)}", *rng.choice([[], ["hflip,0.5"]])]
    return Case(
        seed, rng.randrange(99), (side(), side()), channels, output_channels, " ".join(steps)
    )
