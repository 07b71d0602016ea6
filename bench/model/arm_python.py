"""Runs a script of this folder on the aarch64 Python and wheels that run.sh unpacks."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.paths import BUILD
from host_tools import tracer_plugin
from kept import digest, kept
from tracer import NEON, NO_STAGE, Trace, merged, qemu, trace_stages

ROOT = BUILD / "arm-python"
HERE = Path(__file__).parent
PATH = [ROOT / "wheels", HERE.parent / "peers", HERE.parent / "augment_kernels"]
OPTIONS = ["-E", f"PYTHONPATH={':'.join(map(str, PATH))}", "-E", f"PYTHONHOME={ROOT / 'usr'}"]
# Compiling the standard library under the tracer takes minutes, so its bytecode is always kept.
OPTIONS += ["-U", "PYTHONDONTWRITEBYTECODE", "-E", f"PYTHONPYCACHEPREFIX={ROOT / 'bytecode'}"]
# Calls into the C library count with their caller. A region opens in the interpreter, or in the C
# library on its behalf, and neither is counted.
STAGES = {"Pillow": "^PIL/|^pillow", "pic-scale": "^pic_scale", "interpreter": "python3|cpython"}
Arguments = Sequence[str | Path]


def wheel_version(package: str) -> str:
    return next((ROOT / "wheels").glob(f"{package}-*.dist-info")).stem.partition("-")[2]


def command(script: str, arguments: Arguments) -> list[str]:
    return [str(ROOT / "usr/bin/python3"), str(HERE / script), *map(str, arguments)]


def run_script(script: str, arguments: Arguments) -> None:
    subprocess.run([*qemu(NEON, str(ROOT)), *OPTIONS, *command(script, arguments)], check=True)


def sources(script: Path) -> list[Path]:
    """The script, and those of the benchmarks that it imports."""
    names = re.findall(r"^from (\w+) import", script.read_text(), re.MULTILINE)
    files = (folder / f"{name}.py" for name in names for folder in [HERE, *PATH])
    return [script, *(source for file in files if file.exists() for source in sources(file))]


def trace_script(script: str, arguments: Arguments, cpu: str, windows: int) -> dict[str, Trace]:
    """What runs in the wheels. The result is kept, so give input files as paths."""

    def run() -> dict[str, Trace]:
        ran = trace_stages(command(script, arguments), cpu, windows, STAGES, OPTIONS, str(ROOT))
        return {
            name: merged((stages[s] for s in stages if s not in (NO_STAGE, "interpreter")), windows)
            for name, stages in ran.items()
        }

    wheels = sorted(path.name for path in (ROOT / "wheels").glob("*.dist-info"))
    tools = (tracer_plugin().name, HERE / "tracer.py", STAGES, wheels)
    return kept("traces", digest(*sources(HERE / script), *arguments, cpu, windows, *tools), run)
