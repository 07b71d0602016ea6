"""Runs a script of this folder on the aarch64 Python and wheels that run.sh unpacks."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.paths import BUILD
from tracer import NEON, Trace, qemu, trace

ROOT = BUILD / "arm-python"
HERE = Path(__file__).parent
PATH = [ROOT / "wheels", HERE.parent / "peers", HERE.parent / "augment_kernels"]
OPTIONS = ["-E", f"PYTHONPATH={':'.join(map(str, PATH))}", "-E", f"PYTHONHOME={ROOT / 'usr'}"]
# Compiling the standard library under the tracer takes minutes, so its bytecode is always kept.
OPTIONS += ["-U", "PYTHONDONTWRITEBYTECODE", "-E", f"PYTHONPYCACHEPREFIX={ROOT / 'bytecode'}"]


def wheel_version(package: str) -> str:
    return next((ROOT / "wheels").glob(f"{package}-*.dist-info")).stem.partition("-")[2]


def command(script: str, arguments: Sequence[str]) -> list[str]:
    return [str(ROOT / "usr/bin/python3"), str(HERE / script), *arguments]


def run_script(script: str, arguments: Sequence[str]) -> None:
    subprocess.run([*qemu(NEON, str(ROOT)), *OPTIONS, *command(script, arguments)], check=True)


def trace_script(script: str, arguments: Sequence[str], cpu: str, windows: int) -> dict[str, Trace]:
    """Without the interpreter, which is linked at a low address. Every library lies above."""
    options = [*OPTIONS, "-dfilter", "0x10000000..0xffffffffffff"]
    return trace(command(script, arguments), cpu, windows, options, str(ROOT))
