"""The versions of what is measured."""

import importlib.metadata
import json
import re
import shlex
import subprocess
from pathlib import Path

from .paths import BUILD

HEADERS = ["lanefeed/core/config.hpp", "hwy/highway.h", "sleef.h", "jconfig.h"]


def library_commands(preset: str) -> dict[Path, list[str]]:
    """Each source file of the compiled library, with the command that compiles it."""
    entries = json.loads((BUILD / preset / "compile_commands.json").read_text())
    return {
        Path(entry["file"]): shlex.split(entry["command"])
        for entry in entries
        if "lanefeed_compiled.sources" in entry["file"]
    }


def build_versions(preset: str) -> dict[str, str]:
    """Asks the preprocessor, with the command that compiled the library."""
    words = next(iter(library_commands(preset).values()))
    listing = subprocess.check_output(
        [*words[: words.index("-o")], "-E", "-dM", "-xc++", "-"],
        input="".join(f"#if __has_include(<{h}>)\n#include <{h}>\n#endif\n" for h in HEADERS),
        text=True,
        cwd=BUILD / preset,
    )
    macros = dict(re.findall(r"^#define (\w+) (.*)", listing, re.MULTILINE))

    def dotted(pattern: str, parts: str) -> str:
        return ".".join(macros.get(pattern.format(part), "?") for part in parts.split())

    if "__clang__" in macros:
        compiler = "Clang " + dotted("__clang_{}__", "major minor patchlevel")
    else:
        compiler = "GCC " + dotted("__{}__", "GNUC GNUC_MINOR GNUC_PATCHLEVEL")
    return {
        "Lanefeed": dotted("LANEFEED_VERSION_{}", "MAJOR MINOR PATCH"),
        "compiler": compiler,
        "Highway": dotted("HWY_{}", "MAJOR MINOR PATCH"),
        "SLEEF": dotted("SLEEF_VERSION_{}", "MAJOR MINOR PATCHLEVEL"),
        "libjpeg-turbo": dotted("LIBJPEG_TURBO_{}", "VERSION"),
    }


def wheel_platform() -> str:
    """Of the wheel that `lanefeed` was installed from, such as manylinux_2_28_x86_64."""
    about = importlib.metadata.distribution("lanefeed").read_text("WHEEL") or ""
    tag = re.search(r"^Tag: .*-(.+)$", about, re.MULTILINE)
    return tag[1] if tag else "unknown"


def wheel_versions() -> dict[str, str]:
    """A manylinux wheel has its own compiler and libraries, so the build's do not apply."""
    return {"Lanefeed": importlib.metadata.version("lanefeed"), "wheel": f"`{wheel_platform()}`"}


def torchvision_versions() -> dict[str, str]:
    import PIL
    import torch
    import torchvision

    return {
        "torch": str(torch.__version__),
        "torchvision": torchvision.__version__,
        "Pillow": PIL.__version__,
    }
