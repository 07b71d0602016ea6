"""Exact image preprocessing kernels and a NUMA-pinned loader.

For PyTorch, import `lanefeed.torch`. These hold throughout:

- Sizes are (height, width), and rectangles (top, left, height, width). Boxes are Pillow's
  (left, top, right, bottom).
- An image is an HWC or HW uint8 array, DLPack tensor or PIL image, with 1, 3 or 4 channels and any
  strides. `out` is a writable array or tensor with no gaps within a row, and is returned.
- Whatever decodes or works on pixels releases the GIL.
- A bad value raises ArgumentError, a bad file DataError, and a stuck sample lanefeed.TimeoutError.
- `Step` is the union of the steps' classes, and `NO_LABEL` the label of a sample that has none.
"""

from . import _core, _public, _step_call
from ._augmentations import (
    AutoAugment,
    ColorJitter,
    Compose,
    GaussianBlur,
    Grayscale,
    Pad,
    PadIfSmaller,
    PillowGaussianBlur,
    RandAugment,
    RandomAdjustSharpness,
    RandomAffine,
    RandomApply,
    RandomAutocontrast,
    RandomChoice,
    RandomEqualize,
    RandomErasing,
    RandomGrayscale,
    RandomInvert,
    RandomOrder,
    RandomPerspective,
    RandomPosterize,
    RandomResize,
    RandomRotation,
    RandomShortestSize,
    RandomSolarize,
    TimmAugment,
    TimmAugmentOp,
    TimmRandAugment,
    TimmRandomErasing,
    TrivialAugmentWide,
)
from ._batch import Batch, SampleKind
from ._blur import adjust_sharpness, gaussian_blur, pillow_gaussian_blur
from ._build_index import build_seek_index
from ._catalogs import Catalog, ImageFolder, ImageList, TarShards, open_catalog
from ._codec import DecodeOptions, ImageInfo, decode, read_info
from ._color import (
    adjust_brightness,
    adjust_contrast,
    adjust_hue,
    adjust_saturation,
    apply_table,
    autocontrast,
    blend,
    equalize,
    histogram,
    invert,
    posterize,
    solarize,
    to_grayscale,
)
from ._errors import ArgumentError, DataError, Error, LoaderWarning
from ._errors import TimeoutError as TimeoutError
from ._index import SeekIndex, SeekIndexStats
from ._isa import active_isa, available_isas, set_isa
from ._kernels import collate, crop, flip, resize
from ._loader import Epoch, Loader
from ._pipeline import Pipeline
from ._placement import PlacementOptions, describe_placement
from ._plan import Draw, DrawnOp, Plan
from ._report import BadSample, Report, SlowSample, StageSeconds, StepSeconds, WorkerReport
from ._sources import NO_LABEL, FunctionSource, Source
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
    Views,
)
from ._warp import warp_affine, warp_perspective

__version__ = _core.version

# Without TimeoutError, which would hide the built-in one from `except`.
__all__ = [
    "NO_LABEL",
    "ArgumentError",
    "AutoAugment",
    "BadSample",
    "Batch",
    "Catalog",
    "CenterCrop",
    "ColorJitter",
    "Compose",
    "DataError",
    "DecodeOptions",
    "Draw",
    "DrawnOp",
    "Epoch",
    "Error",
    "FunctionSource",
    "GaussianBlur",
    "Grayscale",
    "ImageFolder",
    "ImageInfo",
    "ImageList",
    "Lambda",
    "Loader",
    "LoaderWarning",
    "Normalize",
    "Pad",
    "PadIfSmaller",
    "PillowGaussianBlur",
    "Pipeline",
    "PlacementOptions",
    "Plan",
    "RandAugment",
    "RandomAdjustSharpness",
    "RandomAffine",
    "RandomApply",
    "RandomAutocontrast",
    "RandomChoice",
    "RandomCrop",
    "RandomEqualize",
    "RandomErasing",
    "RandomGrayscale",
    "RandomHorizontalFlip",
    "RandomInvert",
    "RandomOrder",
    "RandomPerspective",
    "RandomPosterize",
    "RandomResize",
    "RandomResizedCrop",
    "RandomRotation",
    "RandomShortestSize",
    "RandomSolarize",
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
    "TimmAugment",
    "TimmAugmentOp",
    "TimmRandAugment",
    "TimmRandomErasing",
    "TrimBorder",
    "TrivialAugmentWide",
    "Views",
    "WorkerReport",
    "active_isa",
    "adjust_brightness",
    "adjust_contrast",
    "adjust_hue",
    "adjust_saturation",
    "adjust_sharpness",
    "apply_table",
    "autocontrast",
    "available_isas",
    "blend",
    "build_seek_index",
    "collate",
    "crop",
    "decode",
    "describe_placement",
    "equalize",
    "flip",
    "gaussian_blur",
    "histogram",
    "invert",
    "open_catalog",
    "pillow_gaussian_blur",
    "posterize",
    "read_info",
    "resize",
    "set_isa",
    "solarize",
    "to_grayscale",
    "warp_affine",
    "warp_perspective",
]

_public.publish(globals(), [*__all__, "TimeoutError"])
_step_call.make_steps_callable()
