"""Says how far the cycle model can be trusted, wherever its figures appear."""

from .record import read_record

PAGE = "model-accuracy"


def model_error(pages: str) -> str:
    """Empty if it was never measured. `pages` leads from the text to docs/performance/."""
    if not (record := read_record(PAGE)):
        return ""

    def error(of: str) -> str:
        typical, *ends = (record.figures[f"{of}, {x}"] for x in ("typical", "least", "greatest"))
        return f"{typical:.0%} ({ends[0]:+.0%} to {ends[1]:+.0%})"

    return f"""[Tried on x86-64]({pages}{PAGE}.md), the model typically misses a whole sample's
    measured cycles by {error("samples, cycles")}, and its ratio to Pillow by
    {error("samples, ratios")}. For a kernel or the decoder, the errors are
    {error("kernels, cycles")} and {error("kernels, ratios")}."""


def modelled_notice() -> str:
    return f"""**Every figure here is [modelled](../arm.md#the-cycle-model), not measured.**
    {model_error("")}"""
