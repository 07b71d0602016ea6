"""Runs the manual's Python. A page's blocks run in order, and share their variables."""

import json
import tarfile
from pathlib import Path

import pytest
from manual import ROOT, TASK_PAGES, blocks
from PIL import Image
from support import encode, make_folder, noise

PAGES = [
    str(page.relative_to(ROOT))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if "```python" in page.read_text(encoding="utf-8") and page.name not in TASK_PAGES
]


def make_voc(root: Path) -> None:
    name = "2007_000032"
    for path in (f"JPEGImages/{name}.jpg", f"SegmentationClass/{name}.png"):
        (root / path).parent.mkdir(parents=True)
        Image.new("L", (50, 40)).save(root / path)
    (root / "train.txt").write_text(name)
    row = {"file_name": f"JPEGImages/{name}.jpg", "text": "A bird", "boxes": [[1, 2, 30, 20]]}
    (root / "metadata.jsonl").write_text(json.dumps(row))


def make_list_and_shards(root: Path) -> None:
    (root / "dogs/train").mkdir(parents=True)
    (root / "dogs/train/0a1b.jpg").write_bytes(encode(noise(40, 50)))
    (root / "dogs/labels.csv").write_text("id,breed\n0a1b,beagle\n")
    for shard in range(128):
        with tarfile.open(root / f"imagenet/train-{shard:03}.tar", "w") as tar:
            tar.add(root / "dogs/train/0a1b.jpg", f"{shard}.jpg")


def test_there_are_pages_to_run() -> None:
    assert "docs/python.md" in PAGES


@pytest.mark.filterwarnings("ignore:This DataLoader will create:UserWarning")
@pytest.mark.parametrize("page", PAGES)
def test_a_pages_code_runs(page: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    make_folder(tmp_path / "imagenet" / "train")
    make_folder(tmp_path / "imagenet" / "val", 6)
    (tmp_path / "photo.jpg").write_bytes(encode(noise(375, 500)))
    make_voc(tmp_path / "voc")
    make_list_and_shards(tmp_path)
    monkeypatch.chdir(tmp_path)

    codes = [code for _, code in blocks(ROOT / page)]
    assert len(codes) == (ROOT / page).read_text(encoding="utf-8").count("```python")
    variables = {"__name__": "__main__"}
    for code in codes:
        exec(compile(code, ROOT / page, "exec"), variables)
