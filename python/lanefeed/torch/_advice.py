"""Has the native loader give its advice in terms of the DataLoader's arguments."""

from .._loader import Loader
from ._datasets import USE_ACCELERATE


class LoaderInTorchTerms(Loader):
    def _caller_terms(self) -> dict[str, str]:
        return {
            "threads": "num_workers",
            "prefetch": "prefetch_factor",
            "index_max_bytes": "index_max_bytes",
            "timeout_advice": "To wait longer, raise the DataLoader's `timeout`, or set it to 0",
            "size_advice": (
                "A batch needs images of one size, but the transform does not fix it: add a crop, "
                "such as CenterCrop(224), or resize to (height, width). For images of many sizes, "
                + USE_ACCELERATE
            ),
        }
