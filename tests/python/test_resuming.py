"""Saving and resuming a lanefeed.torch.DataLoader."""

import io
import random
import shutil

import numpy as np
import pytest
import torch
from same import seed_all
from torch.utils import data
from torch_support import EVAL, TRAIN, images_of, numbered
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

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
    expected = [*batches, *first]

    second = make(2)
    second.load_state_dict(state)
    got = [] if taken == 7 else [*second]
    got += [*second]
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


class Shuffler:
    """A sampler of the kind that people write. `source` has a `shuffle`."""

    def __init__(self, source):
        self.source = source

    def __iter__(self):
        order = list(range(10))
        self.source.shuffle(order)
        return iter(order)


class Rotator:
    turns = 0

    def __iter__(self):
        self.turns += 1
        return iter(np.roll(np.arange(10), self.turns).tolist())


class CountsItsEpochs(data.DistributedSampler):
    def __iter__(self):
        yield from super().__iter__()
        self.set_epoch(self.epoch + 1)


class Uneven:
    def __init__(self, sampler):
        self.sampler = sampler

    def __iter__(self):
        order = list(self.sampler)
        return iter([order[:3], order[3:4], order[4:]])


def mix_up(samples):
    return v2.MixUp(num_classes=23)(*data.default_collate(samples))


def own(seed=3):
    return torch.Generator().manual_seed(seed)


TEN = range(10)
# Each gives three batches an epoch.
ORDERS = {
    "shuffle": lambda: {"shuffle": True},
    "own generator": lambda: {"shuffle": True, "generator": own()},
    "random": lambda: {"sampler": data.RandomSampler(TEN)},
    "random, own generator": lambda: {"sampler": data.RandomSampler(TEN, generator=own())},
    "weighted": lambda: {"sampler": data.WeightedRandomSampler([1, 2, 3, 4], 10)},
    "distributed": lambda: {"sampler": data.DistributedSampler(TEN, 1, 0)},
    "counts its epochs": lambda: {"sampler": CountsItsEpochs(TEN, 1, 0)},
    "Python's": lambda: {"sampler": Shuffler(random)},
    "NumPy's": lambda: {"sampler": Shuffler(np.random)},
    "own NumPy's": lambda: {"sampler": Shuffler(np.random.default_rng(1))},
    "counter": lambda: {"sampler": Rotator()},
    "batches": lambda: {"batch_sampler": data.BatchSampler(data.RandomSampler(TEN), 4, False)},
    "uneven": lambda: {"batch_sampler": Uneven(data.RandomSampler(TEN))},
    "MixUp": lambda: {"shuffle": True, "collate_fn": mix_up},
}


@pytest.fixture(scope="module")
def ten(photos):
    floats = v2.Compose([v2.RandomResizedCrop(4), v2.ToImage(), v2.ToDtype(torch.float32)])
    return data.Subset(numbered(photos, floats), range(11, 21))


def loader_of(dataset, order):
    options = ORDERS[order]()
    return DataLoader(dataset, 1 if "batch_sampler" in options else 4, num_workers=1, **options)


def train(loader, first_epoch=0, seed_of=None):
    """The batches up to epoch 4, and a checkpoint after each step and each epoch."""
    batches, checkpoints = [], []

    def save(epoch):
        checkpoints.append((epoch, len(batches), loader.state_dict(), torch.get_rng_state()))

    for epoch in range(first_epoch, 4):
        if seed_of is not None:
            seed_all(seed_of(epoch))
        if type(loader.sampler) is data.DistributedSampler:
            loader.sampler.set_epoch(epoch)
        for batch in loader:
            batches.append([part.tolist() for part in batch])
            torch.rand(len(batches[-1]))  # as dropout would
            save(epoch)
        save(epoch + 1)
    return batches, checkpoints


# How a script treats the generators: (the seed of each epoch, the seed with which it starts anew).
SCRIPTS = {
    "the same start": (None, 1),
    "another start": (None, 99),
    "restores torch's": (None, 99),
    "a seed for each epoch": (lambda epoch: 100 + epoch, 1),
    "one seed for every epoch": (lambda epoch: 1, 1),
}


