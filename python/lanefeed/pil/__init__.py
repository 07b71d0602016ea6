"""Pillow images that put their work off, and then do it natively. It needs Pillow, but no torch."""

from .._public import publish
from ._opening import open

__all__ = ["open"]

publish(globals(), __all__)
