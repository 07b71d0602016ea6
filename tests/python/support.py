"""Inputs that the tests make for themselves."""

import io
import os
import socket
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import numpy as np
import PIL
from PIL import Image

PILLOW = int(PIL.__version__.split(".")[0])
FILTERS = ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos")
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def noise(height, width, channels=3, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, channels), np.uint8)


def encode(pixels, format="JPEG", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()


def pillow_decode(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGB"))


def pillow_resize(pixels, size, name="bilinear", box=None):
    image = Image.fromarray(np.ascontiguousarray(pixels))
    return np.asarray(image.resize(size[::-1], Image.Resampling[name.upper()], box))


def make_folder(root, count=23):
    """Three classes of photos of many shapes, with one PNG, one grey JPEG and one BMP."""
    for i in range(count):
        folder = Path(root) / ("cat", "dog", "été 2")[i % 3]
        folder.mkdir(parents=True, exist_ok=True)
        pixels = noise(40 + 37 * i % 90, 44 + 13 * i % 50, seed=i)
        ending = {4: "png", 7: "bmp"}.get(i, "jpg")
        Image.fromarray(pixels[:, :, 0] if i == 5 else pixels).save(folder / f"{i:02}.{ending}")
    return root


def releases_the_gil(call):
    """With no forced switches, the other thread can run only while the call has let go."""
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        return any(call() is not None and ran.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def start_script(code, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def loopback_group():
    """The environment variables that keep a process group on loopback, on a free port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    return {"GLOO_SOCKET_IFNAME": "lo", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port}


def run_on_loopback(*command, torchrun=False):
    """The output of a Python script that forms a process group. Fails if the script does."""
    group = loopback_group()
    launcher = "-m torch.distributed.run --nnodes=1 --nproc-per-node=2 --master-addr=127.0.0.1"
    launch = [*launcher.split(), f"--master-port={group['MASTER_PORT']}"] if torchrun else []
    process = subprocess.Popen(
        [sys.executable, *launch, *command],
        env=os.environ | group,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    status, output, _ = finish(process, 600)
    assert status == 0, output
    return output


def finish(process, seconds=60):
    """(exit status, output, errors). The limit is there to catch a hang, and measures nothing."""
    try:
        output, errors = process.communicate(timeout=seconds)
    finally:
        process.kill()
    return process.returncode, output, errors
