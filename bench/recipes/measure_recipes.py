"""Times six real recipes on all CPUs, in PyTorch's DataLoader, Lanefeed and its peers."""

import argparse
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from contenders import PEERS, Library, libraries
from distinct_photos import distinct_photos
from harness.arguments import Parser
from harness.headlines import STOCK
from harness.machine import CPUS
from harness.page import Page
from recipes_page import LEAST_MEGABYTES, RECIPES, Storage, fill_page
from resident import LockedFiles, code_of, megabytes_from_disks
from turns import first_answers, measure

LEAST_ROUNDS, LEAST_MILLISECONDS = 5, 750


def check_batches(found: Mapping[str, Any]) -> None:
    """The limits allow for other samples and draws, but not for a missing Normalize or scale."""
    expected = found[STOCK]
    for name, batches in found.items():
        if not (
            batches["form"] == expected["form"]
            and abs(batches["mean"] - expected["mean"]) < 0.75
            and 2 / 3 < batches["deviation"] / expected["deviation"] < 3 / 2
        ):
            raise SystemExit(f"{name} gives {batches}, where {STOCK} gives {expected}")


def time_recipe(
    recipe: str, entrants: Sequence[Library], locked: LockedFiles, options: argparse.Namespace
) -> tuple[dict[str, list[float]], float]:
    """Each contender's rates, and the MB that came from a disk during the turns."""
    print(f"timing {RECIPES[recipe].title}", file=sys.stderr)
    sizes = RECIPES[recipe].batch_size, CPUS
    with ExitStack() as stack:
        workers = [
            stack.enter_context(x.worker(name, "load", function, recipe, x.photos, *sizes))
            for x in entrants
            if recipe in x.recipes
            for name, function in x.functions.items()
        ]
        check_batches(first_answers(workers))
        locked.add(path for worker in workers for path in code_of(worker.pid))
        before = megabytes_from_disks()
        rates = measure(workers, options.rounds, options.milliseconds / 1000)
        return rates, megabytes_from_disks() - before


def parse() -> argparse.Namespace:
    parser = Parser("recipes", __doc__, rounds=7, photos=True)
    parser.add_count("--milliseconds", LEAST_MILLISECONDS, "the length of a turn")
    parser.add_count("--megabytes", LEAST_MEGABYTES, "the size of the distinct files")
    for flag, keys in (("--recipes", list(RECIPES)), ("--peers", list(PEERS))):
        parser.add_argument(flag, nargs="+", choices=keys, default=keys, help="by default all")
    options = parser.parse()
    options.recipes = [key for key in RECIPES if key in options.recipes]
    options.peers = [key for key in PEERS if key in options.peers]
    if not options.print_only and not (
        (options.recipes, options.peers) == (list(RECIPES), list(PEERS))
        and options.rounds >= LEAST_ROUNDS
        and options.milliseconds >= LEAST_MILLISECONDS
        and options.megabytes >= LEAST_MEGABYTES
    ):
        parser.error(
            f"the page needs every recipe and peer, {LEAST_MEGABYTES} megabytes, and "
            f"{LEAST_ROUNDS} rounds of {LEAST_MILLISECONDS} milliseconds: add --print-only"
        )
    return options


def main() -> None:
    options = parse()
    page = Page(
        "recipes", "Real recipes, beside PyTorch's DataLoader and the peers", options, wheel=True
    )
    print("gathering distinct photos, which are made once", file=sys.stderr)
    photos = distinct_photos(options.photos, options.megabytes * 10**6)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers are killed
    entrants = libraries(photos.folder, options.peers)
    locked, from_disks = LockedFiles(), 0.0
    locked.add(path for library in entrants for path in library.photos.rglob("*"))
    for recipe in options.recipes:
        rates, megabytes = time_recipe(recipe, entrants, locked, options)
        page.record.rates[RECIPES[recipe].title] = rates
        from_disks += megabytes
    fill_page(page, photos, Storage(locked.has_all, from_disks), entrants, options)
    page.publish()


if __name__ == "__main__":
    main()
