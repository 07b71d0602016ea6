"""Times the loader with its seek index off, cold and warm, beside torchvision and DALI."""

import argparse
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import PIL.Image
import plain_photos
from dali_peer import Dali
from harness.arguments import Parser
from harness.load import image_seconds, load
from harness.page import Page
from harness.photos import jpegs
from harness.prose import small_set
from harness.rounds import alternate, ratios, speed_up, with_quartiles
from harness.torchvision_peers import PILLOW, TENSORS, torchvision_peers
from harness.versions import torchvision_versions

WARM, OFF = "Lanefeed, warm, with an index file", "train, off"
DALI = "DALI on the CPU"
LIBJPEG = "libjpeg-turbo, decoding the crop and nothing else"
# The least speed-ups, when warm and with the index off.
TARGETS = {PILLOW: 4.5, TENSORS: 3.2, DALI: 3.5}
OFF_TARGETS = {PILLOW: 2.3, TENSORS: 1.7}
IMAGENET_IMAGES = 1_281_167


class Lanefeed:
    """Each run is a new process, which loads two epochs. Runs of one round have the same crops."""

    def __init__(self) -> None:
        self.reports: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)

    def seconds(self, case: str, photos: Path, recipe: str, index: str) -> float:
        runs = self.reports[case, index]
        flags = f"--threads 1 --epochs 2 --recipe {recipe} --seed {len(runs)}"
        runs.append(load(photos, flags, "--index", index))
        return image_seconds(runs[-1]["epochs"][1:])

    def epochs(self, case: str, index: str, number: int) -> list[float]:
        """Seconds for an image in each round. The first run only warms up."""
        return [image_seconds([run["epochs"][number]]) for run in self.reports[case, index][1:]]

    def stage(self, case: str, index: str, name: str) -> list[float]:
        reports = [run["report"] for run in self.reports[case, index][1:]]
        return [report["stage_seconds"][name] / report["samples_loaded"] for report in reports]


def subsampled_copy(photos: Path, copy: Path) -> Path:
    for source in jpegs(photos):
        target = (copy / source.relative_to(photos)).with_suffix(".jpg")
        target.parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.open(source).convert("RGB").save(target, quality=90, subsampling="4:2:0")
    return copy


def add_peers(page: Page, seconds: dict[str, list[float]], ours: Lanefeed, index: str) -> None:
    peers = {name: seconds[name] for name in TARGETS if name in seconds}
    rows, over = [], {}
    for name, runs in (peers | {LIBJPEG: ours.stage("train", "off", "decode")}).items():
        within = ratios(runs, seconds[WARM])
        off = speed_up(ratios(runs, seconds[OFF])) if name in peers else ""
        rows.append([name, with_quartiles(runs, 0, scale=1e6), speed_up(within), off])
        over[name] = median(within)
    rows.append([WARM, with_quartiles(seconds[WARM], 0, scale=1e6)])
    stages = ", ".join(
        f"{name} {median(ours.stage('train', index, name)) * 1e6:.0f}"
        for name in ("source", "decode", "resize", "collate")
    )
    page.heading("The train recipe against the peers")
    page.text("""torchvision runs its stock `ImageFolder` and transforms. Its samples go straight
        into one reused batch, which spares it the cost of a `DataLoader`. Only torchvision on
        Pillow gives the same bytes as Lanefeed.""")
    heads = ["contender", "µs a sample", "Lanefeed's speed-up, warm", "with the index off"]
    page.table(heads, rows)
    page.text(f"When warm, Lanefeed's stages take these µs: {stages}.")
    if DALI not in peers:
        page.text("DALI was left out, by `--no-dali`.")

    warm = "A sample with a warm index, over"
    for name in peers:
        page.target(f"{warm} {name}", "at least", TARGETS[name], "×", over[name])
    for name, least in OFF_TARGETS.items():
        without = median(ratios(peers[name], seconds[OFF]))
        page.target(f"A sample with no index, over {name}", "at least", least, "×", without)
    page.target(f"{warm} {PILLOW}: the long-range goal", "at least", 6, "×", over[PILLOW])
    page.target(f"{warm} libjpeg-turbo's crop decode alone", "over", 1.5, "×", over[LIBJPEG])


