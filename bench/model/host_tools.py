"""Builds the two programs of host/ on first use. They run on this machine, whatever is traced."""

import re
import subprocess
from functools import cache
from pathlib import Path

from kept import digest, kept_file

SOURCES = Path(__file__).parent / "host"


@cache
def version(program: str) -> str:
    said = subprocess.check_output([program, "--version"], text=True)
    return str(re.findall(r"version ([\d.]+)", said)[0])


def built(source: str, flags: list[str]) -> Path:
    """Its name changes with its sources, so it can stand for them in a digest."""
    main = SOURCES / source
    headers = [SOURCES / name for name in re.findall(r'#include "(.*)"', main.read_text())]

    def build(output: Path) -> None:
        warnings = ["-Wall", "-Wextra", "-Wshadow", "-Werror"]
        command = ["g++", "-std=c++17", "-O2", *warnings, str(main), *flags, "-o", str(output)]
        subprocess.run(command, check=True)

    return kept_file(f"{main.stem}-{digest(main, *headers, flags)}", build)


@cache
def tracer_plugin() -> Path:
    major = int(version("qemu-aarch64").partition(".")[0])
    return built("tracer_plugin.cpp", ["-shared", "-fPIC", f"-DPLUGIN_VERSION={1 + (major >= 9)}"])


@cache
def scheduler() -> Path:
    asked = ["llvm-config-19", "--includedir", "--libdir"]
    headers, libraries = subprocess.check_output(asked, text=True).split()
    if not Path(headers, "llvm/MCA").is_dir():
        raise SystemExit("the cycle model needs LLVM 19's headers: install llvm-19-dev")
    flags = ["-DNDEBUG", "-isystem", headers, f"-L{libraries}", f"-Wl,-rpath,{libraries}"]
    return built("schedule.cpp", [*flags, "-lLLVM-19"])
