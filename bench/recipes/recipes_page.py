"""The words, tables and targets of the page on real recipes."""

import argparse
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from contenders import Library
from distinct_photos import STEP, Photos
from harness.headlines import ACCELERATE, GIGABYTES, LOADER, STOCK, fastest_peer
from harness.machine import CPUS
from harness.page import Page
from harness.prose import standing
from harness.rounds import quartiles, ratios, speed_up

LEAST_MEGABYTES = 1000


class Recipe(NamedTuple):
    title: str
    steps: str
    batch_size: int = 32


class Storage(NamedTuple):
    is_locked: bool
    megabytes_read: float


RECIPES = {
    "train": Recipe("Crop and flip", "`RandomResizedCrop(224)` and a random flip."),
    "eval": Recipe("Evaluation", "`Resize(256)` and `CenterCrop(224)`."),
    "timm": Recipe(
        "timm's colour jitter",
        "timm's default, `create_transform(224, is_training=True)`: a crop, a flip and jitter.",
    ),
    "deit": Recipe(
        "DeiT's RandAugment",
        "A bicubic crop, a flip, timm's `rand-m9-mstd0.5-inc1`, and erasing with noise.",
    ),
    "torchvision": Recipe(
        "torchvision's TrivialAugment",
        "A crop to 176 pixels, a flip, `TrivialAugmentWide` and erasing.",
    ),
    "dinov2": Recipe(
        "DINOv2's ten views",
        "Two crops of 224 pixels and eight of 96, with jitter, grey, blur and solarizing.",
        batch_size=8,
    ),
}


def add_leads(page: Page) -> None:
    page.heading("Lanefeed beside the fastest peer")
    page.text("""A peer is another library that does the same job. Each figure is Lanefeed's images
        a second over those of the peer that is fastest at that recipe, so the peer wins where a
        figure is below 1.""")
    rows = []
    leads: dict[str, dict[str, list[float]]] = {name: {} for name in (*LOADER, *ACCELERATE)}
    for recipe, rates in page.record.rates.items():
        if peer := fastest_peer(rates):
            for name, cases in leads.items():
                cases[recipe] = ratios(rates[name], rates[peer])
            rows.append([recipe, peer, *(speed_up(cases[recipe]) for cases in leads.values())])
    if not rows:
        page.text("No peer ran these recipes.")
        return
    page.table(["recipe", "the fastest peer", *leads], rows)
    page.bullets(*(f"{name}. {standing('It', 'that peer', each)}" for name, each in leads.items()))
    for name in LOADER:
        lows = {recipe: quartiles(values)[0] for recipe, values in leads[name].items()}
        page.target(f"{name}, over the fastest peer, at the lower quartile", "over", 1, "×", lows)


def add_rates(page: Page, entrants: Sequence[Library]) -> None:
    page.heading("Every contender")
    page.text(f"""Each speed-up is over {STOCK}. A dash marks a recipe that the contender did not
        run, for the reason given under [The contenders](#the-contenders).""")
    names = [name for library in entrants for name in library.functions]
    rows = []
    for recipe, rates in page.record.rates.items():
        for name in names:
            cells = ["-", "-"]
            if name in rates:
                over = "" if name == STOCK else speed_up(ratios(rates[name], rates[STOCK]))
                cells = [f"{median(rates[name]):,.0f}", over]
            rows.append([f"**{recipe}**" if name == STOCK else "", name, *cells])
    page.table(["recipe", "contender", "images a second", "speed-up"], rows)


def add_method(page: Page, photos: Photos, storage: Storage, options: argparse.Namespace) -> None:
    page.heading("The recipes")
    page.text("Each ends in normalized float32 batches, channels first, in a shuffled order.")
    recipes = (RECIPES[key] for key in options.recipes)
    rows = ([recipe.title, recipe.steps, str(recipe.batch_size)] for recipe in recipes)
    page.table(["recipe", "steps", "batch size"], rows)

    page.heading("The photos")
    origin = "They are a seeded choice of the photos that were given, unchanged."
    if photos.made:
        origin = f"""{photos.files - photos.made:,} of them are the photos that were given, and the
            rest were made from those. Each of the rest is one of the photos, rolled round by
            another multiple of {STEP} pixels, and coded again with the same size, subsampling,
            quantization tables and kind of Huffman tables."""
    page.text(f"""The files are {photos.files:,} JPEGs of {photos.size / photos.files / 1e3:.0f} KB
        on average, {photos.size / 1e9:.2f} GB in all, so no cache of the CPU holds them. No two
        have the same bytes. {origin}""")
    held = "They are locked there, as is each contender's code"
    if not storage.is_locked:
        held = "The system did not allow them all to be locked there (see `ulimit -l`)"
    page.text(f"""So that storage plays no part, the photos and any converted copies are read into
        the page cache first. {held}, and the host read {storage.megabytes_read:,.0f} MB from its
        disks during all the turns together.""")
    page.target("Read from disks during the turns", "at most", 100, " MB", storage.megabytes_read)

    page.heading("How they are timed")
    page.text(f"""Every contender of a recipe is a process of its own, with whatever workers it
        starts. They take turns of {options.milliseconds / 1000:g} s for {options.rounds} rounds,
        and every other round goes backwards. A contender has all {CPUS} CPUs in its turn, and is
        frozen outside it, so that none can load ahead in another's time. Its loop does nothing but
        take batches, and goes on through its epochs from turn to turn. A batch that is under way
        when a turn ends counts in proportion to its time on either side.

        Rates are by the wall clock. Nobody's start-up is timed: imports, compiling and the first
        few batches come before the first turn. Those batches must have the same shapes and type as
        in {STOCK}, and about the same mean and deviation. Figures are medians with quartiles, and
        each ratio is of two turns of the same round. The ratios depend on the host: where a page
        fault is costly, as in some virtual machines, loaders that allocate for each image or batch
        fall further behind.""")


def fill_page(
    page: Page,
    photos: Photos,
    storage: Storage,
    entrants: Sequence[Library],
    options: argparse.Namespace,
) -> None:
    page.text("""This page times whole loaders, from JPEG files to the batches that a model takes.
        Lanefeed runs both through [its own DataLoader](../data-loader.md) and through
        [`accelerate`](../accelerate.md). In the first epoch it has seen none of the files. From
        the second on it is warm: its [seek index](../seek-index.md) lets it skip the parts of each
        JPEG that lie outside the crop.""")
    add_leads(page)
    add_rates(page, entrants)
    add_method(page, photos, storage, options)
    page.heading("The contenders")
    page.bullets(*(f"**{library.name}.** {library.notes}" for library in entrants))

    page.record.figures[GIGABYTES] = size = photos.size / 1e9
    page.target("The distinct files", "at least", LEAST_MEGABYTES / 1e3, " GB", size)
    for library in entrants:
        page.record.facts |= library.versions
        if library.converted_bytes:
            page.record.figures[f"{library.name}, {GIGABYTES}"] = library.converted_bytes / 1e9
