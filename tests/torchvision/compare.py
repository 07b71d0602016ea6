"""Compares Lanefeed with torchvision on the installed Pillow, bit for bit."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import PIL
import torchvision
from PIL import Image
from replay import EVAL, PILLOW, TRAIN, Case, Driver, random_case, replay
from torchvision.datasets import ImageFolder


def both_refuse(driver, case):
    """Whether torchvision too fails at the first step that Lanefeed refuses."""
    words, draws = case.steps.split(), []
    for count in range(1, len(words) + 1):
        case.steps = " ".join(words[:count])
        ours = driver.run(case)
        if isinstance(ours, str):
            break
        draws = ours.draws
    try:
        replay(case, [*draws, [0] * 5])
    except ValueError:
        return True
    return False


def check_cases(driver, title, cases):
    failed = refused = 0
    for case in cases:
        ours = driver.run(case)
        if isinstance(ours, str) and both_refuse(driver, case):
            refused += 1
        elif isinstance(ours, str) or ours != replay(case, ours.draws):
            failed += 1
            print("  differs:", case.line(), case.path, ours if isinstance(ours, str) else "")
    note = f" ({refused} refused by both)" if refused else ""
    print(f"{title}: {len(cases) - failed} of {len(cases)} equal{note}", flush=True)
    return failed


def check_loader(program, folder, dtype, cases):
    """The eval recipe end to end, with lanefeed-load's own listing, threads and batches."""
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "images.npy")
        flags = ["--recipe", "eval", "--dtype", dtype, "--pillow", str(PILLOW), "--epochs", "1"]
        subprocess.run([program, folder, *flags, "--save", saved], check=True, capture_output=True)
        images = np.load(saved)
    failed = sum(
        image.tobytes() != replay(case, [[0] * 5] * len(case.steps.split())).data
        for image, case in zip(images, cases, strict=True)
    )
    print(f"lanefeed-load eval {dtype}: {len(cases) - failed} of {len(cases)} equal", flush=True)
    return failed


def photo_cases(folder, steps):
    cases = []
    for position, (path, _) in enumerate(ImageFolder(folder).samples):
        with Image.open(path) as image:
            cases.append(Case(0, position, image.size, 3, 3, steps, path))
    return cases


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver")
    parser.add_argument("lanefeed_load")
    parser.add_argument("photos", nargs="?", help="a folder of class folders")
    parser.add_argument("--random", type=int, default=5000, help="the number of random step lists")
    args = parser.parse_args()

    print(f"torchvision {torchvision.__version__} on Pillow {PIL.__version__}")
    driver = Driver(args.driver)
    generated = [random_case(seed, 150) for seed in range(args.random)]
    failed = check_cases(driver, "random step lists", generated)
    if not args.photos:
        print("photos: skipped, since no folder was given and LANEFEED_TEST_DATA is not set")
        return failed
    for dtype, last in (("u8", ""), ("f32", " normalize,0")):
        for name, steps in (("train", TRAIN), ("eval", EVAL)):
            failed += check_cases(driver, f"{name} {dtype}", photo_cases(args.photos, steps + last))
        cases = photo_cases(args.photos, EVAL + last)
        failed += check_loader(args.lanefeed_load, args.photos, dtype, cases)
    return failed


if __name__ == "__main__":
    sys.exit(main() > 0)
