"""Each example's data set gives the same batches and generator states in torch's workers."""

import runpy
import sys

import dino_views
import example_data
import hugging_face
import pandas_table
import pytest
import timm_training
import torchvision_sets
import webdataset_captions
from s3_server import s3_bucket
from same import WithStates, assert_alike, printed
from torch.utils.data import DataLoader

from lanefeed.torch import accelerate

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")
each_start = pytest.mark.parametrize("start", ["fork", "spawn"])


def assert_same_epoch(plain, dataset, start, native):
    """The samples are not stacked, so that their own strides are compared."""

    def epoch(source, how):
        options = {"num_workers": 1, "multiprocessing_context": how}
        batches = list(DataLoader(source, 3, collate_fn=WithStates(list), **options))
        assert sum(len(samples) for samples, _ in batches) == 8
        return batches

    assert_alike(lambda: epoch(dataset, start), lambda: epoch(plain, "fork"))
    for name in ("decoding", *native.split()):
        assert name in printed(dataset)[0]


# The layout, the data set, and some of the steps that must run natively.
EXAMPLES = {
    "Food101": (example_data.food101, torchvision_sets.food101, "TrivialAugmentWide Normalize"),
    "weights": (example_data.food101, torchvision_sets.evaluation, "ImageClassification"),
    "VOC": (example_data.voc, torchvision_sets.segmentation, "ColorJitter Normalize"),
    "COCO": (example_data.coco, torchvision_sets.detection, "ColorJitter Normalize"),
    "pandas": (example_data.scores_csv, pandas_table.Scores, "ColorJitter Normalize"),
    "DINO": (example_data.class_folders, dino_views.make_dataset, "Blur Normalize"),
    "mapped": (example_data.parquet, hugging_face.mapped, "CLIPImageProcessorPil"),
    "streamed": (example_data.parquet, hugging_face.streamed, "RandomResizedCrop Normalize"),
}


@each_start
@pytest.mark.parametrize(("layout", "make", "native"), EXAMPLES.values(), ids=EXAMPLES)
def test_a_data_set(pictures, tmp_path, layout, make, native, start):
    layout(pictures, tmp_path)
    plain = make(tmp_path)
    dataset = accelerate(plain, draws="original")
    assert isinstance(dataset, type(plain))
    assert hasattr(dataset, "__len__") == hasattr(plain, "__len__")
    if hasattr(plain, "shuffle"):
        options = (
            {"seed": 1} if hasattr(plain, "__len__") else {"seed": 1, "max_buffer_input_shards": 1}
        )
        plain, dataset = plain.shuffle(**options), dataset.shuffle(**options)
    assert_same_epoch(plain, dataset, start, native)


@each_start
def test_timms_loader_with_mixup(pictures, tmp_path, start):
    example_data.class_folders(pictures, tmp_path)

    def two_epochs(dataset, how):
        loader = timm_training.make_loader(dataset, workers=1)
        loader.loader.multiprocessing_context = how
        return [[tensor.clone() for tensor in batch] for _ in range(2) for batch in loader]

    plain, dataset = (timm_training.make_dataset(tmp_path) for _ in range(2))
    dataset = accelerate(dataset)
    assert_alike(lambda: two_epochs(dataset, start), lambda: two_epochs(plain, "fork"))
    assert "RandAugment" in printed(dataset)[0]


def assert_same_shards(shards, start):
    plain, dataset = (webdataset_captions.make_dataset(shards) for _ in range(2))
    plain, dataset = plain.shuffle(4, seed=1), accelerate(dataset).shuffle(4, seed=1)
    assert not hasattr(dataset, "__len__")
    assert_same_epoch(plain, dataset, start, "RandomResizedCrop Normalize")
    assert len(dataset.with_length(8, silent=True)) == 8


@each_start
def test_webdataset_over_http(pictures, tmp_path, start):
    example_data.captioned_shards(pictures, tmp_path)
    with example_data.served(tmp_path) as url:
        assert_same_shards(url + "/shard-{0..1}.tar", start)


@each_start
def test_webdataset_from_s3(pictures, tmp_path, start):
    (tmp_path / "shards").mkdir()
    example_data.captioned_shards(pictures, tmp_path / "shards")
    with s3_bucket(tmp_path / "shards", tmp_path) as get:
        assert_same_shards(f"pipe:{get}shard-{{0..1}}.tar", start)


SCRIPTS = (
    dino_views,
    hugging_face,
    pandas_table,
    timm_training,
    torchvision_sets,
    webdataset_captions,
)


@pytest.mark.parametrize("example", SCRIPTS, ids=lambda example: example.__name__)
def test_an_example_runs_as_a_script(pictures, example, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [example.__file__, str(pictures[0].parent)])
    runpy.run_path(example.__file__, run_name="__main__")
    assert "8 samples are the same, bit for bit" in capsys.readouterr().out
