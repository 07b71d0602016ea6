"""Lanefeed for torchvision's ImageFolder.

`accelerate(dataset)` speeds up any recipe in any loader. `DataLoader` does the whole job on
Lanefeed's threads, for the recipes that it knows in full.
"""

from .._public import publish as _publish
from ._accelerate import accelerate
from ._data_loader import DataLoader

__all__ = ["DataLoader", "accelerate"]

_publish(globals(), __all__)
