"""What `accelerate` returns: a stand-in that runs the data set's own methods on the real object."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, update_wrapper
from types import MethodType
from typing import Any

from torch.utils.data import Dataset
from torchvision import datasets

from .._errors import ArgumentError
from ._call import Accelerator
from ._folder_errors import with_data_errors
from ._folders import FolderReader, is_plain_folder
from ._hooks import installer

_set_class = object.__dict__["__class__"].__set__

_OWN_DRAWS = (
    "    Draws: Lanefeed's for leading crops and flips; draws='original' keeps torchvision's\n"
)


class Accelerated:
    """`proxy_of` derives a class from this with just the special methods that the data set has."""

    __slots__ = ("__weakref__", "_lanefeed", "_lanefeed_reader", "_lanefeed_wrapped")
    _lanefeed_wrapped: Any
    _lanefeed: Accelerator
    # For a folder that keeps Lanefeed's own draws.
    _lanefeed_reader: FolderReader | None

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        """Only code that takes `type(dataset)` for the data set's own class gets here."""
        if any(base.__name__ == "VisionDatasetTVTensorWrapper" for base in cls.__bases__):
            proxy, *rest = arguments
            wrap = datasets.wrap_dataset_for_transforms_v2
            return proxy_of(wrap(proxy._lanefeed_wrapped, *rest, **options), proxy._lanefeed)
        raise ArgumentError(
            "the type of an accelerated data set cannot make another: use dataset.__class__, or "
            "call accelerate last, after whatever wraps or rebuilds the data set"
        )

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """`isinstance` asks this after the real class."""
        return self._lanefeed_wrapped.__class__

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        return self._lanefeed_wrapped.__dict__

    @property
    def _lanefeed_index(self) -> Any:
        return self._lanefeed.index

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_lanefeed", "__")):
            raise AttributeError(name)
        value = getattr(self._lanefeed_wrapped, name)
        if type(value) is MethodType and value.__self__ is self._lanefeed_wrapped:
            return update_wrapper(partial(_call_method, self, name), value)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        if name in Accelerated.__slots__:
            object.__setattr__(self, name, value)
        else:
            setattr(self._lanefeed_wrapped, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self._lanefeed_wrapped, name)

    def __dir__(self) -> list[str]:
        return dir(self._lanefeed_wrapped)

    def __copy__(self) -> Any:
        """Copies the data set too, since that is where the attributes are."""
        return _like(self, copy.copy(self._lanefeed_wrapped))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return proxy_of, (self._lanefeed_wrapped, self._lanefeed, keeps_own_draws(self))

    def __repr__(self) -> str:
        draws = _OWN_DRAWS if self._lanefeed.has_own_draws else ""
        return f"{self._lanefeed_wrapped!r}\n{draws}{self._lanefeed.ledger}"


def proxy_of(dataset: Any, accelerator: Accelerator, own_draws: bool = False) -> Any:
    proxy: Any = object.__new__(_class_for(type(dataset)))
    proxy._lanefeed_wrapped = dataset
    proxy._lanefeed = accelerator
    proxy._lanefeed_reader = FolderReader() if own_draws else None
    return proxy


def is_accelerated(dataset: Any) -> bool:
    return issubclass(type(dataset), Accelerated)


def keeps_own_draws(proxy: Any) -> bool:
    return proxy._lanefeed_reader is not None


def is_data_set(value: Any) -> bool:
    return any(_has(type(value), name) for name in ("__getitem__", "__iter__"))


def _has(kind: type, name: str) -> bool:
    """Unlike hasattr, it does not ask the metaclass."""
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None) is not None


def _like(proxy: Any, dataset: Any) -> Any:
    return proxy_of(dataset, proxy._lanefeed, keeps_own_draws(proxy))


