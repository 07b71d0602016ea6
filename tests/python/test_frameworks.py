"""What Lightning and Accelerate need of a DataLoader. tests/ecosystem runs the real ones."""

import copy
import functools
import inspect
import sys
import types

import pytest
import torch
from same import assert_same
from torch.utils import data
from torch_support import images_of, numbered
from torchvision import transforms as v1

import lanefeed as lf
import lanefeed.torch
from lanefeed.torch import DataLoader


def order_of(batches):
    return torch.cat([targets for _, targets in batches]).tolist()


def test_it_can_be_made_anew_from_its_vars_with_another_sampler(photos):
    loader = DataLoader(numbered(photos), 4, True, drop_last=True, on_error="skip")
    assert isinstance(loader, data.DataLoader)
    assert loader.num_workers > 0
    given = {name: value for name, value in vars(loader).items() if not name.startswith("_")}
    assert given.keys() == inspect.signature(DataLoader).parameters.keys()
    sampler = data.DistributedSampler(loader.dataset, 2, 1)
    rebuilt = DataLoader(**given | {"sampler": sampler, "shuffle": False, "batch_sampler": None})
    assert order_of(rebuilt) == list(sampler)
    assert (vars(rebuilt)["num_workers"], rebuilt.on_error) == (None, "skip")


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize(
    "options",
    [
        {"num_workers": 0, "prefetch_factor": 3, "persistent_workers": True},
        {"num_workers": 1, "memory_format": torch.channels_last},
    ],
    ids=["no workers", "channels last"],
)
def test_torchs_loader_made_from_its_attributes_gives_the_same_batches(photos, options):
    # The recipe leaves a PIL image, and has a step of Lanefeed's.
    dataset = numbered(photos, v1.Compose([v1.Resize((9, 8)), lf.PillowGaussianBlur(1.5)]))
    loader = DataLoader(dataset, 4, drop_last=True, **options)
    settled = {"batch_size", "shuffle", "sampler", "drop_last"}
    names = inspect.signature(data.DataLoader).parameters.keys() - settled
    got = list(data.DataLoader(**{name: getattr(loader, name) for name in names}))
    expected = list(loader)
    assert_same(got, expected)
    assert got[0][0].stride() == expected[0][0].stride()


def test_its_own_samplers_last_until_an_argument_changes(photos):
    loader = DataLoader(numbered(photos), 4, True)
    assert loader.batch_sampler.sampler is loader.sampler is loader.sampler
    expected = images_of(copy.copy(loader)).shape
    loader.sampler, loader.batch_sampler = loader.sampler, loader.batch_sampler
    assert images_of(loader).shape == expected
    loader.shuffle, loader.batch_size = False, 10
    assert (len(loader), next(iter(loader.batch_sampler))) == (3, list(range(10)))
    loader.batch_sampler.sampler, loader.batch_sampler.batch_size = [5, 4, 3], 2
    assert [targets.tolist() for _, targets in loader] == [[5, 4], [3]]
    loader.batch_size, loader.batch_sampler = None, [[7], [8, 9]]
    assert [targets.tolist() for _, targets in loader] == [[7], [8, 9]]


def test_a_worker_init_fn_that_only_seeds_or_places_is_taken(photos):
    def pl_worker_init_function(worker_id, rank):
        raise AssertionError

    pl_worker_init_function.__module__ = "lightning.fabric.utilities.seed"
    loader = DataLoader(numbered(photos), 23, worker_init_fn=lanefeed.torch.worker_init_fn)
    assert order_of(loader) == list(range(23))
    loader.worker_init_fn = functools.partial(pl_worker_init_function, rank=0)
    assert order_of(loader) == list(range(23))


def test_ranks_that_nothing_divides_are_warned_of_once(photos, monkeypatch):
    for name, value in (("WORLD_SIZE", "2"), ("LOCAL_RANK", "0"), ("LOCAL_WORLD_SIZE", "1")):
        monkeypatch.setenv(name, value)
    dataset = numbered(photos)
    for undivided in (
        DataLoader(dataset, 4, True),
        DataLoader(data.Subset(dataset, range(20)), 4),
        DataLoader(dataset, 4, sampler=data.RandomSampler(dataset)),
        DataLoader(dataset, batch_sampler=[range(23)]),
    ):
        with pytest.warns(lf.LoaderWarning, match="2 ranks, but nothing divides.*Distributed"):
            iter(undivided)
        iter(undivided)  # a warning would be an error
    own_share = data.DistributedSampler(dataset, 2, 1)
    for divided in (
        DataLoader(dataset, 4, sampler=own_share),
        DataLoader(dataset, 4, sampler=data.DistributedSampler(dataset, 1, 0)),
        DataLoader(dataset, batch_sampler=data.BatchSampler(own_share, 4, False)),
        DataLoader(dataset, 4, sampler=range(0, 23, 2)),
        DataLoader(data.Subset(dataset, range(12)), 4),
    ):
        assert len(list(divided)) == len(divided)


def test_a_state_that_a_frameworks_own_loader_would_not_follow_is_warned_of(photos):
    def prepare(loader):
        exec("loader.multiprocessing_context", {"__name__": "accelerate.data_loader"}, locals())

    loader = DataLoader(numbered(photos), 4)
    assert loader.multiprocessing_context is None
    state = loader.state_dict()  # a warning would be an error
    prepare(loader)
    for use in (loader.state_dict, lambda: loader.load_state_dict(state), lambda: prepare(loader)):
        with pytest.warns(lf.LoaderWarning, match="Accelerate's prepare has made another loader"):
            use()
    next(iter(loader))
    assert loader.state_dict()["done"] == 1


@pytest.mark.parametrize("sampled", [False, True], ids=["shuffle", "DistributedSampler"])
@pytest.mark.parametrize("limit", [6, 2], ids=["whole epochs", "limit_train_batches"])
def test_a_trainer_that_counts_batches_resumes_at_its_epoch(photos, monkeypatch, limit, sampled):
    module = types.ModuleType("lightning.pytorch.loops.training_epoch_loop")
    exec("def advance(self, batches): return next(batches)", vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    fit_loop = {}

    def make():
        sampler = data.DistributedSampler(range(23), 1, 0) if sampled else None
        return DataLoader(numbered(photos), 4, not sampled, sampler)

    def run(loader, epoch, count):
        trainer = {"current_epoch": epoch, "fit_loop": types.SimpleNamespace(**fit_loop)}
        loop = types.SimpleNamespace(trainer=types.SimpleNamespace(**trainer))
        batches = iter(loader)
        if sampled:  # only now, as the Trainer does for its first epoch
            loader.sampler.set_epoch(epoch)
        return images_of([module.advance(loop, batches) for _ in range(count)])

    first, second = make(), make()
    whole = run(first, 0, limit)
    state = first.state_dict()
    if sampled:
        first.sampler.set_epoch(1)
    expected = run(first, 1, limit)
    second.load_state_dict(state)
    assert torch.equal(run(second, 1, limit), expected)
    assert not torch.equal(whole, expected)

    # From a checkpoint after an epoch, the Trainer keeps the state, and does not load it.
    third = make()
    fit_loop.update(
        _combined_loader_states_to_load=[state],
        _combined_loader=types.SimpleNamespace(flattened=[[], third]),
    )
    assert torch.equal(run(third, 1, limit), expected)
