"""What the modelled pages share."""

from host_tools import version


def tool_versions() -> dict[str, str]:
    return {"qemu": version("qemu-aarch64"), "llvm-mca": version("llvm-mca-19")}


def cost_cell(cycles: float, instructions: float, ratio: float | None) -> str:
    """Thousands of cycles, thousands of instructions in brackets, and a ratio."""
    cell = f"{cycles / 1e3:,.0f} [{instructions / 1e3:,.0f}]"
    return f"{cell} **{ratio:.2f}×**" if ratio else cell
