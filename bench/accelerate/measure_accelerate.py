"""Times a first epoch's samples from data sets of many kinds, with and without `accelerate`."""

import itertools
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import dino_views
import example_data
import hugging_face
import pandas_table
import timm.data
import timm_training
import torch
import torchvision_sets
import webdataset_captions
from harness.arguments import Parser
from harness.page import Page
from harness.photos import jpegs
from harness.prose import small_set
from harness.rounds import alternate, ratios, speed_up
from harness.versions import torchvision_versions
from PIL import Image
from torchvision import datasets, transforms

from lanefeed.torch import accelerate, compare
from lanefeed.torch._generators import seed_all

BATCH_SIZE = 8
OWN_CLASS, EXAMPLES, LITTLE = "a class of one's own", "the examples", "little to gain"
# Each group's least speed-up, and its key in `reasons.REASONS`.
TARGETS = {
    OWN_CLASS: (4, "accelerate, own class"),
    EXAMPLES: (2.5, "accelerate, examples"),
    LITTLE: (1 / 1.05, "accelerate, little"),
}


class Files:
    def __init__(self, transform: Any, root: Path) -> None:
        self.transform, self.paths = transform, sorted(root.glob("*/*"))

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> Any:
        return self.transform(Image.open(self.paths[index]).convert("RGB")), index


def tiny_pngs(photos: list[Path], root: Path) -> None:
    (root / "all").mkdir()
    for number, photo in enumerate(photos):
        for copy in range(8):
            Image.open(photo).convert("RGB").resize((32, 32)).save(
                root / f"all/{number}-{copy}.png"
            )


def timms(root: Path) -> Any:
    dataset = timm_training.make_dataset(root)
    timm_training.make_loader(dataset)
    return dataset


def shards(root: Path) -> Any:
    return webdataset_captions.make_dataset(f"{root}/shard-{{0..1}}.tar")


@dataclass(frozen=True)
class Case:
    group: str
    name: str
    layout: example_data.Layout
    make: Callable[[Path], Any]
    draws: Any = "original"
    # It takes one photo in so many.
    stride: int = 1


def cases() -> Iterator[Case]:
    folders = example_data.class_folders
    deit = timm.data.create_transform(
        224,
        is_training=True,
        auto_augment="rand-m9-mstd0.5-inc1",
        interpolation="bicubic",
        re_prob=0.25,
        re_mode="pixel",
    )
    yield Case(OWN_CLASS, "DeiT's recipe", folders, partial(Files, deit))
    yield Case(OWN_CLASS, "DINO's views", folders, partial(Files, dino_views.MultiCrop()), stride=3)

    example = partial(Case, EXAMPLES)
    yield example("timm's loader", folders, timms)
    yield example("Food101, training", example_data.food101, torchvision_sets.food101)
    yield example("Food101, evaluation", example_data.food101, torchvision_sets.evaluation)
    yield example("VOCSegmentation", example_data.voc, torchvision_sets.segmentation)
    yield example("CocoDetection", example_data.coco, torchvision_sets.detection)
    yield example("pandas", example_data.scores_csv, pandas_table.Scores)
    yield example("DINO on ImageFolder", folders, dino_views.make_dataset, stride=3)
    yield example("Hugging Face, mapped", example_data.parquet, hugging_face.mapped)
    yield example("Hugging Face, streamed", example_data.parquet, hugging_face.streamed)
    yield example("WebDataset", example_data.captioned_shards, shards)

    steps = [transforms.RandomCrop(32, 4), transforms.RandomHorizontalFlip(), transforms.ToTensor()]
    recipes = {
        "a `Lambda`, then a crop": transforms.Compose([transforms.Lambda(lambda x: x), *steps]),
        "only a `Lambda`": transforms.Lambda(lambda image: image.tobytes()),
    }
    for name, recipe in recipes.items():
        yield Case(LITTLE, f"32 px PNGs, {name}", tiny_pngs, partial(Files, recipe))
        folder = partial(datasets.ImageFolder, transform=recipe)
        yield Case(LITTLE, f"32 px PNGs in an ImageFolder, {name}", tiny_pngs, folder, "auto")
    tensors = torch.utils.data.TensorDataset(torch.zeros(4096, 3, 32, 32), torch.zeros(4096))
    yield Case(LITTLE, "tensors in memory", lambda *_: None, lambda _: tensors)


