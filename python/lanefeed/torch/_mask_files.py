"""A data set of images and their masks."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch.utils.data import Dataset
from torchvision import tv_tensors
from torchvision.datasets.folder import pil_loader

from .._checks import check_function
from .._codec import DecodeOptions, decode
from .._errors import ArgumentError, DataError
from .._types import Path
from ._image_files import files_of

_IDS = DecodeOptions(color="index")


class MaskFiles(Dataset[Any]):  # type: ignore[misc,unused-ignore]
    """A map-style data set whose sample i is `transforms(image, mask)`, for segmentation.

    The image is `Image.open(paths[i]).convert("RGB")`. The mask is a uint8 `tv_tensors.Mask` of
    shape (1, H, W), with the ids of the palette or grey PNG at `masks[i]`. `transforms` is one of
    transforms.v2, such as a Compose. It works in torch's DataLoader, in Lanefeed's, and under
    `accelerate`. Its list of pairs of paths is `samples`. Relative paths start from `root`.

    Raises ArgumentError for a bad argument. Taking a sample raises DataError if its mask is bad or
    has another size than its image. It is as thread-safe as its transforms.
    """

    samples: list[tuple[str, str]]
    transforms: Callable[..., Any] | None

    def __init__(
        self,
        paths: Iterable[Path],
        masks: Iterable[Path],
        transforms: Callable[..., Any] | None = None,
        *,
        root: Path = "",
    ) -> None:
        if transforms is not None:
            check_function(transforms, "transforms")
        images, ids = files_of(paths, "paths", root), files_of(masks, "masks", root)
        if len(images) != len(ids):
            raise ArgumentError(f"there are {len(images)} paths, but {len(ids)} masks")
        self.samples = list(zip(images, ids, strict=True))
        self.transforms = transforms

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, index: int) -> Any:
        path, mask_path = self.samples[index]
        image, ids = pil_loader(path), decode(mask_path, _IDS)[:, :, 0]
        if ids.shape[::-1] != image.size:
            raise DataError(
                f"{path}: the mask: it is {ids.shape[1]}x{ids.shape[0]}, but its image is "
                f"{image.width}x{image.height}"
            )
        mask = tv_tensors.Mask(torch.from_numpy(ids)[None])
        return (image, mask) if self.transforms is None else self.transforms(image, mask)
