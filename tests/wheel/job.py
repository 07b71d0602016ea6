"""The main job, for a new installation. With the argument `torch`, it also uses torchvision."""

import hashlib
import platform
import sys
import tempfile
from pathlib import Path

import numpy as np

import lanefeed as lf

# Of Pillow 13's Image.resize((32, 24), BICUBIC) of `pixels`.
PILLOWS_DIGEST = "78a813b307a177e9"

pixels = (np.arange(90 * 70 * 3) ** 2 % 251).astype(np.uint8).reshape(90, 70, 3)
resized = lf.resize(pixels, (24, 32), "bicubic")
assert hashlib.sha256(resized).hexdigest()[:16] == PILLOWS_DIGEST

source = lf.FunctionSource(5, lambda index: (pixels, index))
pipeline = lf.Pipeline([lf.Resize((24, 32), "bicubic")])
(batch,) = lf.Loader(source, pipeline, batch_size=5, layout="nhwc").epoch(0)
assert np.array_equal(batch.images, [resized] * 5)

if sys.argv[1:] == ["torch"]:
    import torch
    from PIL import Image
    from torchvision import datasets, transforms

    from lanefeed.torch import DataLoader, accelerate

    with tempfile.TemporaryDirectory() as folder:
        for ending in ("jpg", "png", "webp"):
            Path(folder, ending).mkdir()
            Image.fromarray(pixels).save(Path(folder, ending, f"a.{ending}"))
        recipe = [transforms.Resize(40), transforms.CenterCrop(32), transforms.ToTensor()]
        dataset = datasets.ImageFolder(folder, transforms.Compose(recipe))
        ((expected, _),) = torch.utils.data.DataLoader(dataset, 3)
        for loader in (DataLoader(dataset, 3), torch.utils.data.DataLoader(accelerate(dataset), 3)):
            ((images, targets),) = loader
            assert torch.equal(images, expected)
            assert targets.tolist() == [0, 1, 2]

print(f"{lf.__file__}: Python {platform.python_version()}, {lf.active_isa()}: passed")