def add_epochs(page: Page, ours: Lanefeed, cases: list[str]) -> None:
    rows, first = [], {}
    for case in cases:
        cells = [case]
        for number in (0, 1):
            off, on = (ours.epochs(case, index, number) for index in ("off", "memory"))
            cells += [f"{median(runs) * 1e6:,.0f}" for runs in (off, on)]
            cells.append(speed_up(ratios(off, on)))
            if number == 0:
                first[case] = 1 / median(ratios(off, on))
        rows.append(cells)
    page.heading("The first epoch and later ones")
    page.text("""Each row names a recipe, and gives Lanefeed's µs a sample in a new process's first
        epoch and in its second. "Off" is with the index off, so that libjpeg-turbo decodes. "On" is
        the default: Lanefeed's own decoder, with an index in memory. So the first epoch's speed-up
        comes from the decoder alone, and the later one from the decoder and the index.""")
    heads = ["", "first, off", "first, on", "speed-up", "later, off", "later, on", "speed-up"]
    page.table(heads, rows)
    page.text("""The 4:2:0 photos are the same ones, saved again by Pillow at quality 90 with their
        colour at half the resolution. The white-backed images (an object on white, as in a shop)
        and the flat ones (like a clear sky) are generated, from 500×375 to 1500×1000 pixels. They
        are mostly blank, which is where libjpeg-turbo is fastest.""")
    page.target("The first epoch's time, over that with no index", "at most", 1, "×", first)


def add_size(page: Page, ours: Lanefeed, photos: Path, index: Path) -> None:
    sizes = [path.stat().st_size for path in jpegs(photos)]
    held = ours.reports["train", "memory"][-1]["report"]["index"]
    in_file = index.stat().st_size
    each = in_file / len(sizes)
    shares = {
        "as a file": 100 * in_file / sum(sizes),
        "in memory": 100 * held["bytes"] / sum(sizes),
    }
    taken = " and ".join(f"{share:.2f}% {where}" for where, share in shares.items())
    page.heading("Size")
    page.text(f"""The index [can serve](../seek-index.md#which-images-it-serves) {held["images"]} of
        the {len(sizes)} photos. The photos have {sum(sizes) / 1e6:.1f} MB, and the index takes this
        share of their size: {taken}. At {each:,.0f} bytes a photo, the index file for ImageNet's
        {IMAGENET_IMAGES:,} photos would have {each * IMAGENET_IMAGES / 1e9:.1f} GB.""")
    page.target("The index's size, of the JPEGs' bytes", "at most", 3, "%", shares)


def measure(page: Page, options: argparse.Namespace, scratch: Path) -> None:
    photos: Path = options.photos
    subsampled = subsampled_copy(photos, scratch / "photos")
    cases = {
        "train": (photos, "train"),
        "eval": (photos, "eval"),
        "train, 4:2:0": (subsampled, "train"),
        "eval, 4:2:0": (subsampled, "eval"),
    }
    for kind in plain_photos.KINDS:
        cases[f"train, {kind}"] = (plain_photos.make(kind, scratch / f"{kind} photos"), "train")
    ours, index = Lanefeed(), scratch / "index"
    # Ours runs amid the peers, since a shared machine's speed drifts.
    contenders = torchvision_peers(photos)
    contenders[WARM] = partial(ours.seconds, "train", photos, "train", str(index))
    if dali := None if options.no_dali else Dali(options.dali, photos):
        contenders[DALI] = dali.seconds
        page.record.facts["DALI"] = dali.version
    for case, (folder, recipe) in cases.items():
        for mode in ("off", "memory"):
            contenders[f"{case}, {mode}"] = partial(ours.seconds, case, folder, recipe, mode)
    seconds = alternate(contenders, options.rounds, warm_up=True)
    if dali:
        dali.close()

    add_peers(page, seconds, ours, str(index))
    add_epochs(page, ours, list(cases))
    add_size(page, ours, photos, index)


def main() -> None:
    parser = Parser("seek speed", __doc__, rounds=15, photos=True)
    parser.add_argument("--dali", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--no-dali", action="store_true", help="leave out DALI, a large download")
    options = parser.parse()

    page = Page("seek-index", "The seek index", options)
    page.record.facts |= torchvision_versions()
    page.text(small_set())
    page.text(f"""For each sample, a contender reads a JPEG, decodes it, runs the recipe, and stores
        uint8 pixels in a batch, channels first. There are {options.rounds} rounds.
        [Another page](seek-index-arm.md) has the modelled figures for Arm.""")
    with tempfile.TemporaryDirectory() as scratch:
        measure(page, options, Path(scratch))
    page.publish()


if __name__ == "__main__":
    main()
