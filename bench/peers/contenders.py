"""Each resizer behind one interface: an image in its own best form, resized on one thread.

Every call computes its weights. Imports are late, since each contender has its own process.
"""

import ctypes
import os
from collections.abc import Callable
from importlib import metadata
from typing import Any, NamedTuple

from shapes import Size


class Job(NamedTuple):
    run: Callable[[], Any]
    # From what `run` returned to packed RGB.
    to_bytes: Callable[[Any], bytes]


def bridge() -> ctypes.CDLL:
    library = ctypes.CDLL(os.environ["LANEFEED_BRIDGE"])
    library.bridge_new.restype = ctypes.c_void_p
    return library


def lanefeed(data: bytes, size: Size, output: Size, kind: str) -> Job | None:
    library = bridge()
    number = ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"].index(kind)
    resizer = ctypes.c_void_p(library.bridge_new(number))
    out = ctypes.create_string_buffer(output[0] * output[1] * 3)
    resize = library.bridge_resize
    return Job(lambda: resize(resizer, data, *size, out, *output), lambda _: out.raw)


def pillow(data: bytes, size: Size, output: Size, kind: str) -> Job | None:
    from PIL import Image

    image = Image.frombytes("RGB", size, data)
    resample = Image.Resampling[kind.upper()]
    return Job(lambda: image.resize(output, resample), lambda result: bytes(result.tobytes()))


def pic_scale(data: bytes, size: Size, output: Size, kind: str) -> Job | None:
    import pic_scale as peer
    from PIL import Image

    image = Image.frombytes("RGB", size, data)
    resample = getattr(peer.Resampling, kind.upper())
    return Job(
        lambda: peer.resize(image, output, resample, workers=1),
        lambda result: bytes(result.tobytes()),
    )


def cykooz(data: bytes, size: Size, output: Size, kind: str) -> Job | None:
    import cykooz_resizer as peer

    names = {"bilinear": "bilinear", "bicubic": "catmull_rom", "lanczos": "lanczos3"}
    options = peer.ResizeOptions(peer.ResizeAlg.convolution(peer.FilterType[names[kind]]))
    source = peer.ImageData(*size, peer.PixelType.U8x3, data)
    out = peer.ImageData(*output, peer.PixelType.U8x3)
    resizer = peer.Resizer()
    return Job(lambda: resizer.resize(source, out, options), lambda _: bytes(out.get_buffer()))


def torch_uint8(data: bytes, size: Size, output: Size, kind: str) -> Job | None:
    import torch

    torch.set_num_threads(1)
    # Channels last is its fast path.
    hwc = torch.frombuffer(bytearray(data), dtype=torch.uint8).view(1, size[1], size[0], 3)
    image = hwc.permute(0, 3, 1, 2)

    def run() -> Any:
        return torch.nn.functional.interpolate(image, output[::-1], mode=kind, antialias=True)

    try:
        run()
    except (NotImplementedError, ValueError):
        return None
    return Job(run, lambda result: bytes(result.permute(0, 2, 3, 1).numpy().tobytes()))


def opencv(data: bytes, size: Size, output: Size, kind: str) -> Job | None:
    import cv2
    import numpy

    cv2.setNumThreads(1)
    image = numpy.frombuffer(data, numpy.uint8).reshape(size[1], size[0], 3)
    flag = {
        "bilinear": cv2.INTER_LINEAR,
        "bicubic": cv2.INTER_CUBIC,
        "lanczos": cv2.INTER_LANCZOS4,
        "area": cv2.INTER_AREA,
    }[kind]
    return Job(lambda: cv2.resize(image, output, interpolation=flag), lambda r: bytes(r.tobytes()))


def opencv_area(data: bytes, size: Size, output: Size, kind: str) -> Job | None:
    """OpenCV's one antialiased filter, which is nearest in spirit to bilinear."""
    return opencv(data, size, output, "area") if kind == "bilinear" else None


class Contender(NamedTuple):
    prepare: Callable[[bytes, Size, Size, str], Job | None]
    package: str
    antialiased: bool = True
    x86_only: bool = False

    def version(self) -> str:
        return metadata.version(self.package)


CONTENDERS = {
    "Lanefeed": Contender(lanefeed, ""),
    "Pillow": Contender(pillow, "pillow"),
    "Pillow-SIMD": Contender(pillow, "pillow-simd", x86_only=True),
    "pic-scale": Contender(pic_scale, "pic-scale"),
    "cykooz.resizer": Contender(cykooz, "cykooz.resizer", x86_only=True),
    "torch": Contender(torch_uint8, "torch"),
    "OpenCV area": Contender(opencv_area, "opencv-python-headless"),
    "OpenCV": Contender(opencv, "opencv-python-headless", antialiased=False),
}
