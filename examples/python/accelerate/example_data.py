"""Lays some photos out as each example's data set expects them, and runs an example.

Nothing here is needed to use Lanefeed.
"""

import contextlib
import functools
import http.server
import io
import itertools
import json
import shutil
import sys
import tarfile
import tempfile
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import lanefeed.torch

Photos = list[Path]
# Writes a data set of the photos into an empty folder.
Layout = Callable[[Photos, Path], None]


def made_up_photos(folder: Path, count: int, width: int = 500) -> Photos:
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number}.jpg" for number in range(count)]
    for path in paths:
        size = width, int(width * rng.uniform(0.6, 1.2))
        coarse = rng.integers(0, 256, (size[1] // 8, size[0] // 8, 3), np.uint8)
        Image.fromarray(coarse).resize(size).save(path, quality=90)
    return paths


def class_folders(photos: Photos, root: Path) -> None:
    for number, photo in enumerate(photos):
        (root / f"class{number % 2}").mkdir(exist_ok=True, parents=True)
        shutil.copy(photo, root / f"class{number % 2}" / f"{number}.jpg")


def food101(photos: Photos, root: Path) -> None:
    images, meta = root / "food-101/images", root / "food-101/meta"
    class_folders(photos, images)
    meta.mkdir()
    names = {
        dish.name: [f"{dish.name}/{file.stem}" for file in sorted(dish.iterdir())]
        for dish in sorted(images.iterdir())
    }
    (meta / "train.json").write_text(json.dumps(names))


def voc(photos: Photos, root: Path) -> None:
    year = root / "VOCdevkit/VOC2012"
    for name in ("JPEGImages", "SegmentationClass", "ImageSets/Segmentation"):
        (year / name).mkdir(parents=True)
    for number, photo in enumerate(photos):
        shutil.copy(photo, year / f"JPEGImages/{number}.jpg")
        with Image.open(photo) as image:
            coarse = image.convert("RGB").resize((6, 5)).quantize(4)
            coarse.putpalette(list(range(256)) * 3)
            coarse.resize(image.size).save(year / f"SegmentationClass/{number}.png")
    (year / "ImageSets/Segmentation/train.txt").write_text("\n".join(map(str, range(len(photos)))))


def coco(photos: Photos, root: Path) -> None:
    images, objects = [], []
    for number, photo in enumerate(photos):
        shutil.copy(photo, root / f"{number}.jpg")
        with Image.open(photo) as image:
            width, height = image.size
        images.append(
            {"id": number, "file_name": f"{number}.jpg", "width": width, "height": height}
        )
        box = [width / 4, height / 4, width / 2, height / 3]
        objects.append({"id": number, "image_id": number, "category_id": 1, "bbox": box})
    listing = {"images": images, "annotations": objects, "categories": [{"id": 1, "name": "thing"}]}
    (root / "instances.json").write_text(json.dumps(listing))


def scores_csv(photos: Photos, root: Path) -> None:
    rows = [f"{photo},{number / 7}\n" for number, photo in enumerate(photos)]
    (root / "scores.csv").write_text("".join(["file,score\n", *rows]))


def parquet(photos: Photos, root: Path) -> None:
    import datasets
    import pyarrow.parquet

    columns = {
        "image": [{"bytes": photo.read_bytes(), "path": photo.name} for photo in photos],
        "label": [number % 2 for number in range(len(photos))],
    }
    features = datasets.Features({"image": datasets.Image(), "label": datasets.Value("int64")})
    table = pyarrow.table(columns, schema=features.arrow_schema)
    pyarrow.parquet.write_table(table, root / "train.parquet")


def captioned_shards(photos: Photos, root: Path) -> None:
    for shard in range(2):
        with tarfile.open(root / f"shard-{shard}.tar", "w") as archive:
            for number, photo in list(enumerate(photos))[shard::2]:
                parts = {"jpg": photo.read_bytes(), "txt": f"photo number {number}".encode()}
                for ending, data in parts.items():
                    member = tarfile.TarInfo(f"{number}.{ending}")
                    member.size = len(data)
                    archive.addfile(member, io.BytesIO(data))


@contextlib.contextmanager
def served(folder: Path) -> Iterator[str]:
    """The URL of an HTTP server of the folder, on this host's loopback."""

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments: Any) -> None:
            pass

    handler = functools.partial(Quiet, directory=str(folder))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def laid_out(layout: Layout) -> Iterator[Path]:
    """A data set of the JPEGs under the script's argument, or without one, of made-up photos."""
    with tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) > 1:
            files = sorted(Path(sys.argv[1]).resolve().rglob("*"))
            jpegs = (file for file in files if file.suffix.lower() in (".jpg", ".jpeg"))
            photos = list(itertools.islice(jpegs, 64))
        else:
            photos = made_up_photos(Path(scratch, "photos"), 64)
        if len(photos) < 2:
            sys.exit(f"{sys.argv[1]} holds fewer than two JPEGs")
        Path(scratch, "data").mkdir()
        layout(photos, Path(scratch, "data"))
        yield Path(scratch, "data")


def show(dataset: Any) -> None:
    """Prints whether the samples are the same as before, and what ran natively."""
    comparison = lanefeed.torch.compare(dataset)
    print(comparison, dataset, sep="\n")
    if not comparison.equal:
        sys.exit(1)
