"""What Lanefeed needs to know of a data set of torchvision or timm."""

import bisect
import itertools
import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torchvision
from torch.utils.data import ConcatDataset, Subset
from torchvision.datasets import DatasetFolder
from torchvision.datasets.folder import default_loader, pil_loader

from .._catalogs import ImageList
from .._errors import ArgumentError
from .._sources import Source
from . import _pinned
from ._augmented import append_any, steps_of
from ._geometry import Unsupported
from ._mask_files import MaskFiles
from ._mask_recipe import MaskRecipe, part_from_masks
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
            f"the data set is a {type(dataset).__name__}, not a torchvision ImageFolder, timm's "
            f"ImageDataset, lanefeed.torch.ImageFiles or MaskFiles, or a Subset or ConcatDataset "
            f"of them: {_way_round(dataset)}"
        )
    uses_pillow = dataset.loader is default_loader and torchvision.get_image_backend() == "PIL"
    if not uses_pillow and dataset.loader is not pil_loader:
        raise ArgumentError(
            f"the data set opens its files with {describe(dataset.loader)}, and Lanefeed can "
            "replace only torchvision's default loader on Pillow: leave `loader` out, or "
            f"{USE_ACCELERATE}"
        )


def _way_round(dataset: Any) -> str:
    for name, value in getattr(dataset, "__dict__", {}).items():
        is_ours = isinstance(value, DatasetFolder | Subset | ConcatDataset)
        if is_ours or type(value).__name__ == "Accelerated":
            return (
                f"it wraps one, in `{name}`. Give the ImageFolder the transform, and select from "
                f"it with torch.utils.data.Subset; or {USE_ACCELERATE}, or call accelerate before "
                "you wrap it"
            )
    return (
        "if its images are files, give their paths and targets to lanefeed.torch.ImageFiles, or "
        f"their paths and masks to MaskFiles; or {USE_ACCELERATE}"
    )


def has_integer_targets(samples: list[Any]) -> bool:
    return all(type(target) is int and -(1 << 63) <= target < 1 << 63 for _, target in samples)


def catalog_of(samples: list[Any], *, has_masks: bool = False) -> ImageList:
    """Its paths start from the folder that they share, so states and index files survive a move."""
    root, names = _under_one_root(path for path, _ in samples)
    if has_masks:
        mask_root, masks = _under_one_root(mask for _, mask in samples)
        return ImageList(names, root=root, masks=masks, mask_root=mask_root or ".")
    if not has_integer_targets(samples):
        return ImageList(names, root=root)
    return ImageList(zip(names, (target for _, target in samples), strict=True), root=root)


def _under_one_root(files: Iterable[Any]) -> tuple[str, Iterable[str]]:
    paths = [os.fsdecode(path) for path in files]
    shared = os.path.commonprefix(paths)  # noqa: RUF071  # commonpath is far slower
    root = shared[: shared.rfind("/") + 1]
    return root, (path[len(root) :].lstrip("/") for path in paths) if root else paths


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
    # The samples of the data sets that these were selected from.
    whole: int = field(default=0, compare=False)
    # If the samples' targets are the paths of masks.
    masks: MaskRecipe | None = None


def read_contents(dataset: Any) -> Contents:
    """Raises ArgumentError for whatever cannot be done natively."""
    leaves = list(_leaves_of(dataset, set()))
    lists = {id(leaf): _samples_of(leaf) for leaf in leaves}
    kinds = {_key_of_transform(leaf): leaf for leaf in leaves}
    (recipe, masks), *others = map(_recipes_of, kinds.values())
    target_transform = getattr(leaves[0], "target_transform", None)
    if any(other != (recipe, masks) for other in others) or any(
        getattr(leaf, "target_transform", None) != target_transform for leaf in leaves
    ):
        raise ArgumentError(
            f"the parts of the ConcatDataset have different transforms: {USE_ACCELERATE}"
        )
    whole = sum(map(len, lists.values()))
    return Contents(
        _select(dataset, None, lists), recipe, None if masks else target_transform, whole, masks
    )


def _key_of_transform(leaf: Any) -> tuple[bool, int]:
    has_masks = isinstance(leaf, MaskFiles)
    return has_masks, id(leaf.transforms if has_masks else leaf.transform)


