"""Who takes part, and how each is installed, asked about itself and started."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from harness.headlines import ACCELERATE, LOADER, STOCK
from harness.machine import CPUS
from harness.scratch import kept
from turns import Worker, first_answers

HERE = Path(__file__).parent
# So that no library starts a thread for each CPU within each of its workers.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# By the name on the command line and in with_NAME.py.
PEERS = {
    "tensors": "torchvision v2",
    "albumentations": "albumentations",
    "dali": "DALI",
    "ffcv": "FFCV on JPEGs",
    "ffcv_raw": "FFCV on raw pixels",
}
# What peer_python.sh calls the environments of those that have their own.
OWN_PYTHON = {"dali": "dali", "ffcv": "ffcv", "ffcv_raw": "ffcv"}
LANEFEED = {
    LOADER.first: "loader_first",
    LOADER.warm: "loader_warm",
    ACCELERATE.first: "accelerate_first",
    ACCELERATE.warm: "accelerate_warm",
}


@dataclass
class Library:
    name: str
    module: str
    photos: Path
    # Each of its contenders, with the module's function that makes the loader.
    functions: Mapping[str, str]
    python: str = sys.executable
    path: str = os.environ.get("PYTHONPATH", "")
    # What its module says.
    recipes: Sequence[str] = ()
    notes: str = ""
    versions: Mapping[str, str] = field(default_factory=dict)
    converted_bytes: int = 0

    def worker(self, name: str, *arguments: object) -> Worker:
        settings = {"PYTHONPATH": self.path, "NO_ALBUMENTATIONS_UPDATE": "1", **ONE_THREAD}
        return Worker(name, self.python, os.environ | settings, self.module, *arguments)

    def leave_out(self, reason: str) -> None:
        self.notes = f"It was not run, since it could not be installed: `{reason}`"
        print(f"{self.name}: {self.notes}", file=sys.stderr)


def install(key: str, peer: Library) -> bool:
    """Gives the peer its Python or its packages, or else a note of why it was left out."""
    if key in OWN_PYTHON:
        command = ["bash", str(HERE / "peer_python.sh"), OWN_PYTHON[key]]
    elif key == "albumentations":
        command = ["bash", str(HERE / "albumentations.sh")]
    else:
        return True
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.stderr.write(done.stderr)
        peer.leave_out(done.stderr.strip().rpartition("\n")[2].replace("`", "'"))
    elif key in OWN_PYTHON:
        peer.python, peer.path = done.stdout.strip(), ""
    else:
        peer.path += os.pathsep + done.stdout.strip()
    return done.returncode == 0


def convert(library: Library, folder: Path) -> None:
    (folder / "files").mkdir()
    with library.worker(library.name, "prepare", library.photos, folder / "files", CPUS) as worker:
        (folder / "seconds").write_text(str(first_answers([worker])[library.name]))


def use_converted_files(library: Library) -> None:
    print(f"{library.name} needs converted files, which are made once", file=sys.stderr)
    name = f"{library.photos.name}-{library.module}"
    folder = kept(library.photos.with_name(name), partial(convert, library))
    library.photos = folder / "files"
    for path in filter(Path.is_file, library.photos.rglob("*")):
        with path.open("rb") as file:  # which brings it into the page cache
            library.converted_bytes += sum(map(len, iter(partial(file.read, 1 << 20), b"")))
    seconds = float((folder / "seconds").read_text())
    library.notes += f""" Converting these photos took {seconds:,.0f} s, which no rate includes,
        and gave {library.converted_bytes / 1e9:.2f} GB."""


def libraries(photos: Path, peers: Iterable[str]) -> list[Library]:
    """The baseline comes first. A peer that cannot be installed runs no recipe."""
    found = [
        Library(STOCK, "with_pillow", photos, {STOCK: "make_loader"}),
        Library("Lanefeed", "with_lanefeed", photos, LANEFEED),
    ]
    present = found.copy()
    for key in peers:
        print(f"installing {PEERS[key]}, if need be", file=sys.stderr)
        found.append(Library(PEERS[key], f"with_{key}", photos, {PEERS[key]: "make_loader"}))
        if install(key, found[-1]):
            present.append(found[-1])
    with ExitStack() as stack:
        answers = first_answers(stack.enter_context(x.worker(x.name, "describe")) for x in present)
    for library in present:
        answer = answers[library.name]
        library.recipes, library.notes = answer["recipes"], answer["notes"]
        library.versions = answer["versions"]
        if answer["converts"]:
            use_converted_files(library)
    return found
