"""Times the train recipe on one thread and on two, and measures the memory for each thread."""

from pathlib import Path
from statistics import median
from typing import Any

from harness.arguments import Parser
from harness.load import image_seconds, load
from harness.page import Page
from harness.peaks import add_peaks
from harness.prose import small_set
from harness.rounds import alternate, ratios, speed_up

BATCH_SIZE = 64
PREFETCH = 2
FLAGS = f"--index off --batch-size {BATCH_SIZE} --prefetch {PREFETCH}"
# Room for the batches ahead, and for the one in the consumer's hands.
BATCHES_MB = (PREFETCH + 1) * BATCH_SIZE * 3 * 224 * 224 / 1e6


class Lanefeed:
    def __init__(self, photos: Path) -> None:
        self.photos = photos
        self.runs = 0
        self.report: dict[str, Any] = {}

    def seconds(self, threads: int) -> float:
        """Leaves out the first epoch, which touches the batches' memory for the first time."""
        self.runs += 1
        flags = f"{FLAGS} --threads {threads} --epochs {1 + 2 * threads} --seed {self.runs}"
        run = load(self.photos, flags)
        if threads == 1:
            self.report = run["report"]
        return image_seconds(run["epochs"][1:])


def add_speed(page: Page, photos: Path, rounds: int) -> None:
    ours = Lanefeed(photos)
    contenders = {"one": lambda: ours.seconds(1), "two": lambda: ours.seconds(2)}
    seconds = alternate(contenders, rounds, warm_up=True)
    within = ratios(seconds["one"], seconds["two"])
    stages = ours.report["stage_seconds"]
    total = sum(stages.values())
    shares = ", ".join(f"{name} {part / total:.0%}" for name, part in stages.items() if part)

    page.text(small_set("one and two threads"))
    page.text(f"""`lanefeed-load` runs the train recipe with the index off, and makes uint8 batches,
        for {rounds} rounds. [The seek index's page](seek-index.md) has the time for a sample, and
        compares it with torchvision's.""")
    page.bullets(
        f"The rate of two threads, divided by that of one, is {speed_up(within)}.",
        f"On one thread, the time goes to these stages: {shares}.",
    )
    page.target("Two threads over one", "at least", 1.8, "×", median(within))


def add_memory(page: Page, photos: Path) -> None:
    rests = add_peaks(page, photos, FLAGS, BATCHES_MB, [(1, 6), (2, 6), (16, 6)])
    page.target("Memory for each thread, beyond the batches", "at most", 16, " MB", rests)


def main() -> None:
    options = Parser("recipe", __doc__, rounds=15, photos=True).parse()
    page = Page("recipe", "Threads and memory for the train recipe", options)
    add_speed(page, options.photos, options.rounds)
    add_memory(page, options.photos)
    page.publish()


if __name__ == "__main__":
    main()
