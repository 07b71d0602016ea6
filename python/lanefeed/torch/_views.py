"""A transform that makes several results of one image."""

from collections.abc import Callable, Iterable
from typing import Any

from .._checks import check_function, check_type
from ..pil._lazy import decode_once
from ._hooks import current
from ._hooks.compose import run_steps
from ._images import is_pending


class Views:
    """Calls each of `transforms` in turn on the same input, and returns the list of results.

    Each call makes its own draws, so `Views([crop] * 2)` gives two different crops. It works in
    plain PyTorch, whose loader collates it into a list with one batch for each view. Under
    `accelerate` and `compile` the views share one decode. `DataLoader` runs it natively as the last
    step of a recipe, with up to 64 views.

    Raises ArgumentError for what cannot be called. It is as thread-safe as its transforms, and can
    be pickled if they can.
    """

    transforms: list[Callable[..., Any]]

    def __init__(self, transforms: Iterable[Callable[..., Any]]) -> None:
        check_type(transforms, Iterable, "transforms", "a list with a transform for each view")
        self.transforms = list(transforms)
        for place, transform in enumerate(self.transforms):
            check_function(transform, f"view {place}")

    def __call__(self, *inputs: Any) -> list[Any]:
        call = current.call
        if call is None or len(inputs) != 1:
            return [transform(*inputs) for transform in self.transforms]
        if is_pending(inputs[0]):  # a file that is not loaded yet may still get a `draft`
            decode_once(inputs[0])
        return [run_steps(call, (transform,), inputs) for transform in self.transforms]

    def __repr__(self) -> str:
        lines = "".join(f"{transform!r}\n" for transform in self.transforms).splitlines()
        return "\n    ".join(["Views(", *lines]) + "\n)"
