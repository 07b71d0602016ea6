"""Prints what the C++ tests expect of torchvision. `run.sh --record` saves it."""

import sys
import zlib

import numpy as np
import torch
from PIL import Image
from replay import EVAL, PILLOW, TRAIN, Case, Driver, random_case, replay
from torchvision.transforms import RandomResizedCrop


def digests(program):
    """Lines of `CRC32 CASE`. The bytes are torchvision's, and only the draws Lanefeed's."""
    driver = Driver(program)
    cases = [random_case(1000 * PILLOW + seed, 60) for seed in range(200)]
    for steps in (TRAIN, EVAL, TRAIN + " normalize,0", EVAL + " normalize,1"):
        # The two Pillows take the passes of the second shape in different orders.
        cases += [Case(1, len(cases), size, 3, 3, steps) for size in ((333, 250), (270, 640))]
    for case in cases:
        ours = driver.run(case)
        if not isinstance(ours, str):
            print(f"{zlib.crc32(replay(case, ours.draws).data):08x} {case.line()}".strip())


def distributions():
    """Lines of `WIDTH HEIGHT FIELD VALUE SHARE`: the share of boxes with FIELD at most VALUE."""
    torch.manual_seed(0)
    # A third of the boxes of the last shape are the fallback.
    for size in ((500, 375), (7, 5), (100, 560)):
        image = Image.new("L", size)
        default = RandomResizedCrop(1)
        boxes = [default.get_params(image, default.scale, default.ratio) for _ in range(50_000)]
        y, x, height, width = np.array(boxes).T
        fields = {"x": x, "y": y, "width": width, "height": height, "area": width * height}
        fields["aspect"] = 1000 * width // height
        for name, values in fields.items():
            for value in np.unique(np.quantile(values, (0.05, 0.3, 0.6, 0.9), method="lower")):
                print(*size, name, value, f"{np.mean(values <= value):.4f}")


if __name__ == "__main__":
    if sys.argv[1] == "digests":
        digests(sys.argv[2])
    else:
        distributions()
