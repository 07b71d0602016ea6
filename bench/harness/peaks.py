"""A page's section on the memory that `lanefeed-load` takes for each thread."""

from collections.abc import Iterable
from pathlib import Path

from .load import peak_mb
from .page import Page


def add_peaks(
    page: Page, photos: Path, flags: str, batches_mb: float, runs: Iterable[tuple[int, int]]
) -> dict[str, float]:
    """A run is its threads and its epochs. Returns each one's MB a thread, beyond the batches."""
    page.heading("Memory")
    page.text(f"""The table has the peak resident memory of `lanefeed-load {flags}`. Two batches
        that are loaded ahead and the one in use take {batches_mb:.1f} MB of it. The last column
        divides the rest, which includes the program and any seek index, among the threads.""")
    rows, rests = [], {}
    for threads, epochs in runs:
        peak = peak_mb(photos, f"{flags} --threads {threads} --epochs {epochs}")
        rests[f"with {threads}, for {epochs} epochs"] = rest = (peak - batches_mb) / threads
        rows.append([str(threads), str(epochs), f"{peak:.1f}", f"{rest:.1f}"])
    page.table(["threads", "epochs", "peak, MB", "the rest, MB a thread"], rows)
    return rests
