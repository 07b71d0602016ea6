"""torchvision's own folders, whose leading steps draw from one seed of torch's, natively."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import PIL.Image
import torchvision
from torchvision import transforms as v1
from torchvision.datasets import DatasetFolder
from torchvision.datasets.folder import default_loader, pil_loader
from torchvision.transforms import v2

from .._index import SeekIndex
from ._hooks import current
from ._hooks.compose import is_librarys, name_of, run_steps
from ._recipe import Recipe, Split, split
from ._runner import Runner

_NO_STEPS = Recipe()


def opens_with_pillow(dataset: Any) -> bool:
    if not issubclass(type(dataset), DatasetFolder):
        return False
    loader = getattr(dataset, "loader", None)
    is_default = loader is default_loader and torchvision.get_image_backend() == "PIL"
    return is_default or loader is pil_loader


def inherits_reading(dataset: Any, base: Any) -> bool:
    kind = type(dataset)
    has_same_batches = getattr(kind, "__getitems__", None) is getattr(base, "__getitems__", None)
    return has_same_batches and kind.__getitem__ is base.__getitem__


def is_plain_folder(dataset: Any) -> bool:
    """Whether no code but torchvision's stands between its files and its transform."""
    return opens_with_pillow(dataset) and inherits_reading(dataset, DatasetFolder)


class FolderReader:
    """Does what DatasetFolder.__getitem__ does. It runs within an accelerated call."""

    def __init__(self) -> None:
        self.runner: Runner | None = None

    def read(self, folder: Any, index: SeekIndex | None, places: Sequence[Any]) -> list[Any]:
        """Looks at the transform anew each time, since callers replace it and change its steps."""
        call, transform = current.call, folder.transform
        is_bare = _starts_with_callers(transform)
        parts = Split(_NO_STEPS, (), (transform,)) if is_bare else split(transform)
        is_bare = is_bare or parts.recipe == _NO_STEPS
        runner = None
        samples = []
        for place in places:
            path, target = folder.samples[place]
            image = _open_with_pillow(path) if is_bare else None
            if image is None:
                runner = runner or self._runner_for(parts.recipe, index)
                # The caller's own code may look at the metadata, as ImageOps.exif_transpose does.
                image = runner.run(path, is_bare or not all(map(is_librarys, parts.rest)))
                if call is not None:
                    for name in ("decoding", *map(name_of, parts.native)):
                        call.note_native(name)
            if call is not None:
                image = run_steps(call, parts.rest, (image,))
            else:
                for step in parts.rest:
                    image = step(image)
            if folder.target_transform is not None:
                target = folder.target_transform(target)
            samples.append((image, target))
        return samples

    def _runner_for(self, recipe: Recipe, index: SeekIndex | None) -> Runner:
        """No index is "off"."""
        options = replace(recipe.decode_options(), index=index, libjpeg_only=index is None)
        runner = self.runner
        if runner is None or (runner.recipe, runner.options) != (recipe, options):
            runner = self.runner = Runner(recipe, options)
        return runner


def _starts_with_callers(transform: Any) -> bool:
    """Then no step draws natively. This tells so much sooner than `split`."""
    while type(transform) in (v1.Compose, v2.Compose) and type(transform.transforms) is list:
        transform = next(iter(transform.transforms), None)
    is_torchs = transform is None or type(transform).__module__.startswith("torch.")
    return not (is_torchs or is_librarys(transform))


def _open_with_pillow(path: Any) -> PIL.Image.Image | None:
    """Lazily, or for a tiny image plainly. The runner has the errors, and 16-bit grey, its way."""
    try:
        with open(path, "rb") as file:
            image = PIL.Image.open(file)
            if image.mode.startswith("I"):
                return None
            image = image.convert("RGB")
    except Exception:
        return None
    image.info.pop("transparency", None)
    return image
