"""What a loader hands out."""

import enum
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import ArgumentError
from ._pipeline import Pipeline
from ._plan import Plan


class SampleKind(enum.IntEnum):
    """Why a sample is in its batch. An evaluation should count only the REGULAR ones.

    PADDING evens out the ranks' shards, and a SUBSTITUTE stands in for a bad sample.
    """

    REGULAR = 0
    PADDING = 1
    SUBSTITUTE = 2


@dataclass(frozen=True)
class Origin:
    """What the views of a batch share, beyond the fields that are the same in each."""

    # Of each view. A source without masks gives none.
    images: Sequence[NDArray[Any]]
    masks: Sequence[NDArray[np.uint8]]
    source_sizes: NDArray[np.int64]
    # None once pickled, since a pipeline may hold functions that cannot be pickled.
    pipeline: Pipeline | None
    seed: int
    epoch: int

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, (self.images, self.masks, self.source_sizes, None, self.seed, self.epoch)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Origin":
        images, masks, sizes = deepcopy((self.images, self.masks, self.source_sizes), memo)
        return replace(self, images=images, masks=masks, source_sizes=sizes)


@dataclass(frozen=True, eq=False, kw_only=True)
class Batch:
    """The images of one step, and a value for each in the other fields. `len` counts them.

    - `images`: NCHW or NHWC. bfloat16 comes as its bits, in uint16. If the pipeline has several
      views, they are the first one's: see `views`.
    - `labels`: from the source, or NO_LABEL.
    - `indices`: in the source. They are the key to any other targets.
    - `positions`: in the epoch. With the seed and the epoch, they fix the draws.
    - `kinds`: SampleKind values.

    Its memory is reused only when it is gone, with every array or tensor of its images. Any thread
    may hold it, and it may outlive its loader.
    """

    images: NDArray[Any]
    labels: NDArray[np.int64]
    indices: NDArray[np.int64]
    positions: NDArray[np.int64]
    kinds: NDArray[np.uint8]

    @property
    def views(self) -> tuple["Batch", ...]:
        """The same batch with each view's images, masks and plans. Without Views, there is one."""
        origin, _ = self._loaded()
        shared = {field.name: getattr(self, field.name) for field in fields(self)}
        return tuple(make_batch(origin, view, **shared) for view in range(len(origin.images)))

    @property
    def masks(self) -> NDArray[np.uint8] | None:
        """The ids of each image's mask, of shape (N, H, W). None if the source has no masks."""
        origin, view = self._loaded()
        return origin.masks[view] if origin.masks else None

    @property
    def source_sizes(self) -> NDArray[np.int64]:
        """A row of (height, width) for each sample: the size of the image that it was made from."""
        return self._loaded()[0].source_sizes

    def plan(self, sample: int) -> Plan:
        """What was done to one image, drawn again without reading it: to map its boxes, say.

        Raises IndexError outside the batch, and ArgumentError if the batch has been pickled.
        """
        origin, view = self._loaded()
        if origin.pipeline is None:
            raise ArgumentError(
                "a pickled batch has no pipeline: give its source_sizes and positions to that "
                "pipeline's plan()"
            )
        height, width = origin.source_sizes[sample].tolist()
        return origin.pipeline.views[view].plan(
            (height, width),
            seed=origin.seed,
            epoch=origin.epoch,
            position=int(self.positions[sample]),
        )

    def _loaded(self) -> tuple[Origin, int]:
        found: tuple[Origin, int] | None = vars(self).get("_origin")
        if found is None:
            raise ArgumentError("only a batch as its loader made it has views, masks and plans")
        return found

    def __len__(self) -> int:
        return len(self.labels)

    if not TYPE_CHECKING:

        def __iter__(self) -> None:
            raise TypeError("a Batch cannot be unpacked: use batch.images and batch.labels")


def make_batch(origin: Origin, view: int, **shared: Any) -> Batch:
    batch = Batch(**{**shared, "images": origin.images[view]})
    # Not a field, so that `dataclasses.asdict` gives only arrays.
    vars(batch)["_origin"] = origin, view
    return batch
