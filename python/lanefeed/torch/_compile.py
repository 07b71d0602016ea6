"""A transform that gives what the original gives, and draws what it draws, sooner."""

import io
import os
from typing import Any

import PIL.Image

from .._errors import ArgumentError
from ._call import Accelerator, Blur
from ._generators import GeneratorStates
from ._hooks import current
from ._hooks.compose import is_librarys, name_of, run_steps
from ._images import is_unread_jpeg, twin_of

_ENCODED = (str, os.PathLike, bytes, bytearray, memoryview)


def compile(transform: Any, *, blur: Blur = "exact") -> Any:
    """Makes a faster `transform`, with the same results and the same random draws, bit for bit.

    `transform` is a callable on PIL images: a Compose of torchvision, timm or open_clip, a holder
    of some, a Hugging Face image processor, or a function. It is not changed, and later
    changes to it hold. The result takes what it takes, and also a path or a file's bytes, which it
    opens as `Image.open(file).convert("RGB")` does. It can be pickled if `transform` can, and has
    its attributes. Printing it shows what has run natively, and what has not.

    `blur="fast"` also runs torchvision's GaussianBlur natively, within one level of its bytes.

    Raises ArgumentError for what cannot be called. A call raises what `transform` or Pillow would.
    It is as thread-safe as `transform`.
    """
    if not callable(transform):
        raise ArgumentError(
            f"compile takes a transform, and a {type(transform).__name__} cannot be called: put a "
            "list of steps in a Compose, and give a data set to accelerate"
        )
    if isinstance(transform, Compiled):
        transform = transform.__wrapped__
    return Compiled(transform, Accelerator(f"compile({name_of(transform)})", blur))


class Compiled:
    __slots__ = ("__weakref__", "__wrapped__", "_lanefeed", "_lanefeed_opens_files")
    __wrapped__: Any
    _lanefeed: Accelerator
    # Whether a path or bytes are opened here. Unknown until a call has shown it.
    _lanefeed_opens_files: bool | None

    def __init__(self, transform: Any, accelerator: Accelerator) -> None:
        self.__wrapped__ = transform
        self._lanefeed = accelerator
        self._lanefeed_opens_files = None

    def __call__(self, *inputs: Any, **options: Any) -> Any:
        return self._lanefeed.run(self._lanefeed_call, inputs, options)

    def _lanefeed_call(self, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
        if not inputs or not isinstance(inputs[0], _ENCODED) or not self._lanefeed_may_open():
            return self._lanefeed_run(inputs, options)
        opened = (_open(inputs[0]), *inputs[1:])
        if self._lanefeed_opens_files:
            return self._lanefeed_run(opened, options)
        # The caller's own first step may be the one that opens files. It then fails on an image.
        states = GeneratorStates.now()
        try:
            result = self._lanefeed_run(opened, options)
        except (AttributeError, TypeError) as error:
            states.restore()
            try:
                result = self._lanefeed_run(inputs, options)
            except Exception:
                raise error from None
            self._lanefeed_opens_files = False
        else:
            self._lanefeed_opens_files = True
        return result

    def _lanefeed_may_open(self) -> bool:
        if self._lanefeed_opens_files is None:
            step = self.__wrapped__
            while type(step).__name__ == "Compose" and step.transforms:
                step = step.transforms[0]
            if type(step).__module__.startswith("transformers.") or step is PIL.Image.open:
                self._lanefeed_opens_files = False
            elif is_librarys(step):
                self._lanefeed_opens_files = True
        return self._lanefeed_opens_files is not False

    def _lanefeed_run(self, inputs: tuple[Any, ...], options: dict[str, Any]) -> Any:
        transform, call = self.__wrapped__, current.call
        if call is None:
            return transform(*inputs, **options)
        # One twin for all the views that a wrapper may cut, so that they share the decoding.
        inputs = tuple(twin_of(value) if is_unread_jpeg(value) else value for value in inputs)
        if options or len(inputs) != 1:
            return transform(*inputs, **options)
        return run_steps(call, (transform,), inputs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_lanefeed", "__")):
            raise AttributeError(name)
        return getattr(self.__wrapped__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Compiled.__slots__:
            object.__setattr__(self, name, value)
        else:
            setattr(self.__wrapped__, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.__wrapped__, self._lanefeed)

    def __repr__(self) -> str:
        return f"{self.__wrapped__!r}\n{self._lanefeed.ledger}"


def _open(file: Any) -> PIL.Image.Image:
    with PIL.Image.open(file if isinstance(file, str | os.PathLike) else io.BytesIO(file)) as image:
        return image.convert("RGB")
