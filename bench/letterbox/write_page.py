"""Times a letterbox pipeline against the resize and the collate that it is made of."""

import subprocess
from statistics import median

from harness.arguments import Parser
from harness.page import Page
from harness.paths import PROGRAMS
from harness.rounds import ratios, speed_up, with_quartiles


def main() -> None:
    options = Parser("letterbox", __doc__, rounds=61).parse()
    lines = subprocess.check_output([PROGRAMS / "bench-letterbox", str(options.rounds)], text=True)
    rounds = (map(float, line.split()) for line in lines.splitlines())
    pipeline, whole, picture = zip(*rounds, strict=True)

    page = Page("letterbox", "A letterbox", options)
    page.text(f"""A letterbox fits a whole image into a square, and pads the margins. Here the
        pipeline is `ResizeKeepRatio(640, 1)` and a `CenterCrop(640)` that pads with grey. On one
        thread, it turns 1280×720 BGR pixels into 640×640 RGB float32 values in a batch. To show
        what the pipeline adds, the other rows call the bare kernels: the resize, and then the
        collate, which stores the floats. There are {options.rounds} rounds.""")
    rows = [["the pipeline", with_quartiles(pipeline, 0, scale=1e6), ""]]
    for name, seconds in (
        ("the resize, and a collate that writes the whole square", whole),
        ("the resize, and a collate that leaves the margins unwritten", picture),
    ):
        within = speed_up(ratios(pipeline, seconds))
        rows.append([name, with_quartiles(seconds, 0, scale=1e6), within])
    page.table(["contender", "µs", "the pipeline's time divided by this"], rows)
    over = median(ratios(pipeline, whole))
    page.target("A letterbox's time, over its resize and collate", "at most", 1.15, "×", over)
    page.publish()


if __name__ == "__main__":
    main()
