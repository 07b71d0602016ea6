"""The work that lazy images have put off: a tree of ops, with a JPEG or pixels at its root.

What a node stands for never changes, so any number of images and threads may share it.
"""

import io
from typing import Any

import numpy as np
import PIL.Image
import PIL.JpegImagePlugin

from .. import _core
from .._index import SeekIndex
from .._types import Layout, Pixels
from ._context import count_for_pillow, current, current_tally
from ._version import RESIZE_ORDER, knows_jpeg

# A name and its values, as python/src/ops.cpp reads them.
Op = tuple[Any, ...]
# As in Pillow, (width, height).
Sides = tuple[int, int]

CHANNELS = {"L": 1, "RGB": 3}
# A native list holds 64 ops.
_MAX_DEPTH = 48
# A node keeps its pixels once this many runs have passed through it. The decoder remembers what
# it made of the last JPEG, so that one's second run is cheap without.
_OP_RUNS, _JPEG_RUNS = 1, 2


class Node:
    """An RGB or L image: `pixels`, or else `jpeg` decoded, or else `op` applied to `parent`."""

    __slots__ = ("depth", "jpeg", "mode", "op", "parent", "pixels", "runs_left", "size")

    def __init__(self, size: Sides, mode: str, parent: "Node | None" = None, op: Op = ()) -> None:
        self.size = size
        self.mode = mode
        self.parent = parent
        self.op = op
        self.depth: int = 0 if parent is None or parent.pixels is not None else parent.depth + 1
        self.pixels: Pixels | None = None
        self.jpeg: Any = None
        self.runs_left = _OP_RUNS

    def then(self, op: Op, size: Sides | None = None, mode: str | None = None) -> "Node":
        if self.depth >= _MAX_DEPTH:
            self.kept_pixels()
        return Node(size or self.size, mode or self.mode, self, op)

    def expect_reuse(self) -> None:
        """Makes the first run through this node keep its pixels, and not only a later one."""
        self.runs_left = 0

    def kept_pixels(self) -> Pixels:
        """An HWC array, which nobody may write."""
        pixels = self.pixels
        if pixels is None:
            pixels = np.empty((self.size[1], self.size[0], CHANNELS[self.mode]), np.uint8)
            self.run(pixels, "nhwc", None, keeping=True)
            self.pixels = pixels
            self.parent = self.jpeg = None
        return pixels

    def run(self, out: Any, layout: Layout, normalize: object, *, keeping: bool = False) -> None:
        """Writes the image into `out`, from the nearest node that has pixels or is worth them."""
        ops: list[Op] = []
        node = self
        # The nodes above one that is being kept for its second run have all had a first.
        may_keep = not keeping or self.runs_left > 0
        while True:
            # Another thread sets the pixels before it drops these two.
            parent, jpeg = node.parent, node.jpeg
            source = node.pixels
            shared = node.runs_left <= 0 and (may_keep or parent is None)
            if source is None and shared and not (keeping and node is self):
                source = node.kept_pixels()
            node.runs_left -= 1
            if source is not None or parent is None:
                break
            ops.append(node.op)
            node = parent
        ops.reverse()

        arguments = (ops, CHANNELS[self.mode], RESIZE_ORDER, out, layout, normalize)
        if source is None and not jpeg.run(*arguments):
            count_for_pillow("decoding a JPEG with irregular data")
            source = node.pixels = _decoded_by_pillow(jpeg.data())
        if source is not None:
            _core.run_ops(source, *arguments)
        if (tally := current_tally()) is not None:
            for op in ops:
                tally.native[op[0]] += 1


def node_of_pixels(image: PIL.Image.Image) -> Node:
    """A copy of an RGB or L image as it is now."""
    pixels = _pixels_of(image)
    node = Node(image.size, image.mode)
    node.pixels = pixels
    return node


def node_of_jpeg(data: bytes, size: Sides, mode: str, index: SeekIndex | None) -> Node | None:
    """None unless the file is sound from end to end, so that Pillow could not fail on it.

    Without an `index`, it takes that of the call in progress.
    """
    if not knows_jpeg():
        return None
    settings = current.calls[-1]
    jpeg = _core.checked_jpeg(data, *size, CHANNELS[mode], index or (settings and settings.index))
    if jpeg is None:
        return None
    if settings is not None and settings.tally is not None:
        settings.tally.native["decode"] += 1
    node = Node(size, mode)
    node.jpeg = jpeg
    node.runs_left = _JPEG_RUNS
    return node


def _pixels_of(image: PIL.Image.Image) -> Pixels:
    data = image.tobytes()
    return np.frombuffer(data, np.uint8).reshape(image.height, image.width, CHANNELS[image.mode])


def _decoded_by_pillow(data: bytes) -> Pixels:
    return _pixels_of(PIL.JpegImagePlugin.JpegImageFile(io.BytesIO(data)))
