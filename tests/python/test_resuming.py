"""Saving and resuming a lanefeed.torch.DataLoader."""

import io
import shutil

import pytest
import torch
from torch.utils import data
from torch_support import EVAL, TRAIN, images_of, numbered
from torchvision.datasets import ImageFolder

import lanefeed as lf
from lanefeed.torch import DataLoader, accelerate


def through_a_file(state):
    file = io.BytesIO()
    torch.save(state, file)
    return torch.load(io.BytesIO(file.getvalue()), weights_only=True)


@pytest.mark.parametrize("taken", [0, 2, 6, 7])
@pytest.mark.parametrize("sampled", [False, True])
def test_resuming_gives_the_same_batches(photos, taken, sampled):
    def make(seed):
        torch.manual_seed(seed)
        sampler = data.RandomSampler(range(23)) if sampled else None
        return DataLoader(numbered(photos), 4, not sampled, sampler)

    first = make(1)
    list(first)
    batches = iter(first)
    for _ in range(taken):
        next(batches, None)
    state = through_a_file(first.state_dict())
    assert state["epoch"] == (2 if taken == 7 else 1)
    expected = [*batches] + ([] if sampled else [*first])

    second = make(2)
    second.load_state_dict(state)
    got = [] if taken == 7 else [*second]
    got += [] if sampled else [*second]
    assert len(got) == len(expected)
    assert all(torch.equal(a[0], b[0]) for a, b in zip(got, expected, strict=True))


def test_a_state_of_another_run_is_refused(photos):
    loader = DataLoader(numbered(photos), 4)
    next(iter(loader))
    other = DataLoader(numbered(photos, EVAL), 4)
    other.load_state_dict(loader.state_dict())
    with pytest.raises(lf.ArgumentError, match="different recipe"):
        iter(other)
    with pytest.raises(lf.DataError, match="not the state"):
        other.load_state_dict({"epoch": 1})


def test_a_state_and_an_index_file_survive_a_move_of_the_data(photos, tmp_path):
    index = tmp_path / "a.index"
    accelerate(ImageFolder(photos), index=index)
    first = DataLoader(ImageFolder(photos, TRAIN), 4, True, index=index)
    batches = iter(first)
    next(batches)
    moved = ImageFolder(shutil.copytree(photos, tmp_path / "moved"), TRAIN)
    second = DataLoader(moved, 4, True, index=index)
    second.load_state_dict(first.state_dict())
    assert torch.equal(images_of(second), images_of(batches))
