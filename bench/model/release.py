"""The first release's programs for aarch64, so that today's model can judge them too."""

from functools import cache
from pathlib import Path

from harness.commits import RELEASE, programs_of, tree_of

HERE = Path(__file__).parent
SAMPLE_SOURCES = ["trace_release.cpp", "sample_regions.hpp", "region.hpp"]
SAMPLE_LIST = """add_executable(trace-release trace_release.cpp)
target_link_libraries(trace-release PRIVATE lanefeed_compiled)
"""


@cache
def release_program(target: str) -> Path:
    """One of its own, such as trace-kernels, or trace-release, which this adds to it."""
    folder = tree_of(RELEASE) / "bench" / "sample"
    folder.mkdir(exist_ok=True)
    files = {name: (HERE / name).read_text() for name in SAMPLE_SOURCES}
    for name, text in (files | {"CMakeLists.txt": SAMPLE_LIST}).items():
        if not (folder / name).exists() or (folder / name).read_text() != text:
            (folder / name).write_text(text)
    return programs_of(RELEASE, "arm", target) / target
