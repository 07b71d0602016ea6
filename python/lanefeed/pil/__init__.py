"""Pillow images that put their work off, and then do it natively. It needs Pillow, but no torch."""

from .. import _public
from ._opening import open as open

# A star import would hide the built-in `open`.
__all__: list[str] = []

_public.publish(globals(), ["open"])
