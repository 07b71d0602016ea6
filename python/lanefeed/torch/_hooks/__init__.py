"""Importing this fills the table of hooks. table.py says what a hook is."""

from . import compose, draws, pillow, torchvision, transformers
from .table import current, installer

__all__ = ["compose", "current", "draws", "installer", "pillow", "torchvision", "transformers"]
