"""The sources that list stored samples."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from . import _core
from ._checks import check_type
from ._codec import DEFAULT_OPTIONS
from ._errors import ArgumentError, DataError, warn
from ._files import naming
from ._sources import USE_FUNCTION_SOURCE, Source
from ._types import Path

_OPEN_FILES = 64
_ONE_PATH = (str, bytes, os.PathLike)


class _Options(NamedTuple):
    classes: Sequence[str]
    extensions: Sequence[str]
    root: Path = ""
    max_open_files: int = _OPEN_FILES
    path_column: str | int = "auto"
    label_column: str | int | None = "auto"
    suffix: str = ""
    folder_labels: bool = False
    mask_column: str | int | None = None
    mask_root: Path = ""
    mask_suffix: str = ""
    masks: tuple[Path, ...] | None = None


def _strings(values: Sequence[str], name: str) -> tuple[str, ...]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise ArgumentError(f"{name} cannot be {values!r}: give a list of strings")
    return tuple(values)


class Catalog(Source):
    """A list of stored samples: `open_catalog`'s, an ImageFolder, an ImageList or TarShards.

    - `classes`: the name of each label. Empty if the samples are unlabelled, or labelled by number.
    - `left_out`: how many hidden files and folders, and files that are not images, it passed over.
    - `warnings`: what looked wrong when it opened, such as labels that are nearly all different.
      Each was also a LoaderWarning.

    Whatever makes one takes `classes` and `extensions`. Give a validation set the training set's
    `classes`, so that a class that it lacks shifts no label. `extensions` are more endings that
    mean an image.

    Thread-safe. Unpickling lists the samples again, and raises DataError if they have changed. A
    subclass that replaces `read`, `label`, `name` or `__len__` is a TypeError, since a loader
    would not call them.
    """

    classes: list[str]
    left_out: int
    warnings: list[str]

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError(
            "a Catalog comes from open_catalog(path), ImageFolder, ImageList or TarShards"
        )

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for method in ("read", "label", "name", "__len__", "__getitem__"):
            if getattr(cls, method, None) is not getattr(Catalog, method, None):
                raise TypeError(
                    f"a loader would not call {cls.__name__}.{method}: {USE_FUNCTION_SOURCE}"
                )

    def label(self, index: int) -> int:
        """The sample's label, or NO_LABEL."""
        return self._native.label(self._checked(index))

    def read(self, index: int) -> bytes:
        """The encoded image. Raises DataError if it cannot be read."""
        with naming(self.name(index)):
            return self._native.read(index, DEFAULT_OPTIONS.max_file_bytes)

    def read_mask(self, index: int) -> bytes:
        """The encoded mask. Raises DataError if it cannot be read, and ArgumentError if the catalog
        has no masks.
        """
        with naming(f"the mask of {self.name(index)}"):
            return self._native.read_mask(index, DEFAULT_OPTIONS.max_file_bytes)

    def field(self, index: int, column: str | int) -> str | None:
        """What the sample has in any column, such as its caption, or None if it lacks it.

        In a list, `column` is a name or a number. In shards it is a member's extension, such as
        "txt", or a key in a JSON member, such as "json.caption". A JSON string is decoded, null is
        None, and any other value comes as JSON.

        The first call for a column reads the list, or the shard's headers, again. The first sample
        that lacks a JSON key has the shards searched for one that has it. Raises DataError if they
        have changed, if no sample has such a column, member or key, or if it is not UTF-8.
        """
        data = self.field_bytes(index, column)
        try:
            return None if data is None else data.decode(errors="surrogatepass")
        except UnicodeDecodeError as error:
            raise DataError(
                f"the {column!r} of {self.name(index)} is not UTF-8: read it with field_bytes"
            ) from error

    def field_bytes(self, index: int, column: str | int) -> bytes | None:
        """The same as `field`, for a member that is not text."""
        return self._native.field(self._checked(index), column)

    def _open(self, opener: str, what: object, options: _Options) -> None:
        self._open_quietly(opener, what, options)
        for message in self.warnings:
            warn(message)

    def _open_quietly(self, opener: str, what: object, options: _Options) -> None:
        """`opener` names one of the extension's functions."""
        options = options._replace(
            classes=_strings(options.classes, "classes"),
            extensions=_strings(options.extensions, "extensions"),
        )
        argument = (what, options.masks) if opener == "image_list" else what
        opened = getattr(_core, opener)(argument, options)
        self._native, self.classes, self.left_out, self.warnings = opened
        if self._native.has_masks() and type(self).read_mask is not Catalog.read_mask:
            raise TypeError(
                f"a loader would not call {type(self).__name__}.read_mask: {USE_FUNCTION_SOURCE}"
            )
        # Entries take far more memory as Python objects, so they are not kept.
        self._origin = opener, None if opener == "image_list" else what, options

    def __getstate__(self) -> tuple[dict[str, Any], object, int | None]:
        _, what, options = self._origin
        attributes = {name: value for name, value in vars(self).items() if name != "_native"}
        if what is not None:
            return attributes, what, self._native.fingerprint()
        root = os.path.join(os.fsdecode(options.root), "")
        entries = [(self.name(i).removeprefix(root), self.label(i)) for i in range(len(self))]
        return attributes, entries, None

    def __setstate__(self, state: tuple[dict[str, Any], object, int | None]) -> None:
        attributes, what, fingerprint = state
        opener, _, options = attributes["_origin"]
        self._open_quietly(opener, what, options)
        if fingerprint not in (None, self._native.fingerprint()):
            raise DataError(f"{what}: the samples have changed since the catalog was made")
        vars(self).update(attributes)


