"""The aliases that signatures share."""

import os
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


class SupportsArrayInterface(Protocol):
    @property
    def __array_interface__(self) -> Any: ...


Pixels: TypeAlias = NDArray[np.uint8]
Array: TypeAlias = NDArray[Any] | SupportsDLPack
ImageLike: TypeAlias = Array | SupportsArrayInterface
Path: TypeAlias = str | os.PathLike[str]
Encoded: TypeAlias = bytes | bytearray | memoryview | Array | Path

Size: TypeAlias = tuple[int, int]  # height, width
Rect: TypeAlias = tuple[int, int, int, int]  # top, left, height, width
Box: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom

Interpolation: TypeAlias = Literal["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"]
Flip: TypeAlias = Literal["none", "horizontal", "vertical", "both"]
DType: TypeAlias = Literal["uint8", "float32", "float16", "bfloat16"]
Layout: TypeAlias = Literal["nchw", "nhwc"]
ChannelOrder: TypeAlias = Literal["rgb", "bgr"]
Scaling: TypeAlias = Literal["divide", "multiply", "none"]
PaddingMode: TypeAlias = Literal["constant", "edge", "reflect", "symmetric"]
OnError: TypeAlias = Literal["fail", "skip"]
Sharding: TypeAlias = Literal["pad", "drop", "exact"]
