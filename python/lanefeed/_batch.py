"""What a loader hands out."""

import enum
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray


class SampleKind(enum.IntEnum):
    """Why a sample is in its batch. An evaluation should count only the REGULAR ones.

    PADDING evens out the ranks' shards, and a SUBSTITUTE stands in for a bad sample.
    """

    REGULAR = 0
    PADDING = 1
    SUBSTITUTE = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Batch:
    """The images of one step, and a value for each in the other fields. `len` counts them.

    - `images`: NCHW or NHWC. bfloat16 comes as its bits, in uint16.
    - `labels`: from the source, or NO_LABEL.
    - `indices`: in the source. They are the key to any other targets.
    - `positions`: in the epoch. With the seed and the epoch, they fix the draws.
    - `kinds`: SampleKind values.

    Its memory is reused only when `images`, and every view or tensor of it, is gone. Any thread may
    hold it, and it may outlive its loader.
    """

    images: NDArray[Any]
    labels: NDArray[np.int64]
    indices: NDArray[np.int64]
    positions: NDArray[np.int64]
    kinds: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.labels)

    if not TYPE_CHECKING:

        def __iter__(self) -> None:
            raise TypeError("a Batch cannot be unpacked: use batch.images and batch.labels")