@pytest.mark.parametrize("script", SCRIPTS)
@pytest.mark.parametrize("order", ORDERS)
def test_a_resumed_run_has_the_unbroken_runs_batches(ten, order, script):
    seed_of, start = SCRIPTS[script]
    seed_all(1)
    unbroken, checkpoints = train(loader_of(ten, order), 0, seed_of)
    assert len(unbroken) == 12
    # Within the first epoch and after it; and within the second, at its last step, and after it.
    for epoch, taken, state, generator in (checkpoints[i] for i in (0, 3, 5, 6, 7)):
        seed_all(start)
        loader = loader_of(ten, order)
        loader.load_state_dict(through_a_file(state))
        if script == "restores torch's":
            torch.set_rng_state(generator)
        assert train(loader, epoch, seed_of)[0] == unbroken[taken:], (epoch, taken)


def as_lists(*passes):
    return [[part.tolist() for part in batch] for batches in passes for batch in batches]


@pytest.mark.parametrize("order", ["shuffle", "random", "uneven", "MixUp"])
@pytest.mark.parametrize("consumed", [0, 1, 2, 3])
def test_batches_that_were_read_ahead_come_again(ten, order, consumed):
    loader = loader_of(ten, order)
    unbroken = as_lists(loader)  # a wrapper that reads all of the pass ahead
    state = through_a_file(loader.state_dict(consumed=consumed))
    unbroken += as_lists(loader)
    seed_all(99)
    loader = loader_of(ten, order)
    loader.load_state_dict(state)
    rest = as_lists(loader)
    again = loader.state_dict(consumed=0)  # it counts from where the pass was resumed
    assert rest + as_lists(loader) == unbroken[consumed:]
    loader.load_state_dict(again)
    assert as_lists(loader) == rest
    for bad in (-1, len(rest) + 1, 0.5):
        with pytest.raises(lf.ArgumentError, match="consumed"):
            loader.state_dict(consumed=bad)


def test_timms_prefetcher_resumes_or_is_named(ten):
    def prefetched(loader):
        return timm_loader.PrefetchLoader(loader, device=torch.device("cpu"))

    timm_loader = pytest.importorskip("timm.data.loader")
    first, second = loader_of(ten, "shuffle"), loader_of(ten, "shuffle")
    batches = iter(prefetched(first))
    next(batches)
    with pytest.warns(lf.LoaderWarning, match=r"read a batch ahead.*consumed="):
        first.state_dict()
    second.load_state_dict(first.state_dict(consumed=1))
    assert as_lists(prefetched(second)) == as_lists(batches)


@pytest.mark.parametrize("order", ["shuffle", "random", "MixUp"])
@pytest.mark.parametrize("steps", [1, 3])
def test_an_epoch_that_the_caller_ends_resumes_with_the_next(ten, order, steps):
    first, second = loader_of(ten, order), loader_of(ten, order)
    batches = iter(first)
    for _ in range(steps):
        next(batches)
    within, ended = first.state_dict(), first.state_dict(epoch_ended=True)
    unbroken = as_lists(first, first)
    second.load_state_dict(ended)
    assert as_lists(second, second) == unbroken
    if steps == 3:
        second.load_state_dict(within)
        assert not list(second)


@pytest.mark.parametrize("order", ["shuffle", "random"])
def test_seeding_after_loading_is_followed_and_before_it_is_not(ten, order):
    def next_epoch(before=None, after=None):
        loader = loader_of(ten, order)
        torch.manual_seed(before or 50)
        loader.load_state_dict(state)
        if after:
            torch.manual_seed(after)
        return images_of(loader).tolist()

    torch.manual_seed(1)
    first = loader_of(ten, order)
    list(first)
    state, unbroken = first.state_dict(), images_of(first).tolist()
    torch.manual_seed(7)
    seeded = images_of(first).tolist()
    assert seeded != unbroken
    assert next_epoch(before=7) == next_epoch(before=1) == unbroken
    assert next_epoch(after=7) == next_epoch(before=7, after=7) == seeded


