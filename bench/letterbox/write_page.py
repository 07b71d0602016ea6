"""Times a letterbox pipeline against the resize and the collate that it is made of."""

import subprocess
from statistics import median

from harness.arguments import Parser
from harness.page import Page
from harness.paths import PROGRAMS
from harness.rounds import ratios, with_quartiles


def main() -> None:
    options = Parser("letterbox", __doc__, rounds=61).parse()
    lines = subprocess.check_output([PROGRAMS / "bench-letterbox", str(options.rounds)], text=True)
    rounds = (map(float, line.split()) for line in lines.splitlines())
    pipeline, whole, picture = zip(*rounds, strict=True)

    page = Page("letterbox", "A letterbox", options)
    page.text(f"""The pipeline is `ResizeKeepRatio(640, 1)` and a `CenterCrop(640)` that pads with
        grey. It turns 1280×720 BGR pixels into an RGB float32 slot of 640×640, on one thread. The
        contenders alternate for {options.rounds} rounds. Figures are medians, with quartiles.""")
    rows = [["the pipeline", with_quartiles(pipeline, 0, scale=1e6), ""]]
    for name, seconds in (
        ("the resize, and a collate that fills the slot", whole),
        ("the same for the picture alone, leaving the margins unwritten", picture),
    ):
        within = with_quartiles(ratios(pipeline, seconds), 2)
        rows.append([name, with_quartiles(seconds, 0, scale=1e6), within])
    page.table(["contender", "µs", "the pipeline's time over it"], rows)
    over = median(ratios(pipeline, whole))
    page.target("A letterbox's time, over its resize and collate", "at most", 1.15, "×", over)
    page.publish()


if __name__ == "__main__":
    main()
