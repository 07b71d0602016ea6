"""The command line that the benchmarks share."""

import argparse
from pathlib import Path

from .photos import default_photos, jpegs


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"it takes a whole number from 1, not '{text}'")
    return int(text)


class Parser(argparse.ArgumentParser):
    def __init__(
        self, name: str, description: str | None, *, rounds: int = 0, photos: bool = False
    ) -> None:
        super().__init__(prog=f"./dev bench {name}", description=description)
        if photos:
            self.add_argument(
                "photos",
                nargs="?",
                type=Path,
                help="a folder of class folders of JPEGs; by default "
                "$LANEFEED_TEST_DATA/imagenet-250, or without that a synthetic set",
            )
        if rounds:
            self.add_count("--rounds", rounds, "turns for each contender")
        self.add_argument("--print-only", action="store_true", help="leave the docs as they are")
        self.add_argument(
            "--check",
            action="store_true",
            help="judge the benchmark's targets, and exit with 1 if one is missed",
        )

    def add_count(self, flag: str, default: int, meaning: str) -> None:
        about = f"{meaning}; {default} by default"
        self.add_argument(flag, type=positive, default=default, metavar="N", help=about)

    def parse(self) -> argparse.Namespace:
        options = self.parse_args()
        options.command = self.prog
        if "photos" in options:
            options.photos = (options.photos or default_photos()).resolve()
            jpegs(options.photos)  # refuses a wrong folder before anything is timed
        return options
