"""Both torch loaders treat an index file by one rule, which destroys no index."""

import pickle

import pytest
import torch
from support import make_folder
from torch_support import EVAL, images_of
from torchvision.datasets import ImageFolder

import lanefeed as lf
from lanefeed.torch import DataLoader, accelerate


def by_accelerate(dataset, index):
    # As a spawned worker gets it.
    copy = pickle.loads(pickle.dumps(accelerate(dataset, index=index)))
    return torch.stack([copy[i][0] for i in range(len(copy))])


def by_data_loader(dataset, index):
    return images_of(DataLoader(dataset, 4, index=index))


pytestmark = pytest.mark.parametrize("load", [by_accelerate, by_data_loader])


def check(load, folder, index):
    dataset = ImageFolder(folder, EVAL)
    assert torch.equal(load(dataset, index), torch.stack([image for image, _ in dataset]))


def test_another_data_sets_index_is_kept(load, photos, tmp_path):
    index = tmp_path / "shared.index"
    check(load, photos, index)
    built = index.read_bytes()
    with pytest.warns(lf.LoaderWarning, match=r"shared\.index is of another data set"):
        check(load, make_folder(tmp_path / "validation", 4), index)
    assert index.read_bytes() == built


def test_an_index_that_is_cut_short_is_rebuilt(load, photos, tmp_path):
    index = tmp_path / "train.index"
    check(load, photos, index)
    size = index.stat().st_size
    index.write_bytes(index.read_bytes()[:100])
    with pytest.warns(lf.LoaderWarning, match="rebuilding.*cut short"):
        check(load, photos, index)
    assert index.stat().st_size == size


def test_a_file_that_is_no_index_is_left_alone(load, photos, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("not to be lost")
    with pytest.warns(lf.LoaderWarning, match="not a seek index.*in memory instead"):
        check(load, photos, notes)
    assert notes.read_text() == "not to be lost"