class ImageFolder(Catalog):
    """The images under `root/<class>/`, with torchvision's order and labels.

    Catalog explains the options. Raises DataError if the folder is missing or has no images, and
    ArgumentError for a bad option. Thread-safe.
    """

    def __init__(
        self, root: Path, *, classes: Sequence[str] = (), extensions: Sequence[str] = ()
    ) -> None:
        self._open("image_folder", root, _Options(classes, extensions))


class ImageList(Catalog):
    """A text, CSV or JSON Lines file of paths and labels; or paths, or (path, label) pairs.

    Relative paths start from `root`: by default the file's folder, or the current one. These say
    what a file holds:

    - `path_column`, `label_column`: a name in the header, a JSON key, or a number from 0. "auto"
      guesses, and `label_column=None` or "none" reads no labels.
    - `suffix`: added to each path, such as ".jpg" where the file lists bare ids.
    - `folder_labels`: each image's class is the name of the folder that holds it.
    - `mask_column`: the column with the paths of the masks. They start from `mask_root`, which is
      `root` by default, and `mask_suffix` is added to each.

    With paths or pairs, `masks` is the path of each one's mask.

    Catalog explains the other options. Raises DataError if the file is missing, empty or ambiguous,
    and ArgumentError for a bad entry or option. Thread-safe.
    """

    def __init__(
        self,
        entries: Path | Iterable[Path | tuple[Path, int]],
        *,
        root: Path = "",
        classes: Sequence[str] = (),
        extensions: Sequence[str] = (),
        path_column: str | int = "auto",
        label_column: str | int | None = "auto",
        suffix: str = "",
        folder_labels: bool = False,
        mask_column: str | int | None = None,
        mask_root: Path = "",
        mask_suffix: str = "",
        masks: Iterable[Path] | None = None,
    ) -> None:
        options = _Options(
            classes, extensions, root, _OPEN_FILES, path_column, label_column, suffix, folder_labels
        )._replace(mask_column=mask_column, mask_root=mask_root, mask_suffix=mask_suffix)
        if masks is not None:
            if isinstance(entries, _ONE_PATH):
                raise ArgumentError(
                    "masks goes with entries in memory: give mask_column for a file"
                )
            if isinstance(masks, _ONE_PATH) or not isinstance(masks, Iterable):
                raise ArgumentError(f"masks cannot be {masks!r}: give a path for each entry")
            options = options._replace(masks=tuple(masks))
        if isinstance(entries, _ONE_PATH):
            self._open("image_list_from_file", entries, options)
        else:
            check_type(entries, Iterable, "entries", "a file's path, or a list of entries")
            self._open("image_list", entries, options)


class TarShards(Catalog):
    """WebDataset's tar files, read in place: a pattern such as `train-{000..127}.tar`, or paths.

    A label comes from a sample's .cls, .cls2 or .class. `label_column` names another member, such
    as "txt", or a key in a JSON member, such as "json.label"; None reads no labels. With
    `folder_labels`, or `classes` and no such member, the folder that holds an image is its class.
    `mask_column` names the member that is the mask, such as "mask.png".

    At most `max_open_files` are kept open. Catalog explains the other options. Raises DataError if
    a shard is missing or damaged, and ArgumentError for a bad option. Thread-safe.
    """

    def __init__(
        self,
        shards: Path | Iterable[Path],
        *,
        classes: Sequence[str] = (),
        extensions: Sequence[str] = (),
        max_open_files: int = _OPEN_FILES,
        label_column: str | None = "auto",
        folder_labels: bool = False,
        mask_column: str | None = None,
    ) -> None:
        options = _Options(
            classes,
            extensions,
            max_open_files=max_open_files,
            label_column=label_column,
            folder_labels=folder_labels,
            mask_column=mask_column,
        )
        if isinstance(shards, _ONE_PATH):
            self._open("tar_shards_from_pattern", shards, options)
        else:
            check_type(shards, Iterable, "shards", "a pattern, or a list of paths")
            self._open("tar_shards", tuple(shards), options)


def open_catalog(
    path: Path,
    *,
    root: Path = "",
    classes: Sequence[str] = (),
    extensions: Sequence[str] = (),
    max_open_files: int = _OPEN_FILES,
    path_column: str | int = "auto",
    label_column: str | int | None = "auto",
    suffix: str = "",
    folder_labels: bool = False,
    mask_column: str | int | None = None,
    mask_root: Path = "",
    mask_suffix: str = "",
) -> Catalog:
    """Opens a folder, a list file or tar shards, whichever `path` names.

    The options are those of ImageFolder, ImageList and TarShards. Raises DataError for data that is
    missing, empty or ambiguous, and ArgumentError for a bad option. Thread-safe.
    """
    catalog = object.__new__(Catalog)
    options = _Options(
        classes, extensions, root, max_open_files, path_column, label_column, suffix, folder_labels
    )._replace(mask_column=mask_column, mask_root=mask_root, mask_suffix=mask_suffix)
    catalog._open("open_catalog", path, options)
    return catalog