def _recipes_of(leaf: Any) -> tuple[Recipe, MaskRecipe | None]:
    if not isinstance(leaf, MaskFiles):
        return recipe_of(leaf.transform), None
    try:
        steps, masks = part_from_masks(leaf.transforms)
    except Unsupported as why:
        raise ArgumentError(
            f"the step {why}. To keep the recipe as it is, {USE_ACCELERATE}"
        ) from None
    return recipe_of(torchvision.transforms.Compose(steps)), masks


def recipe_of(transform: Any) -> Recipe:
    with _pinned.on_cpu():
        parts = split(torchvision.transforms.Compose(list(steps_of(transform))), append_any)
    if parts.rest:
        raise ArgumentError(
            f"the step {describe(parts.rest[0])} {parts.reason}. To keep the recipe as it is, "
            f"{USE_ACCELERATE}"
        )
    return parts.recipe


def _real(dataset: Any) -> Any:
    return getattr(dataset, "_lanefeed_wrapped", dataset)


def _leaves_of(dataset: Any, seen: set[int]) -> Iterator[Any]:
    dataset = _real(dataset)
    if id(dataset) in seen:
        return
    seen.add(id(dataset))
    if type(dataset) in (Subset, ConcatDataset):
        for part in [dataset.dataset] if type(dataset) is Subset else dataset.datasets:
            yield from _leaves_of(part, seen)
    else:
        yield dataset


def _select(dataset: Any, wanted: list[int] | None, lists: dict[int, Sequence[Any]]) -> list[Any]:
    """The samples at `wanted`, or all of them, at a cost in proportion to their number."""
    dataset = _real(dataset)
    if type(dataset) is Subset:
        own = dataset.indices
        if wanted is None:
            chosen = own.tolist() if hasattr(own, "tolist") else own
        else:
            chosen = own[wanted].tolist() if hasattr(own, "__array__") else [own[i] for i in wanted]
        return _select(dataset.dataset, list(map(operator.index, chosen)), lists)
    if type(dataset) is not ConcatDataset:
        samples = lists[id(dataset)]
        return list(samples) if wanted is None else [samples[index] for index in wanted]
    parts = dataset.datasets
    if wanted is None:
        return [sample for part in parts for sample in _select(part, None, lists)]
    starts = [0, *itertools.accumulate(map(len, parts))]
    places = [range(starts[-1])[index] for index in wanted]
    homes = [bisect.bisect_right(starts, place) - 1 for place in places]
    of_parts: dict[int, list[int]] = {}
    for place, home in zip(places, homes, strict=True):
        of_parts.setdefault(home, []).append(place - starts[home])
    found = {home: iter(_select(parts[home], some, lists)) for home, some in of_parts.items()}
    return [next(found[home]) for home in homes]


def _samples_of(dataset: Any) -> Sequence[Any]:
    """Its own list of (path, target), if Lanefeed can do what its __getitem__ does."""
    if isinstance(dataset, MaskFiles):
        _check_reads_as(dataset, MaskFiles)
        return dataset.samples
    timms = _timm_base(dataset, "ImageDataset")
    if timms is None:
        check_folder(dataset)
    _check_reads_as(dataset, timms or DatasetFolder)
    samples: Sequence[Any] = dataset.samples if timms is None else _timm_reader(dataset).samples
    return samples


def _timm_base(value: Any, name: str) -> type | None:
    bases = (base for base in type(value).__mro__ if base.__module__.startswith("timm."))
    return next((base for base in bases if base.__name__ == name), None)


def _check_reads_as(value: Any, base: type) -> None:
    for method in ("__getitem__", "__getitems__", "__len__"):
        if getattr(type(value), method, None) is not getattr(base, method, None):
            raise ArgumentError(
                f"{type(value).__name__} has its own {method}, which would not be called: "
                f"{USE_ACCELERATE}"
            )


def _timm_reader(dataset: Any) -> Any:
    reader = getattr(dataset, "reader", None)
    base = _timm_base(reader, "ReaderImageFolder")
    if base is None:
        raise ArgumentError(
            f"the ImageDataset reads with {type(reader).__name__}, and Lanefeed takes only timm's "
            f"reader of folders: {USE_ACCELERATE}"
        )
    _check_reads_as(reader, base)
    usual = {"load_bytes": False, "input_img_mode": "RGB", "additional_features": None}
    for name, value in usual.items():
        if getattr(dataset, name, value) != value:
            raise ArgumentError(
                f"the ImageDataset has {name}={getattr(dataset, name)!r}, and Lanefeed takes only "
                f"{value!r}: {USE_ACCELERATE}"
            )
    return reader
