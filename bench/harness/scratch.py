"""Inputs that are made once, and kept."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path


def kept(path: Path, make: Callable[[Path], None]) -> Path:
    """Fills the folder under another name, so that an interrupted run leaves no half of one."""
    if not path.exists():
        partial = path.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        make(partial)
        os.sync()  # dirty pages cannot be dropped from the cache
        partial.rename(path)
    return path
