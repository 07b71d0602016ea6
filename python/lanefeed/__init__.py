"""Exact image preprocessing kernels and a NUMA-pinned loader.

Sizes are (height, width), and images are HWC uint8 arrays. For PyTorch, import `lanefeed.torch`.
"""

from . import _core
from ._codec import DecodeOptions, ImageInfo, decode, read_info
from ._errors import ArgumentError, DataError, Error, LoaderWarning, TimeoutError
from ._index import SeekIndex, SeekIndexStats, build_seek_index
from ._kernels import active_isa, available_isas, collate, crop, flip, resize, set_isa
from ._loader import Batch, Epoch, Loader, SampleKind
from ._pipeline import Draw, Pipeline, Plan
from ._placement import PlacementOptions, describe_placement
from ._report import BadSample, Report, SlowSample, StageSeconds, StepSeconds, WorkerReport
from ._sources import (
    NO_LABEL,
    Catalog,
    FunctionSource,
    ImageFolder,
    ImageList,
    Source,
    TarShards,
    open_catalog,
)
from ._steps import (
    CenterCrop,
    Lambda,
    Normalize,
    RandomCrop,
    RandomHorizontalFlip,
    RandomResizedCrop,
    RandomVerticalFlip,
    Resize,
    ResizeKeepRatio,
    Step,
    TrimBorder,
)

__version__ = _core.version

__all__ = [
    "NO_LABEL",
    "ArgumentError",
    "BadSample",
    "Batch",
    "Catalog",
    "CenterCrop",
    "DataError",
    "DecodeOptions",
    "Draw",
    "Epoch",
    "Error",
    "FunctionSource",
    "ImageFolder",
    "ImageInfo",
    "ImageList",
    "Lambda",
    "Loader",
    "LoaderWarning",
    "Normalize",
    "Pipeline",
    "PlacementOptions",
    "Plan",
    "RandomCrop",
    "RandomHorizontalFlip",
    "RandomResizedCrop",
    "RandomVerticalFlip",
    "Report",
    "Resize",
    "ResizeKeepRatio",
    "SampleKind",
    "SeekIndex",
    "SeekIndexStats",
    "SlowSample",
    "Source",
    "StageSeconds",
    "Step",
    "StepSeconds",
    "TarShards",
    "TimeoutError",
    "TrimBorder",
    "WorkerReport",
    "active_isa",
    "available_isas",
    "build_seek_index",
    "collate",
    "crop",
    "decode",
    "describe_placement",
    "flip",
    "open_catalog",
    "read_info",
    "resize",
    "set_isa",
]
