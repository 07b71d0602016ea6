"""Makes what torchvision's loader raises for a bad file a DataError too, at next to no cost."""

import os
import threading
import traceback
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from torchvision.datasets.folder import pil_loader

from ..pil._errors import raise_as_data_error
from ._hooks.table import Hook, Installer

Result = TypeVar("Result")


class _Depth(threading.local):
    calls = 0


_depth = _Depth()


def _joining(original: Any) -> Any:
    @wraps(original)
    def load(path: Any) -> Any:
        try:
            return original(path)
        except Exception as error:
            if _depth.calls:
                raise_as_data_error(error, os.fspath(path))
            raise

    return load


# The default loader looks this name up for each file.
_installer = Installer(
    [Hook("torchvision.datasets.folder", "pil_loader", _joining, ())], lambda: _depth.calls
)


def with_data_errors(function: Callable[..., Result], *arguments: Any) -> Result:
    _installer.enter()
    _depth.calls += 1
    try:
        return function(*arguments)
    except Exception as error:
        # For a folder that was given pil_loader itself.
        frames = traceback.walk_tb(error.__traceback__)
        if any(frame.f_code is pil_loader.__code__ for frame, _ in frames):
            raise_as_data_error(error, None)
        raise
    finally:
        _depth.calls -= 1
        _installer.leave()