def seconds_a_sample(dataset: Any, turns: Iterator[int]) -> float:
    """Through torch's loader, in this process. Each round has a seed, the same for both ways."""
    loader = torch.utils.data.DataLoader(dataset, BATCH_SIZE, collate_fn=len)
    seed_all(next(turns))
    start = time.process_time()
    count: int = sum(loader)
    return (time.process_time() - start) / count


def seconds_in_first_epoch(dataset: Any, turns: Iterator[int]) -> float:
    """With the default index, still empty, so that the round pays for filling it."""
    dataset._lanefeed.index = None  # its share of the memory is free for the next
    dataset._lanefeed.index = accelerate(dataset)._lanefeed.index
    return seconds_a_sample(dataset, turns)


def measure(case: Case, photos: list[Path], rounds: int) -> tuple[list[float], list[float]]:
    with tempfile.TemporaryDirectory() as scratch:
        case.layout(photos[:: case.stride], Path(scratch))
        plain = case.make(Path(scratch))
        ours = accelerate(plain, draws=case.draws)
        if not (comparison := compare(ours, 16)).equal:
            sys.exit(f"{case.name}: {comparison}")
        contenders = {
            "plain": partial(seconds_a_sample, plain, itertools.count()),
            "ours": partial(seconds_in_first_epoch, ours, itertools.count()),
        }
        times = alternate(contenders, rounds, warm_up=True)
    return times["plain"], times["ours"]


def main() -> None:
    parser = Parser("accelerate", __doc__, rounds=5, photos=True)
    parser.add_count("--samples", 120, "photos in a round")
    parser.add_argument(
        "--only",
        default="",
        metavar="TEXT",
        help="the data sets with it in their names; implies --print-only",
    )
    options = parser.parse()
    options.print_only |= bool(options.only)
    torch.set_num_threads(1)
    every = jpegs(options.photos)
    photos = every[:: max(len(every) // options.samples, 1)][: options.samples]

    rows, gains = [], dict[str, dict[str, float]]()
    for case in cases():
        if options.only in case.name:
            plain, ours = measure(case, photos, options.rounds)
            gain = ratios(plain, ours)
            gains.setdefault(case.group, {})[case.name] = median(gain)
            times = (f"{median(seconds) * 1e6:,.0f}" for seconds in (plain, ours))
            rows.append([case.group, case.name, *times, speed_up(gain)])
            print(*rows[-1][1:], file=sys.stderr)

    page = Page("accelerate", "Data sets under accelerate", options)
    page.text(small_set())
    page.text(f"""PyTorch's stock `DataLoader` reads each data set in the main thread, with and
        without [`accelerate`](../accelerate.md). A time is the CPU time for a sample. It leaves out
        the stacking of samples into batches, which costs both sides the same, so a real loop gains
        somewhat less. Before it is timed, each data set must give the same samples both ways.

        There are {options.rounds} rounds on {len(photos)} photos, with the same seeds for both
        sides. DINO, which makes ten views of each photo, takes every third photo. Every round is a
        first epoch, which starts with an empty seek index. The data sets are in three groups:""")
    page.bullets(
        """A class of one's own calls `Image.open(file).convert("RGB")`, and then its transform.
        Python still runs Pillow's reading of the header, each step's own code and its random
        choices, which limits the gain.""",
        """[The examples](../../examples/python/accelerate) run as they are, except that WebDataset
        reads local files. A data set's own work is not made faster, such as reading Parquet or tar
        files, or transforming masks and boxes. So a light recipe gains less than a heavy one.""",
        """Where there is little to gain, `accelerate` passes nearly every call straight on. These
        rows show what that costs.""",
    )
    page.table(["group", "data set", "µs without", "µs with", "speed-up"], rows)
    for group, (limit, reason) in TARGETS.items():
        if group in gains:
            what = f"`accelerate`'s speed-up, {group}"
            page.target(what, "at least", round(limit, 3), "×", gains[group], reason)
    page.record.facts |= {"Python": platform.python_version(), **torchvision_versions()}
    page.publish()


if __name__ == "__main__":
    main()
