"""trace_peer.py CONTENDER NAME...: runs a peer's resizes for the cost model, on aarch64 Python.

Names are those of trace-kernels.
"""

import sys

from contenders import CONTENDERS
from region import traced_region
from shapes import pixels


def main(contender: str, names: list[str]) -> None:
    for index, name in enumerate(names):
        _, kind, _, sizes = name.split("/")
        width, height, out_width, out_height = map(int, sizes.replace("_to_", "x").split("x"))
        size, output = (width, height), (out_width, out_height)
        job = CONTENDERS[contender].prepare(pixels(size), size, output, kind)
        assert job
        # Symbols are bound on first use.
        if index == 0:
            job.run()
        # pic-scale calls Pillow to convert its images, which is not its resize.
        traced_region(name if contender == "Pillow" else f"{name}\tPillow", job.run)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
