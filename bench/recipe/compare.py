"""Times the train recipe, from files to uint8 batches, in Lanefeed and in torchvision."""

from pathlib import Path
from statistics import median
from typing import Any

from harness.arguments import Parser
from harness.headlines import PILLOW, TENSORS
from harness.load import image_seconds, load, peak_mb
from harness.page import Page
from harness.rounds import alternate, ratios, with_quartiles
from harness.torchvision_peers import BATCH_SIZE, torchvision_peers
from harness.versions import torchvision_versions

PREFETCH = 2
FLAGS = f"--index off --batch-size {BATCH_SIZE} --prefetch {PREFETCH}"
# Room for the batches ahead, and for the one in the consumer's hands.
BATCHES_MB = (PREFETCH + 1) * BATCH_SIZE * 3 * 224 * 224 / 1e6
ONE, TWO = "Lanefeed, one thread", "Lanefeed, two threads"
# The faster, the slower, the target's name, and the least ratio that is asked for.
TARGETS = [
    (ONE, PILLOW, f"A sample with no index, over {PILLOW}", 2.3),
    (ONE, TENSORS, f"A sample with no index, over {TENSORS}", 1.7),
    (TWO, ONE, "Two threads over one", 1.8),
]


class Lanefeed:
    def __init__(self, photos: Path) -> None:
        self.photos = photos
        self.runs = 0
        self.report: dict[str, Any] = {}

    def seconds(self, threads: int) -> float:
        """Leaves out the first epoch, which makes the batches' pages: the peers' exist already."""
        self.runs += 1
        flags = f"{FLAGS} --threads {threads} --epochs {1 + 2 * threads} --seed {self.runs}"
        run = load(self.photos, flags)
        if threads == 1:
            self.report = run["report"]
        return image_seconds(run["epochs"][1:])


def add_speed(page: Page, photos: Path, rounds: int) -> None:
    ours = Lanefeed(photos)
    contenders = torchvision_peers(photos)
    contenders |= {ONE: lambda: ours.seconds(1), TWO: lambda: ours.seconds(2)}
    seconds = alternate(contenders, rounds, warm_up=True)

    page.text(f"""Each contender reads a JPEG from the page cache, decodes it, runs
        RandomResizedCrop(224) and RandomHorizontalFlip, and stores uint8 CHW into a batch. The
        peers use one thread. Lanefeed's seek index is off: [seek-index.md](seek-index.md) has its
        figures. They all alternate for {rounds} rounds. Figures are medians, with quartiles.""")
    times = ([name, with_quartiles(runs, 0, scale=1e6)] for name, runs in seconds.items())
    page.table(["contender", "µs an image"], times)
    rows = []
    for fast, slow, what, least in TARGETS:
        within = ratios(seconds[slow], seconds[fast])
        rows.append([fast, slow, with_quartiles(within, 2)])
        page.target(what, "at least", least, "×", median(within))
    page.table(["rate of", "over that of", "ratio within a round"], rows)
    page.record.figures[PILLOW] = median(ratios(seconds[PILLOW], seconds[ONE]))

    stages = ours.report["stage_seconds"]
    total = sum(stages.values())
    shares = ", ".join(f"{name} {part / total:.0%}" for name, part in stages.items() if part)
    page.text(f"Lanefeed's time on one thread: {shares}.")


def add_memory(page: Page, photos: Path) -> None:
    page.heading("Memory")
    page.text(f"""The peak resident size of the whole process, of which {PREFETCH} prefetched
        batches of {BATCH_SIZE} and the one in use take {BATCHES_MB:.1f} MB.""")
    rows, rests = [], {}
    for threads in (1, 2, 16):
        peak = peak_mb(photos, f"{FLAGS} --threads {threads} --epochs 6")
        rests[f"with {threads}"] = rest = (peak - BATCHES_MB) / threads
        rows.append([str(threads), f"{peak:.1f}", f"{rest:.1f}"])
    page.table(["threads", "peak, MB", "the rest, MB a thread"], rows)
    page.target("Memory for each thread, beyond the batches", "at most", 16, " MB", rests)


def main() -> None:
    options = Parser("recipe", __doc__, rounds=15, photos=True).parse()
    page = Page("recipe", "The train recipe against torchvision", options)
    page.record.facts |= torchvision_versions()
    add_speed(page, options.photos, options.rounds)
    add_memory(page, options.photos)
    page.publish()


if __name__ == "__main__":
    main()
