"""time_torch.py JPEG: regions for torchvision's work outside Pillow, and for its stand-ins."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from pillow_kernels import square_photo
from region import traced_region
from torchvision.transforms import functional
from trace_recipe import OPS

Work = Callable[[], object]


def main(jpeg: str) -> None:
    torch.set_num_threads(1)
    image = square_photo(Path(jpeg))
    pairs: dict[str, tuple[Work, Work]] = {
        # The rest of this stand-in is trace-to-tensor.
        "`ToTensor` and `Normalize`": (
            lambda: functional.normalize(functional.to_tensor(image), [0.45] * 3, [0.225] * 3),
            image.tobytes,
        ),
        "`GaussianBlur` of 9 taps": (
            partial(functional.gaussian_blur, image, [9, 9], [1.0, 1.0]),
            partial(OPS["gaussian_blur"], image, 9, 9, 1.0, 1.0),
        ),
        "hue": (partial(functional.adjust_hue, image, 0.08), partial(OPS["hue"], image, 0.08)),
    }
    for name, (original, stand_in) in pairs.items():
        traced_region(name, original)
        traced_region(f"{name}, stand-in", stand_in)


if __name__ == "__main__":
    main(*sys.argv[1:])
