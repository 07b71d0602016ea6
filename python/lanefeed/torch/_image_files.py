"""A data set of any image files, with any targets."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torchvision.datasets import DatasetFolder, VisionDataset
from torchvision.datasets.folder import pil_loader

from .._checks import check_function, check_type
from .._errors import ArgumentError
from .._sources import NO_LABEL
from .._types import Path


class ImageFiles(DatasetFolder):  # type: ignore[misc,unused-ignore]
    """A map-style data set whose sample i is (the image at `paths[i]`, `targets[i]`).

    It opens a file as `Image.open(path).convert("RGB")` does, and reads its samples as
    torchvision's ImageFolder does. So it works in torch's DataLoader, in Lanefeed's, and under
    `accelerate`. Its list of (path, target) pairs is `samples`.

    A target may be of any kind: a number, a caption, a dict, or a row of an array or tensor.
    Without `targets`, each is NO_LABEL. Relative paths start from `root`.

    Raises ArgumentError for a bad argument. No file is opened until its sample is taken. It is as
    thread-safe as its transforms.
    """

    samples: list[tuple[str, Any]]
    targets: list[Any]

    def __init__(
        self,
        paths: Iterable[Path],
        targets: Iterable[Any] | None = None,
        transform: Callable[..., Any] | None = None,
        target_transform: Callable[..., Any] | None = None,
        *,
        root: Path = "",
    ) -> None:
        files = files_of(paths, "paths", root)
        _check_list(() if targets is None else targets, "targets")
        for name, function in (("transform", transform), ("target_transform", target_transform)):
            if function is not None:
                check_function(function, name)
        folder = os.path.expanduser(_text_of(root, "root"))
        # DatasetFolder's own would list a folder.
        VisionDataset.__init__(self, folder, transform=transform, target_transform=target_transform)
        self.targets = [NO_LABEL] * len(files) if targets is None else _rows_of(targets)
        if len(self.targets) != len(files):
            raise ArgumentError(f"there are {len(files)} paths, but {len(self.targets)} targets")
        self.samples = list(zip(files, self.targets, strict=True))
        self.loader = pil_loader


def files_of(paths: Iterable[Path], name: str, root: Path) -> list[str]:
    _check_list(paths, name)
    folder = os.path.expanduser(_text_of(root, "root"))
    return [os.path.join(folder, _text_of(path, "a path")) for path in paths]


def _check_list(values: Any, name: str) -> None:
    check_type(values, Iterable, name, "a list with an entry for each image")
    if isinstance(values, str | bytes):
        raise ArgumentError(f"{name} is one string: give a list, with one for each image")


def _text_of(path: Any, name: str) -> str:
    try:
        return os.fsdecode(path)
    except TypeError:
        raise ArgumentError(f"{name} cannot be {path!r:.80}: give a string or a Path") from None


def _rows_of(targets: Any) -> list[Any]:
    if isinstance(targets, torch.Tensor):
        return [row.clone() for row in targets]  # a view would be pickled with all the other rows
    # A pandas DataFrame would give the names of its columns.
    return list(targets.to_numpy() if hasattr(targets, "columns") else targets)
