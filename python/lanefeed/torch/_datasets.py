"""What Lanefeed needs to know of a torchvision data set."""

import operator
import os
from dataclasses import dataclass
from typing import Any

import torchvision
from torch.utils.data import ConcatDataset, Subset
from torchvision.datasets import DatasetFolder
from torchvision.datasets.folder import default_loader, pil_loader

from .._catalogs import ImageList
from .._errors import ArgumentError
from .._sources import Source
from ._augmented import append_any
from ._recipe import Recipe, describe, split

USE_ACCELERATE = "use torch.utils.data.DataLoader(lanefeed.torch.accelerate(dataset), ...)"


def check_folder(dataset: Any) -> None:
    """It must be a folder whose files are opened as Pillow's RGB."""
    if isinstance(dataset, str | os.PathLike | Source):
        raise ArgumentError(
            "the data set must be torchvision.datasets.ImageFolder(path, transform), and not a "
            "path or a source, which are for lanefeed.open_catalog and lanefeed.Loader"
        )
    if not isinstance(dataset, DatasetFolder):
        raise ArgumentError(
            f"the data set is a {type(dataset).__name__}, not a torchvision ImageFolder, or a "
            f"Subset or ConcatDataset of them: {_way_round(dataset)}"
        )
    uses_pillow = dataset.loader is default_loader and torchvision.get_image_backend() == "PIL"
    if not uses_pillow and dataset.loader is not pil_loader:
        raise ArgumentError(
            f"the data set opens its files with {describe(dataset.loader)}, and Lanefeed can "
            "replace only torchvision's default loader on Pillow: leave `loader` out, or call "
            "lanefeed.decode in yours"
        )


def _way_round(dataset: Any) -> str:
    for name, value in getattr(dataset, "__dict__", {}).items():
        is_ours = isinstance(value, DatasetFolder | Subset | ConcatDataset)
        if is_ours or type(value).__name__ == "Accelerated":
            return (
                f"it wraps one, in `{name}`. Give the ImageFolder the transform, and select from "
                "it with torch.utils.data.Subset; or keep torch's DataLoader, and call accelerate "
                "on it, after or before you wrap it"
            )
    return f"for others, {USE_ACCELERATE}, or lanefeed.Loader with a FunctionSource"


def has_integer_targets(samples: list[Any]) -> bool:
    return all(type(target) is int for _, target in samples)


def catalog_of(samples: list[Any]) -> ImageList:
    """Its paths start from the folder that they share, so states and index files survive a move."""
    paths = [os.fsdecode(path) for path, _ in samples]
    shared = os.path.commonprefix(paths)  # noqa: RUF071  # commonpath is far slower
    root = shared[: shared.rfind("/") + 1]
    names = (path[len(root) :].lstrip("/") for path in paths) if root else paths
    if not has_integer_targets(samples):
        return ImageList(names, root=root)
    return ImageList(zip(names, (target for _, target in samples), strict=True), root=root)


def copy_of(dataset: Any) -> Any:
    """Shallow, and without the hooks for pickling, which may drop what the copy needs."""
    other = object.__new__(type(dataset))
    other.__dict__.update(dataset.__dict__)
    return other


@dataclass(frozen=True)
class Contents:
    """All that the loader uses of a data set, so that two are equal if nothing has changed."""

    samples: list[Any]
    recipe: Recipe
    target_transform: Any


def read_contents(dataset: Any) -> Contents:
    """Raises ArgumentError for whatever cannot be done natively."""
    dataset = getattr(dataset, "_lanefeed_wrapped", dataset)
    if type(dataset) is Subset:
        whole = read_contents(dataset.dataset)
        indices = dataset.indices
        indices = indices.tolist() if hasattr(indices, "tolist") else indices
        samples = [whole.samples[operator.index(index)] for index in indices]
        return Contents(samples, whole.recipe, whole.target_transform)
    if type(dataset) is ConcatDataset:
        parts = [read_contents(part) for part in dataset.datasets]
        recipe, target_transform = parts[0].recipe, parts[0].target_transform
        if any(p.recipe != recipe or p.target_transform != target_transform for p in parts):
            raise ArgumentError(
                f"the parts of the ConcatDataset have different transforms: {USE_ACCELERATE}"
            )
        return Contents([s for part in parts for s in part.samples], recipe, target_transform)

    check_folder(dataset)
    for method in ("__getitem__", "__getitems__", "__len__"):
        if getattr(type(dataset), method, None) is not getattr(DatasetFolder, method, None):
            raise ArgumentError(
                f"{type(dataset).__name__} has its own {method}, which would not be called: "
                f"{USE_ACCELERATE}"
            )
    parts_of = split(dataset.transform, append_any)
    if parts_of.rest:
        raise ArgumentError(
            f"the step {describe(parts_of.rest[0])} {parts_of.reason}. To keep the recipe as it "
            f"is, {USE_ACCELERATE}"
        )
    return Contents(list(dataset.samples), parts_of.recipe, dataset.target_transform)
