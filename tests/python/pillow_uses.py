"""Things to do to a Pillow image, with random arguments, of which some are wrong.

Each takes the image, a `Draws` and another image. Two equal `Draws` give the same arguments.
"""

import copy
import io
import pickle
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageOps, ImageStat

Use = Callable[[Image.Image, "Draws", Image.Image], Any]


class Draws(random.Random):
    def one(self, *choices: Any) -> Any:
        return self.choice(choices)

    def mostly(self, usual: Any, *odd: Any) -> Any:
        return usual if self.random() < 0.85 else self.choice(odd)

    def size(self) -> Any:
        width, height = self.randint(1, 150), self.randint(1, 150)
        return self.mostly(
            (width, height),
            [width, height],
            (np.int64(width), height),
            (1, 400),
            (width, 0),
            (width + 0.5, height),
            (-1, height),
        )

    def inner_box(self, image: Image.Image) -> tuple[int, int, int, int]:
        left, top = self.randint(0, image.width // 2), self.randint(0, image.height // 2)
        right = self.randint(min(left + 1, image.width), image.width)
        return left, top, right, self.randint(min(top + 1, image.height), image.height)

    def box(self, image: Image.Image) -> Any:
        box = self.inner_box(image)
        moved = tuple(edge + self.randint(-40, 40) for edge in box)
        blurred = tuple(edge + self.one(0.5, 0.25, self.random()) for edge in box)
        far = (300, 300, 320, 330)
        usual = self.one(box, box, box, moved, blurred)
        return self.mostly(usual, None, list(box), np.array(box), box[:3], far, (0, 0, *image.size))

    def resample(self) -> Any:
        return self.mostly(self.randint(0, 5), None, Image.Resampling.BICUBIC, 6, 9, 2.0, "box")

    def warp_resample(self) -> Any:
        return self.mostly(self.one(0, 2, 3), Image.Resampling.BILINEAR, 1, None)

    def color(self) -> Any:
        triple = tuple(self.randint(0, 255) for _ in range(3))
        usual = self.one(None, triple, self.randint(0, 255))
        return self.mostly(usual, "teal", (300, -4, 7), (9,), (1, 2, 3, 4), 1.5, 70000, "no colour")

    def matrix(self) -> Any:
        a, b, d, e = (self.uniform(-0.4, 0.4) for _ in range(4))
        c, f = self.uniform(-30, 30), self.uniform(-30, 30)
        usual = self.one(
            (1 + a, b, c, d, 1 + e, f),
            (1, b, 0, 0, 1, 0),
            [1, 0, round(c), 0, 1, f],
            (2, 0, c, 0, e, 9),
        )
        single = tuple(map(np.float32, usual))
        return self.mostly(usual, single, (0,) * 6, (*usual, 1), usual[:5], None, (1e9, *usual[1:]))

    def lut(self, image: Image.Image) -> Any:
        levels = list(self.randbytes(256 * len(image.getbands())))
        scale = self.uniform(-1, 3)
        wide = [3 * level - 200 for level in levels]
        usual = self.one(levels, wide, lambda level: level * scale)
        halves = [level / 2 for level in levels]
        return self.mostly(usual, tuple(levels), halves, np.array(levels), levels[1:], str)

    def filter(self) -> Any:
        usual = self.one(
            ImageFilter.GaussianBlur(self.uniform(0.1, 4)),
            ImageFilter.GaussianBlur((self.randint(0, 3), self.uniform(0, 3))),
            ImageFilter.SMOOTH,
        )
        blurs = [ImageFilter.GaussianBlur(radius) for radius in (0, -1, 200, np.float32(2), [1, 2])]
        others = ImageFilter.SMOOTH(), ImageFilter.MedianFilter(), ImageFilter.BoxBlur(2)
        return self.mostly(usual, *blurs, *others, ImageFilter.GaussianBlur, 7)

    def place(self, image: Image.Image) -> tuple[int, int]:
        return self.randint(0, image.width), self.randint(-2, image.height)


def resize(image: Image.Image, draw: Draws, other: Image.Image) -> Any:
    box = draw.one(None, None, draw.box(image))
    size = draw.size()
    if draw.random() < 0.15:
        left, top, right, bottom = box = draw.inner_box(image)
        size = draw.one((right - left, bottom - top), (right - left, 50), image.size)
    return image.resize(size, draw.resample(), box, draw.mostly(None, 1, 2.0, 0.5))


def transform(image: Image.Image, draw: Draws, other: Image.Image) -> Any:
    tilt = draw.one(0.002, 0.002, 0.05)
    perspective = (1.1, 0.1, draw.uniform(-9, 9), -0.1, 0.9, 3, draw.uniform(-tilt, tilt), tilt / 3)
    method, data = draw.one(
        (Image.Transform.AFFINE, draw.matrix()),
        (Image.Transform.AFFINE, draw.matrix()),
        (Image.Transform.PERSPECTIVE, perspective),
        (Image.Transform.EXTENT, draw.box(image)),
        (draw.one(Image.Transform.QUAD, 7), perspective),
    )
    size = draw.one(image.size, draw.size())
    return image.transform(size, method, data, draw.warp_resample(), fillcolor=draw.color())


def rotate(image: Image.Image, draw: Draws, other: Image.Image) -> Any:
    angle = draw.one(draw.uniform(-180, 180), 90 * draw.randint(0, 3), 45)
    center = draw.mostly(None, (3, 4.5))
    return image.rotate(angle, draw.warp_resample(), draw.one(0, 1), center, None, draw.color())


def convert(image: Image.Image, draw: Draws, other: Image.Image) -> Any:
    mode = draw.mostly(draw.one("RGB", "RGB", "L"), "RGBA", "P", "1", "HSV", "CMYK", None, "no")
    matrix = (0.5, 0.5, 0.1, 3) * (3 if mode == "RGB" else 1)
    return image.convert(mode, **draw.mostly({}, {"dither": 0}, {"matrix": matrix}))


def use_pixel_access(image: Image.Image, draw: Draws, other: Image.Image) -> Any:
    """The access object is older than one copy, and is used after a change of size or none."""
    access = image.load()
    before = image.copy()
    if draw.random() < 0.3:
        image.thumbnail((50, 50))
        return before, access[0, 0]
    access[0, 0] = access[image.width - 1, 0]
    return before, image.copy(), access[draw.place(image)]


def draw_twice(image: Image.Image, draw: Draws, other: Image.Image) -> Any:
    """A canvas writes the pixels without a word to the image."""
    canvas = ImageDraw.Draw(image)
    canvas.line(draw.inner_box(image), "red", 3)
    between = image.resize((70, 70))
    canvas.rectangle(draw.inner_box(image), "white")
    return between, image.resize((70, 70))


def save(image: Image.Image, draw: Draws, other: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, draw.one("BMP", "JPEG"))
    return file.getvalue()


def leave(image: Image.Image, draw: Draws, other: Image.Image) -> None:
    with image:
        pass


def as_array(image: Image.Image, draw: Draws, other: Image.Image) -> Any:
    """Writing an array must not reach the image."""
    array = draw.one(np.array, np.asarray)(image)
    result = array.shape, array.dtype, array.strides, array.flags.writeable, array.tobytes()
    if array.flags.writeable:
        array[...] = 1
    return result


def enhance(image: Image.Image, draw: Draws, other: Image.Image) -> Any:
    kind = draw.one("Color", "Contrast", "Brightness", "Sharpness")
    return getattr(ImageEnhance, kind)(image).enhance(draw.uniform(0, 2))


def change_info(image: Image.Image, draw: Draws, other: Image.Image) -> None:
    key, value = draw.one(("mark", draw.random()), ("list", [1]), ("transparency", 7))
    image.info[key] = value


# Those that can stay lazy.
NOTED: dict[str, Use] = {
    "convert": convert,
    "copy": lambda i, d, o: d.one(type(i).copy, copy.copy)(i),
    "crop": lambda i, d, o: i.crop(d.box(i)),
    "filter": lambda i, d, o: i.filter(d.filter()),
    "histogram": lambda i, d, o: i.histogram(d.mostly(None, Image.new("L", i.size, 9))),
    "point": lambda i, d, o: i.point(d.lut(i), d.mostly(None, "L", "1", "F")),
    "resize": resize,
    "rotate": rotate,
    "transform": transform,
    "transpose": lambda i, d, o: i.transpose(d.mostly(d.randint(0, 6), 7, 1.0)),
    "ImageOps": lambda i, d, o: d.one(
        lambda: ImageOps.autocontrast(i, d.one(0, 5)),
        lambda: ImageOps.equalize(i),
        lambda: ImageOps.invert(i),
        lambda: ImageOps.posterize(i, d.randint(1, 8)),
        lambda: ImageOps.solarize(i, d.randint(0, 256)),
        lambda: ImageOps.exif_transpose(i),
        lambda: ImageOps.fit(i, d.size()),
        lambda: ImageOps.contain(i, d.size()),
    )(),
}

CHANGES: dict[str, Use] = {
    "alpha_composite": lambda i, d, o: i.alpha_composite(o.convert("RGBA")),
    "apply_transparency": lambda i, d, o: i.apply_transparency(),
    "draft": lambda i, d, o: i.draft(d.one(None, "L", "RGB"), d.one(None, (30, 30), i.size)),
    "frombytes": lambda i, d, o: (i.load(), i.frombytes(i.tobytes()[::-1]))[1],
    "load": use_pixel_access,
    "paste": lambda i, d, o: i.paste(d.one(o, o, i, 77), d.one((3, 4), (0, 0, 9, 9))),
    "putalpha": lambda i, d, o: i.putalpha(d.one(99, o)),
    "putdata": lambda i, d, o: i.putdata([5] * min(i.width, 9)),
    "putpalette": lambda i, d, o: i.putpalette(d.randbytes(768)),
    "putpixel": lambda i, d, o: i.putpixel(d.place(i), 9),
    "thumbnail": lambda i, d, o: i.thumbnail((d.randint(9, 120), 90), d.resample(), d.one(None, 2)),
    "ImageDraw": draw_twice,
    "exif_transpose": lambda i, d, o: ImageOps.exif_transpose(i, in_place=True),
    "info": change_info,
}

OTHERS: dict[str, Use] = {
    "close": lambda i, d, o: i.close() if d.random() < 0.3 else None,
    # Pillow leaves half of a 16-bit result unwritten.
    "effect_spread": lambda i, d, o: i.mode != "I;16" and i.effect_spread(0),
    "entropy": lambda i, d, o: str(i.entropy()),
    "getbands": lambda i, d, o: i.getbands(),
    "getbbox": lambda i, d, o: i.getbbox(),
    "getchannel": lambda i, d, o: i.getchannel(d.one(0, "G")),
    "getcolors": lambda i, d, o: i.getcolors(),
    "getdata": lambda i, d, o: list(i.getdata())[:99],
    "get_flattened_data": lambda i, d, o: i.get_flattened_data()[:99],
    "getexif": lambda i, d, o: dict(i.getexif()),
    "getextrema": lambda i, d, o: i.getextrema(),
    "getim": lambda i, d, o: type(i.getim()),
    "getpalette": lambda i, d, o: i.getpalette(),
    "getpixel": lambda i, d, o: i.getpixel(d.place(i)),
    "getprojection": lambda i, d, o: i.getprojection(),
    "getxmp": lambda i, d, o: i.getxmp(),
    "quantize": lambda i, d, o: i.quantize(8, Image.Quantize.FASTOCTREE),
    "reduce": lambda i, d, o: i.reduce(d.randint(1, 3), d.one(None, d.inner_box(i))),
    "remap_palette": lambda i, d, o: i.remap_palette([2, 0, 1]),
    "save": save,
    "seek": lambda i, d, o: i.seek(d.one(0, 0, 1)),
    "split": lambda i, d, o: i.split(),
    "tell": lambda i, d, o: i.tell(),
    "tobitmap": lambda i, d, o: i.tobitmap(),
    "tobytes": lambda i, d, o: i.tobytes(*d.one((), ("raw", "BGR"), ("raw", i.mode, 0, -1))),
    "verify": lambda i, d, o: i.verify(),
    "==": lambda i, d, o: (i == o, o == i, i != o, i == i.copy(), i.copy() == i.copy(), i == 1),
    "attributes": lambda i, d, o: (i.size, i.mode, i.format, i.readonly, i.has_transparency_data),
    "blend": lambda i, d, o: Image.blend(i, o.resize(i.size), 0.3),
    "deepcopy": lambda i, d, o: copy.deepcopy(i),
    "merge": lambda i, d, o: Image.merge("RGB", [i.convert("L")] * 3),
    "numpy": as_array,
    "pickle": lambda i, d, o: pickle.loads(pickle.dumps(i, d.randint(0, 5))),
    "with": leave,
    "ImageChops": lambda i, d, o: ImageChops.difference(o, i),
    "ImageEnhance": enhance,
    "ImageOps.expand": lambda i, d, o: ImageOps.expand(i, d.randint(0, 9), d.color()),
    "ImageStat": lambda i, d, o: ImageStat.Stat(i).sum,
}
