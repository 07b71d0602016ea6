"""Lanefeed for PyTorch.

`accelerate(dataset)` speeds up any data set in any loader, `compile(transform)` does so for a
transform alone, and `compare(dataset)` checks the samples. `DataLoader` does the whole job on
Lanefeed's threads, for an ImageFolder, ImageFiles or MaskFiles with a recipe that it knows in full.
`Views` makes several results of one image, under any of these.
"""

from .._public import publish as _publish
from ._accelerate import accelerate
from ._compare import Comparison, compare
from ._compile import compile as compile
from ._data_loader import DataLoader
from ._image_files import ImageFiles
from ._mask_files import MaskFiles
from ._views import Views
from ._workers import worker_init_fn

# A star import must not hide the built-in `compile`.
__all__ = [
    "Comparison",
    "DataLoader",
    "ImageFiles",
    "MaskFiles",
    "Views",
    "accelerate",
    "compare",
    "worker_init_fn",
]

_publish(globals(), [*__all__, "compile"])