def test_a_seed_that_was_set_before_saving_is_in_the_state(ten):
    first, second = loader_of(ten, "shuffle"), loader_of(ten, "shuffle")
    list(first)
    torch.manual_seed(8)
    state, expected = first.state_dict(), images_of(first)
    second.load_state_dict(state)
    assert torch.equal(images_of(second), expected)


@pytest.mark.parametrize("order", ["random", "Python's", "NumPy's"])
def test_saving_and_loading_change_none_of_the_callers_draws(ten, order):
    def draws():
        pythons = [random.random() for _ in range(700)]
        return torch.initial_seed(), torch.rand(700).tolist(), np.random.rand(700).tolist(), pythons

    loader = loader_of(ten, order)
    next(iter(loader))
    seed_all(4)
    expected = draws()
    seed_all(4)
    loader.load_state_dict(loader.state_dict())
    assert draws() == expected


def test_a_sampler_with_a_hidden_state_is_named(ten):
    class Hidden:
        def __init__(self):
            self.orders = iter([[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], [2, 1, 0, 3, 4]])

        def __iter__(self):
            return iter(next(self.orders))

    first = DataLoader(ten, 2, sampler=Hidden())
    list(first)
    batches = iter(first)
    next(batches)
    within, rest, between = first.state_dict(), images_of(batches), first.state_dict()
    second = DataLoader(ten, 2, sampler=Hidden())
    second.load_state_dict(within)
    with pytest.warns(lf.LoaderWarning, match="Hidden keeps a state.*orders after this"):
        assert torch.equal(images_of(second), rest)
    second = DataLoader(ten, 2, sampler=Hidden())
    second.load_state_dict(between)
    with pytest.warns(lf.LoaderWarning, match="starts again from its first order"):
        iter(second)


def test_an_epoch_that_is_left_out_or_comes_again_is_named(ten):
    _, checkpoints = train(loader_of(ten, "distributed"))
    for at, epoch, text in ((4, 2, "rest of that epoch is left out"), (7, 0, "set back to 0")):
        loader = loader_of(ten, "distributed")
        loader.load_state_dict(checkpoints[at][2])
        loader.sampler.set_epoch(epoch)
        with pytest.warns(lf.LoaderWarning, match=text):
            assert len(list(loader)) == 3


def test_a_sampler_whose_epoch_is_never_set_resumes_too(ten):
    first, second = loader_of(ten, "distributed"), loader_of(ten, "distributed")
    list(first), list(first)
    second.load_state_dict(first.state_dict())
    assert torch.equal(images_of(second), images_of(first))


def test_a_rank_takes_anothers_state_only_where_that_can_be_right(ten):
    def rank(number, seed, batches=lambda sampler: data.BatchSampler(sampler, 2, False)):
        torch.manual_seed(seed)
        sampler = data.DistributedSampler(ten, 2, number)
        return DataLoader(ten, batch_sampler=batches(sampler), collate_fn=mix_up)

    def state_of(loader):
        next(iter(loader))
        return loader.state_dict()

    expected, state = images_of(list(rank(1, 5))[1:]), state_of(rank(0, 5))
    alike = rank(1, 5)
    alike.load_state_dict(state)
    assert torch.equal(images_of(alike), expected)

    other = rank(1, 6)
    other.load_state_dict(state)
    with pytest.warns(lf.LoaderWarning, match="from rank 0, whose seed was not.*seed_everything"):
        iter(other)
    assert torch.initial_seed() == 6

    state = state_of(rank(0, 5, Uneven))
    with pytest.raises(lf.ArgumentError, match="each rank must save and load its own"):
        rank(1, 5, Uneven).load_state_dict(state)


def test_a_state_of_a_later_release_or_with_a_part_missing_is_refused(ten):
    loader = loader_of(ten, "shuffle")
    state = loader.state_dict()
    with pytest.raises(lf.DataError, match="version 3"):
        loader.load_state_dict(state | {"version": 3})
    del state["randomness"]
    with pytest.raises(lf.DataError, match="lacks randomness"):
        loader.load_state_dict(state)
