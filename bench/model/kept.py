"""Keeps what is slow to make under build/, by a digest of all that it depends on."""

import hashlib
import os
import pickle
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from harness.paths import BUILD

Result = TypeVar("Result")
KEPT = BUILD / "model"


def digest(*inputs: object) -> str:
    """A path counts by its file's bytes, and anything else by its `repr`."""
    parts = (
        part.read_bytes() if isinstance(part, Path) else repr(part).encode() for part in inputs
    )
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[
        :32
    ]


def kept_file(name: str, make: Callable[[Path], object]) -> Path:
    """If it is missing, `make` writes it. It appears whole or not at all."""
    path = KEPT / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            make(Path(folder, path.name))
            os.replace(Path(folder, path.name), path)
    return path


def kept(kind: str, key: str, make: Callable[[], Result]) -> Result:
    path = kept_file(f"{kind}/{key}", lambda file: file.write_bytes(pickle.dumps(make())))
    return cast(Result, pickle.loads(path.read_bytes()))
