"""Times the compiler on two examples, with and without the definitions, and on the library."""

import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from harness.arguments import Parser
from harness.page import Page
from harness.paths import ROOT
from harness.versions import library_commands

EXAMPLES = {"training_loop.cpp": "lanefeed.hpp", "own_loader.cpp": "kernels.hpp"}
DECLARATIONS = "-DLANEFEED_DECLARATIONS_ONLY"
# The sources that `lanefeed_add_library(NAME KERNELS_ONLY)` compiles.
KERNEL_SOURCES = {"simd.cpp", "kernels.cpp"}


def compiler_words(command: Sequence[str]) -> list[str]:
    """The build's compiler, headers and image formats, with the flags that a user would give."""
    words = [command[0], "-std=c++17", "-O2"]
    for word, following in itertools.pairwise(command):
        if word == "-isystem":
            words += [word, following]
        elif word.startswith(("-I", "-DLANEFEED_WITH_")):
            words.append(word)
    return words


def cpu_seconds(command: list[str]) -> float:
    """Of the compiler and the programs that it starts."""
    print(*command[-2:], file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        compiler = subprocess.Popen(
            [*command, "-c", "-o", f"{folder}/out.o"], env=os.environ | {"CCACHE_DISABLE": "1"}
        )
        _, status, usage = os.wait4(compiler.pid, 0)
        compiler.returncode = os.waitstatus_to_exitcode(status)
    if compiler.returncode:
        raise SystemExit(f"this failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    options = Parser("compiling", __doc__).parse()
    page = Page("compiling", "Compile times", options)
    library = library_commands("release")
    compiler = compiler_words(next(iter(library.values())))
    examples = [ROOT / "examples" / name for name in EXAMPLES]

    def seconds(source: Path, *flags: str) -> float:
        return cpu_seconds([*compiler, *flags, str(source)])

    whole = [seconds(source) for source in examples]
    declared = [seconds(source, DECLARATIONS) for source in examples]
    parts = {source.name: seconds(source, DECLARATIONS) for source in library}

    page.text("""By default, each source file that includes Lanefeed compiles its definitions again.
        If you [compile the library once](../building.md#compiling-the-library-once), your own files
        see only its declarations. Each figure is the compiler's CPU time in seconds, from one run
        with `-std=c++17 -O2`.""")
    rows = [
        [f"[{name}](../../examples/{name})", f"`{header}`", f"{slow:.1f}", f"{quick:.1f}"]
        for (name, header), slow, quick in zip(EXAMPLES.items(), whole, declared, strict=True)
    ]
    page.table(["source file", "it includes", "by default", "with declarations only"], rows)
    page.text("""The library that `lanefeed_add_library` makes has several source files, which a
        parallel build compiles side by side. It is compiled again only when Lanefeed changes.""")
    libraries = {
        "the whole library": list(parts.values()),
        "with `KERNELS_ONLY`": [parts[name] for name in KERNEL_SOURCES],
    }
    page.table(
        ["library", "source files", "all of them", "the slowest one"],
        ([n, str(len(own)), f"{sum(own):.1f}", f"{max(own):.1f}"] for n, own in libraries.items()),
    )
    page.publish()


if __name__ == "__main__":
    main()
