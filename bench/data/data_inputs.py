"""Makes the inputs of the data benchmark. Each is made once, and kept in the scratch folder."""

import io
import os
import random
import struct
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

CLASSES = 1000


def imagenet_names(count: int) -> Iterator[tuple[str, int]]:
    """Relative paths and labels, in the pattern of ImageNet's training set."""
    for label in range(CLASSES):
        name = f"n{1440764 + 7 * label:08d}"
        for number in range(count // CLASSES):
            yield f"{name}/{name}_{number}.JPEG", label


def make_tree(folder: Path, count: int) -> None:
    """A class's files are hard links to one empty file. Listing never looks inside them."""
    first: dict[int, str] = {}
    for name, label in imagenet_names(count):
        path = f"{folder}/{name}"
        if label in first:
            os.link(first[label], path)
        else:
            Path(path).parent.mkdir()
            Path(path).touch()
            first[label] = path


def make_list(folder: Path, count: int) -> None:
    """Only the first class's first files exist, which are all that a list's reader looks for."""
    with (folder / "list.txt").open("w") as file:
        file.writelines(f"{name} {label}\n" for name, label in imagenet_names(count))
    for (name, _), _ in zip(imagenet_names(count), range(100), strict=False):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()


def make_copies(folder: Path, photos: list[Path], count: int, shards: int) -> None:
    """The same samples in the same order, as loose files and as shards."""
    (folder / "loose/0").mkdir(parents=True)
    (folder / "shards").mkdir()
    for shard in range(shards):
        with tarfile.open(folder / f"shards/train-{shard:03d}.tar", "w") as tar:
            for index in range(count * shard // shards, count * (shard + 1) // shards):
                photo = photos[index % len(photos)].read_bytes()
                (folder / f"loose/0/{index:06d}.jpg").write_bytes(photo)
                for suffix, content in (("jpg", photo), ("cls", b"0")):
                    member = tarfile.TarInfo(f"{index:06d}.{suffix}")
                    member.size = len(content)
                    tar.addfile(member, io.BytesIO(content))


def make_large_photos(folder: Path, photos: list[Path], count: int) -> None:
    """4000x3000 mosaics of the photos, 4:2:0 at quality 90, as a camera would save them."""
    draws = random.Random(0)
    for number in range(count):
        mosaic = Image.new("RGB", (4000, 3000))
        for cell in range(64):
            tile = Image.open(draws.choice(photos)).convert("RGB").resize((500, 375))
            mosaic.paste(tile, (cell % 8 * 500, cell // 8 * 375))
        mosaic.save(folder / f"{number}.jpg", quality=90, subsampling="4:2:0")


def zeros_in_zlib(gibibytes: int) -> bytes:
    """After a full flush a compressor starts afresh, so one piece of output can be repeated."""
    compressor = zlib.compressobj(9)
    zeros = bytes(1 << 24)
    first, again = (compressor.compress(zeros) + compressor.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    adler = ((gibibytes << 30) % 65521) << 16 | 1
    return first + again * (64 * gibibytes - 1) + b"\x03\x00" + struct.pack(">I", adler)


def png(side: int, *chunks: tuple[bytes, bytes]) -> bytes:
    header = (b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in (header, *chunks, (b"IEND", b""))
    )


def hostile_files() -> dict[str, tuple[str, bytes]]:
    """For each description, a file's name and content."""
    saved = io.BytesIO()
    Image.new("RGB", (16, 16)).save(saved, "JPEG", progressive=True)
    jpeg = saved.getvalue()
    size = jpeg.index(b"\xff\xc2") + 5
    last_scan = jpeg[jpeg.rindex(b"\xff\xda") : -2]

    def claiming(side: int) -> bytes:
        return jpeg[:size] + struct.pack(">HH", side, side) + jpeg[size + 4 :]

    def tar(claimed: int) -> bytes:
        member = tarfile.TarInfo("a.jpg")
        member.size = claimed
        return member.tobuf(tarfile.GNU_FORMAT) + b"x" * 4096 + bytes(1024)

    bomb = zeros_in_zlib(4)
    text = (b"zTXt", b"note\0\0" + bomb)
    return {
        "JPEG header of 60000×60000": ("a.jpg", claiming(60000)),
        "JPEG of 8000×8000 with 100,010 scans": (
            "a.jpg",
            claiming(8000)[:-2] + last_scan * 100_000 + b"\xff\xd9",
        ),
        "PNG of 60000×60000 that inflates to 4 GiB": ("a.png", png(60000, (b"IDAT", bomb))),
        "sound PNG of 100×100 whose surplus inflates to 4 GiB": (
            "a.png",
            png(100, (b"IDAT", bomb)),
        ),
        "sound PNG whose text inflates to 4 GiB": (
            "a.png",
            png(1, text, (b"IDAT", zlib.compress(b"\0\0"))),
        ),
        "tar member that claims 1 TiB": ("a.tar", tar(1 << 40)),
        "tar member that claims too little": ("a.tar", tar(100)),
    }