def _call_method(proxy: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    dataset = proxy._lanefeed_wrapped
    result = getattr(dataset, name)(*arguments, **options)
    # WebDataset's with_length changes the class, to give it a length.
    _set_class(proxy, _class_for(type(dataset)))
    if result is dataset:
        return proxy
    # Hugging Face's way to iterate in batches.
    if name == "iter" and isinstance(result, Iterator):
        return _like(proxy, result)
    # Such as the result of train_test_split.
    if isinstance(result, dict) and result and all(_is_kin(v, dataset) for v in result.values()):
        result = copy.copy(result)
        result.update({key: _like(proxy, value) for key, value in result.items()})
    return _like(proxy, result) if _is_kin(result, dataset) else result


def _is_kin(value: Any, dataset: Any) -> bool:
    """Whether a method's result is another data set."""
    kind, own = type(value), type(dataset)
    if is_accelerated(value) or not is_data_set(value) or kind.__module__ == "builtins":
        return False
    package = own.__module__.partition(".")[0]
    is_sibling = kind.__module__.partition(".")[0] == package and kind.__name__.endswith("Dataset")
    return kind is own or is_sibling or isinstance(value, Dataset)


def _fetch(proxy: Any, function: Callable[..., Any], argument: Any, samples: int) -> Any:
    accelerator = proxy._lanefeed
    if accelerator.data_errors:
        return accelerator.run(with_data_errors, function, argument, samples=samples)
    return accelerator.run(function, argument, samples=samples)


def _draws_natively(proxy: Any) -> bool:
    is_asked = proxy._lanefeed_reader is not None and not installer.is_off
    return is_asked and is_plain_folder(proxy._lanefeed_wrapped)


def _read_natively(proxy: Any, indices: Sequence[Any]) -> Any:
    accelerator, read = proxy._lanefeed, proxy._lanefeed_reader.read
    folder, count = proxy._lanefeed_wrapped, len(indices)
    return accelerator.run(read, folder, accelerator.index, indices, samples=count)


def _getitem(proxy: Any, index: Any) -> Any:
    if _draws_natively(proxy):
        return _read_natively(proxy, (index,))[0]
    dataset = proxy._lanefeed_wrapped
    if not isinstance(index, str | slice):
        return _fetch(proxy, dataset.__getitem__, index, 1)
    # It may pick a split, or a part.
    result = _fetch(proxy, dataset.__getitem__, index, 0)
    return _like(proxy, result) if _is_kin(result, dataset) else result


def _getitems(proxy: Any, indices: Sequence[Any]) -> Any:
    """torch's loader asks for a whole batch with this, which makes it one accelerated call."""
    if _draws_natively(proxy):
        return _read_natively(proxy, indices)
    dataset = proxy._lanefeed_wrapped
    read = getattr(dataset, "__getitems__", None) or partial(_one_by_one, dataset)
    return _fetch(proxy, read, indices, len(indices))


def _one_by_one(dataset: Any, indices: Sequence[Any]) -> list[Any]:
    return [dataset[index] for index in indices]


def _iter(proxy: Any) -> Any:
    iterator = proxy._lanefeed.run(iter, proxy._lanefeed_wrapped, samples=0)
    return proxy if iterator is proxy._lanefeed_wrapped else proxy_of(iterator, proxy._lanefeed)


def _next(proxy: Any) -> Any:
    try:
        return proxy._lanefeed.run(next, proxy._lanefeed_wrapped)
    except StopIteration:
        proxy._lanefeed.end_trial()
        raise


def _add(proxy: Any, other: Any) -> Any:
    """torch's makes a ConcatDataset, which must hold the stand-in."""
    dataset = proxy._lanefeed_wrapped
    if type(dataset).__add__.__module__ == Dataset.__module__:
        return type(dataset).__add__(proxy, other)
    return _call_method(proxy, "__add__", other)


def _forward(name: str) -> Callable[..., Any]:
    return lambda proxy, *arguments: _call_method(proxy, name, *arguments)


_SPECIAL_METHODS: dict[str, Callable[..., Any]] = {
    "__getitem__": _getitem,
    "__iter__": _iter,
    "__next__": _next,
    "__add__": _add,
    "__len__": lambda proxy: len(proxy._lanefeed_wrapped),
    **{
        name: _forward(name)
        for name in ("__bool__", "__call__", "__contains__", "__enter__", "__exit__", "__setitem__")
    },
}


def _class_for(kind: type) -> type:
    return _class_with(tuple(name for name in _SPECIAL_METHODS if _has(kind, name)))


@cache
def _class_with(names: tuple[str, ...]) -> type:
    members: dict[str, Any] = {name: _SPECIAL_METHODS[name] for name in names}
    if "__getitem__" in names:
        members["__getitems__"] = _getitems
    return type("Accelerated", (Accelerated,), {"__slots__": (), **members})
