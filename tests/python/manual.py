"""Takes code from the manual's own text, and makes the files that it reads."""

import re
import textwrap
from pathlib import Path

from support import encode, noise

ROOT = Path(__file__).resolve().parents[2]
# Each section of these has a test of its own, here or in tests/ecosystem.
TASK_PAGES = ("timm.md", "hugging-face.md", "webdataset.md", "torchrun.md")
_PART = re.compile(
    r"^##+ (?P<heading>[^\n]*)$|^(?P<indent> *)```(?P<kind>\w+)\n(?P<text>.*?)^(?P=indent)```$",
    re.MULTILINE | re.DOTALL,
)


def blocks(path, kind="python"):
    """(heading, text) pairs. Empty lines lead the text, so a traceback has the page's numbers."""
    page, heading = path.read_text(encoding="utf-8"), ""
    for part in _PART.finditer(page):
        heading = part["heading"] or heading
        if part["kind"] == kind:
            lead = "\n" * page.count("\n", 0, part.start("text"))
            yield heading, lead + textwrap.dedent(part["text"])


def section(page, heading, kind="python"):
    (text,) = (text for name, text in blocks(ROOT / "docs" / page, kind) if name == heading)
    return text


def run(page, heading, variables=None, *, with_lanefeed=True):
    """Runs a section's code after that which left `variables`, and gives the variables after it."""
    code = section(page, heading)
    if not with_lanefeed:
        code = re.sub(r".*# added.*", "", code)
        assert "lanefeed" not in code
    variables = {"__name__": "__main__", **(variables or {})}
    exec(compile(code, ROOT / "docs" / page, "exec"), variables)
    return variables


def run_the_check(page, variables, capsys):
    """The page's check must find the samples the same, and print what the page shows."""
    heading = "Checking that it worked"
    capsys.readouterr()
    run(page, heading, variables)
    output = capsys.readouterr().out
    assert "are the same, bit for bit" in output
    assert "DIFFER" not in output
    # The steps come in the order in which the workers met them.
    lines = [_words(line) for line in output.splitlines()]
    for line in section(page, heading, "text").replace(",\n", ",").strip().splitlines():
        assert _words(line) in lines, output


def _words(line):
    return set(re.findall(r"\w+", line))


def make_imagenet(folder, count=16):
    """Two classes of JPEGs, large enough that `accelerate` does not leave them to Pillow."""
    for split, size in (("train", count), ("val", 8)):
        for number in range(size):
            path = folder / "imagenet" / split / ("cat", "dog")[number % 2] / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(encode(noise(200 + 3 * number, 260 - 5 * number, seed=number)))
