"""Compiles the manual's C++, runs its programs and loads, and follows its links and flags."""

import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"
LOAD = BUILD / "bin/lanefeed-load"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAG_PAGES = ("bottlenecks", "data", "images", "seek-index")
TASK_PAGES = ("own-loader", "timm", "hugging-face", "webdataset")
TASK_PAGES += ("views", "masks", "torchrun", "graviton")
LINK_TO = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# A block that includes no header of ours follows one that did.
PRELUDE = "#include <lanefeed/lanefeed.hpp>\nnamespace lf = lanefeed;\n"
COMPILE = [os.environ.get("CXX", "c++"), "-std=c++17", "-Wall", "-Wpedantic", "-Werror"]
COMPILE += [
    "-DLANEFEED_DECLARATIONS_ONLY",
    f"-I{ROOT}/include",
    f"-I{ROOT}/tests/docs",
    "-xc++",
    "-",
]
LINK = ["-xnone", BUILD / "liblanefeed_compiled.a", "-pthread", "-lhwy", "-lsleef", "-ljpeg"]
LINK += ["-lpng", "-lwebpdemux", "-lwebp"]


def run(command, folder, text=""):
    result = subprocess.run(
        command, cwd=folder, input=text, text=True, capture_output=True, timeout=600, check=False
    )
    assert result.returncode == 0, f"{command[0]} failed:\n{result.stdout}{result.stderr}"
    return result.stdout


def blank_mask(width, height):
    """A grey PNG of zeros."""
    header = b"IHDR" + struct.pack(">IIB4x", width, height, 8)
    png = b"\x89PNG\r\n\x1a\n"
    for chunk in (header, b"IDAT" + zlib.compress(bytes((width + 1) * height)), b"IEND"):
        png += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png


def make_data(folder):
    """The data sets that the pages name."""
    train = folder / "imagenet/train"
    shutil.copytree(ROOT / "tests/interface/stored/photos", train)
    (folder / "imagenet/train.csv").write_text("train/cat/0.jpg,0\ntrain/dog/2.jpg,1\n")
    for shard in range(128):
        with tarfile.open(folder / f"imagenet/train-{shard:03}.tar", "w") as tar:
            tar.add(train / "cat/1.jpg", f"{shard}.jpg")
    shutil.copytree(train / "cat", folder / "voc/JPEGImages")
    (folder / "voc/SegmentationClass").mkdir()
    (folder / "voc/SegmentationClass/0.png").write_bytes(blank_mask(112, 80))
    (folder / "voc/train.txt").write_text("0\n")


def check_cpp(code, output, program, folder):
    source = code if "#include <lanefeed/" in code else PRELUDE + code
    if "int main(" in code:
        run([*COMPILE, *LINK, "-o", program], folder, source)
        printed = run([folder / program], folder)
        assert output is None or printed == output, f"it prints:\n{printed}"
    else:
        run([*COMPILE, "-fsyntax-only"], folder, source)


def promised_output(text):
    """What a program must print: the `output` block in the text after it, before any other code."""
    for language, code in FENCE.findall(text):
        if language != "sh":
            return code if language == "output" else None
    return None


def check_shell(code, folder):
    run(["bash", "-n"], folder, code)
    for line in code.replace("\\\n", "").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["lanefeed-load"]:
            words[:1] = ["./dev", "run"]
        if words[:2] == ["./dev", "run"] and "[" not in line:
            brief = ["--sweep-seconds", "0.01"] if "--sweep" in words else []
            run([LOAD, *words[2:], *brief], folder)


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", text).lower().replace(" ", "-") for text in headings}


def check_references(page):
    prose = FENCE.sub("", page.read_text())
    for name, anchor in LINK_TO.findall(re.sub(r"`[^`]*`", "", prose)):
        target = page.parent / name if name else page
        assert target.exists(), f"there is no {name}"
        assert not anchor or anchor in anchors(target), f"{target.name} has no #{anchor}"
    folders = "include|tests|bench|tools|python|cmake|scripts|examples|toolchains"
    for path in re.findall(rf"`((?:{folders})/[a-z0-9_/.-]*)[` ]", prose):
        assert (ROOT / path).exists(), f"there is no {path}"


def check_every_page_is_reachable():
    reached = [ROOT / "README.md"]
    for page in reached:
        for name, _ in LINK_TO.findall(FENCE.sub("", page.read_text())):
            target = (page.parent / name).resolve()
            if target in PAGES and target not in reached:
                reached.append(target)
    lost = [str(page.relative_to(ROOT)) for page in PAGES if page not in reached]
    assert not lost, f"no links lead from here to {', '.join(lost)}"


def check_whole_example(page):
    """A task page's first C++ or Python is a whole program, and so one that a suite runs.

    This file runs each C++ block that has a main(). tests/python sees to it that each Python block
    is run, and a page's first one has no earlier block to take its imports or variables from.
    """
    marks = {"cpp": r"^int main\(", "python": r"^(import|from) lanefeed\b"}
    blocks = [block for block in FENCE.findall(page.read_text()) if block[0] in marks]
    assert blocks, "it has no example"
    language, code = blocks[0]
    assert re.search(marks[language], code, re.MULTILINE), "its first example is no whole program"


def check_flags(page, known):
    """On these pages, a flag on its own is one of lanefeed-load's."""
    for flag in re.findall(r"`(--[a-z-]+)", page.read_text()):
        assert flag in known, f"lanefeed-load has no {flag}"


def checks(folder):
    flags = set(re.findall(r"--[a-z-]+", run([LOAD, "--help"], folder)))
    yield "README.md", check_every_page_is_reachable
    for stem in TASK_PAGES:
        yield f"docs/{stem}.md", partial(check_whole_example, ROOT / f"docs/{stem}.md")
    for page in PAGES:
        name, text = page.relative_to(ROOT), page.read_text()
        yield name, partial(check_references, page)
        if page.parent.name == "docs" and page.stem in FLAG_PAGES:
            yield name, partial(check_flags, page, flags)
        for block in FENCE.finditer(text):
            line = text.count("\n", 0, block.start()) + 1
            language, code = block.groups()
            if language == "cpp":
                program = f"{page.stem}-{line}"
                output = promised_output(text[block.end() :])
                yield f"{name}:{line}", partial(check_cpp, code, output, program, folder)
            elif language == "sh":
                yield f"{name}:{line}", partial(check_shell, code, folder)


def main():
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(int(sys.argv[1])) as pool:
        make_data(Path(folder))
        started = [(place, pool.submit(check)) for place, check in checks(Path(folder))]
        failures = [f"{place}: {job.exception()}" for place, job in started if job.exception()]
    print(*failures, sep="\n")
    print(f"docs: {len(started) - len(failures)} passed, {len(failures)} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
