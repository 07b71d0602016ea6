"""The scripts of the manual's task pages that need only torch and timm, from the pages' text."""

import os
import sys

import manual
import pytest
import torch
from same import assert_same
from support import loopback_group

pytestmark = pytest.mark.filterwarnings(
    "ignore:This DataLoader will create:UserWarning",
    "ignore:.*multi-threaded.*fork:DeprecationWarning",
)


@pytest.fixture(autouse=True)
def imagenet(tmp_path, monkeypatch):
    manual.make_imagenet(tmp_path, 8)
    monkeypatch.chdir(tmp_path)


def test_every_section_with_code_is_named_by_a_test():
    files = [*manual.ROOT.glob("tests/*/test_task_pages*.py"), manual.ROOT / manual.__file__]
    tests = "".join(file.read_text(encoding="utf-8") for file in files)
    for page in manual.TASK_PAGES:
        for heading, _ in manual.blocks(manual.ROOT / "docs" / page):
            assert f'"{heading}"' in tests, page


def test_timm(capsys):
    plain = manual.run("timm.md", "Keeping create_loader", with_lanefeed=False)
    ours = manual.run("timm.md", "Keeping create_loader")
    assert_same(ours["model"].state_dict(), plain["model"].state_dict())
    assert "Run by Lanefeed: decoding, Resize, CenterCrop" in repr(ours["val_set"])
    manual.run_the_check("timm.md", ours, capsys)

    threads = manual.run("timm.md", "Replacing the loader", ours)
    assert_same(list(threads["val_loader"]), list(plain["val_loader"]))
    ((images, soft_targets),) = threads["train_loader"]
    assert (images.shape, images.dtype) == ((8, 3, 224, 224), torch.float32)
    assert torch.allclose(soft_targets.sum(1), torch.ones(8))
    assert threads["train_batches"].report().samples == 8


def test_torchruns_script_resumes_to_an_unbroken_runs_weights(monkeypatch):
    """As one rank, in this process. tests/ecosystem starts two with the real torchrun."""

    def train(epochs):
        for name, value in {"RANK": "0", "WORLD_SIZE": "1", **loopback_group()}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(sys, "argv", ["train.py", f"--epochs={epochs}"])
        variables = manual.run("torchrun.md", "A whole torchrun script")
        return variables["model"].state_dict(), variables["loader"].report().samples

    monkeypatch.setenv("LOCAL_RANK", "0")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "1")
    assert train(3)[1] == 24
    unbroken = torch.load("checkpoint.pt")["model"]
    os.remove("checkpoint.pt")
    train(2)
    assert_same(train(3), (unbroken, 8))
