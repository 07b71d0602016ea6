"""The scripts of the manual's task pages that need other libraries or a real launcher."""

import re
import tarfile
from pathlib import Path

import datasets
import manual
import pytest
import torch
import transformers
from same import assert_alike, assert_same, printed
from support import run_on_loopback

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")


@pytest.fixture(autouse=True)
def imagenet(tmp_path, monkeypatch):
    manual.make_imagenet(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def test_hugging_face(capsys):
    # from_pretrained takes a folder of that name in preference to the Hub.
    checkpoint = "google/vit-base-patch16-224-in21k"
    sizes = dict.fromkeys(("hidden_size", "intermediate_size"), 12)
    config = transformers.ViTConfig(num_hidden_layers=1, num_attention_heads=1, **sizes)
    transformers.ViTModel(config).save_pretrained(checkpoint)
    transformers.ViTImageProcessor().save_pretrained(checkpoint)

    page, script = "hugging-face.md", "Fine-tuning with the Trainer"
    plain, ours = manual.run(page, script, with_lanefeed=False), manual.run(page, script)
    assert_same(ours["model"].state_dict(), plain["model"].state_dict())
    assert ours["metrics"]["eval_loss"] == plain["metrics"]["eval_loss"]
    assert printed(ours["val_set"]) == ("decoding, ViTImageProcessorPil", "nothing")
    assert "RandomResizedCrop" in printed(ours["train_set"])[0]
    manual.run_the_check(page, ours, capsys)

    def train_on_a_stream(variables, with_lanefeed):
        stream = manual.run(page, "Streaming", variables, with_lanefeed=with_lanefeed)["train_set"]
        variables["arguments"].max_steps = 2
        model = variables["model"]
        transformers.Trainer(model, variables["arguments"], train_dataset=stream).train()
        return model.state_dict(), stream

    weights, stream = train_on_a_stream(ours, True)
    assert_same(weights, train_on_a_stream(plain, False)[0])
    assert printed(stream)[0].startswith("decoding, RandomResizedCrop")


def test_webdataset(capsys):
    photos = sorted(Path("imagenet/train").glob("*/*"))
    for shard in range(4):
        with tarfile.open(f"imagenet/train-{shard:03}.tar", "w") as archive:
            for number, photo in list(enumerate(photos))[shard::4]:
                Path("class").write_text(str(number))
                archive.add(photo, f"{number}.jpg")
                archive.add("class", f"{number}.cls")

    page, script = "webdataset.md", "Keeping your pipeline"
    plain, ours = manual.run(page, script, with_lanefeed=False), manual.run(page, script)
    assert_same(ours["model"].state_dict(), plain["model"].state_dict())
    assert "RandomResizedCrop" in printed(ours["dataset"])[0]
    first, second = ([targets.tolist() for _, targets in ours["loader"]] for _ in range(2))
    assert first != second
    manual.run_the_check(page, ours, capsys)

    compiled = manual.run(page, "Compiling only the transform", ours)
    assert_alike(lambda: list(compiled["dataset"]), lambda: list(plain["dataset"]))
    assert printed(compiled["fast"])[0].startswith("decoding, RandomResizedCrop")

    native = manual.run(page, "Reading local shards without WebDataset")
    assert native["loader"].report().samples == 32
    assert native["images"].shape == (8, 3, 224, 224)
    names = [native["source"].name(int(index)) for index in native["batch"].indices]
    assert [int(re.search(r"(\d+)\.jpg", name)[1]) for name in names] == native["targets"].tolist()


def launch(heading, *arguments, torchrun=False):
    Path("train.py").write_text(manual.section("torchrun.md", heading))
    return run_on_loopback("train.py", *arguments, torchrun=torchrun)


def test_two_ranks_resume_to_an_unbroken_runs_weights():
    def train(epochs):
        output = launch("A whole torchrun script", f"--epochs={epochs}", torchrun=True)
        return re.findall(r"epoch \d: loss .*", output), torch.load("checkpoint.pt")["model"]

    losses, weights = train(3)
    assert len(losses) == 3
    Path("checkpoint.pt").unlink()
    assert train(2)[0] == losses[:2]
    assert_same(train(3), (losses[2:], weights))


def test_lightning():
    assert re.search(r"\b24 samples", launch("Lightning"))


def test_fabric():
    assert launch("Fabric").count("rank 0 had 8 of 16 samples") == 3


def test_accelerate():
    output = launch("Hugging Face Accelerate", torchrun=True)
    assert output.count("rank 0 had 8 of 16 samples") == 3
    assert "Run by Lanefeed: decoding, RandomResizedCrop, ToTensor" in output
