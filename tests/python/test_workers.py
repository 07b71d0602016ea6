"""The worker processes of torch's DataLoader share one seek index, and can be placed."""

import copy
import gc
import multiprocessing
import os
import pickle
import signal
from functools import partial

import pytest
import torch
from PIL import Image
from support import noise
from torch.utils.data import ConcatDataset, DataLoader
from torchvision import transforms
from torchvision.datasets import ImageFolder

import lanefeed as lf
from lanefeed.torch import accelerate, worker_init_fn

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")

COUNT = 8
RECIPE = transforms.Compose([transforms.RandomResizedCrop(32), transforms.PILToTensor()])


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    root = tmp_path_factory.mktemp("jpegs")
    (root / "cat").mkdir()
    for i in range(COUNT):
        Image.fromarray(noise(200, 240, seed=i)).save(root / "cat" / f"{i}.jpg")
    # Its workers then start at once, without importing these again.
    multiprocessing.set_forkserver_preload(["lanefeed.torch", "torchvision"])
    return ImageFolder(root, RECIPE)


def epoch(dataset, workers=0, start="fork", **options):
    torch.manual_seed(1)
    context = start if workers else None
    loader = DataLoader(dataset, 2, num_workers=workers, multiprocessing_context=context, **options)
    return torch.cat([images for images, _ in loader])


def counts(dataset):
    stats = dataset._lanefeed_index.stats()
    return stats.hits, stats.misses, stats.images


@pytest.mark.parametrize("draws", ["auto", "original"])
@pytest.mark.parametrize("start", ["fork", "forkserver"])
def test_fresh_workers_find_what_the_last_epochs_left(plain, start, draws):
    dataset = accelerate(plain, draws=draws)
    expected = epoch(plain if draws == "original" else accelerate(plain, index="off"), 2)
    assert torch.equal(epoch(dataset, 2, start), expected)
    assert counts(dataset) == (0, COUNT, COUNT)
    assert torch.equal(epoch(dataset, 2, start), expected)
    assert counts(dataset) == (COUNT, COUNT, COUNT)


def test_spawned_workers_share_it_and_outlive_a_deleted_file(plain, tmp_path):
    dataset = accelerate(plain, draws="original", index=tmp_path / "a.index")
    stored = pickle.dumps(lf.SeekIndex(tmp_path / "a.index"))
    (tmp_path / "a.index").unlink()
    expected = epoch(plain, 1)
    for start in ("spawn", "forkserver"):
        with pytest.warns(lf.LoaderWarning, match=r"a\.index: No such file.*in memory instead"):
            assert torch.equal(epoch(dataset, 1, start, worker_init_fn=worker_init_fn), expected)
    assert counts(dataset)[:2] == (COUNT, COUNT)
    with pytest.warns(lf.LoaderWarning, match="in memory instead"):
        assert pickle.loads(stored).stats().images == 0


def test_it_survives_a_killed_worker(plain):
    dataset = accelerate(plain, draws="original")

    def work():
        for i in range(3):
            dataset[i]
        os.kill(os.getpid(), signal.SIGKILL)

    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start()
    worker.join()
    assert worker.exitcode == -signal.SIGKILL
    assert torch.equal(epoch(dataset, 2), epoch(plain, 2))
    assert counts(dataset) == (3, COUNT, COUNT)


def test_a_given_budget_is_for_all_workers_together(plain):
    dataset = accelerate(plain, index_max_bytes=2000)
    epoch(dataset, 2)
    stats = dataset._lanefeed_index.stats()
    assert stats.full
    assert 0 < stats.bytes <= 2000
    assert counts(accelerate(plain, index_max_bytes=2**64 - 1)) == (0, 0, 0)
    for bad in (-1, 1e9, "1"):
        with pytest.raises(lf.ArgumentError, match="max_bytes"):
            accelerate(plain, index_max_bytes=bad)


def test_automatic_budgets_stay_under_a_quarter_of_a_ranks_memory(plain, monkeypatch):
    gc.collect()
    eighth = lf.SeekIndex().stats().max_bytes
    datasets = [accelerate(plain) for _ in range(20)]
    sizes = [each._lanefeed_index.stats().max_bytes for each in datasets]
    assert eighth >= sizes[0] > sizes[-1] > 0
    assert sum(sizes) <= 2 * eighth
    del datasets
    gc.collect()
    assert accelerate(plain)._lanefeed_index.stats().max_bytes == sizes[0]

    assert copy.deepcopy(lf.SeekIndex()).stats().max_bytes == eighth // os.cpu_count()
    assert copy.deepcopy(lf.SeekIndex(max_bytes=99)).stats().max_bytes == 99
    monkeypatch.setenv("LOCAL_RANK", "1")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "2")
    assert lf.SeekIndex().stats().max_bytes == eighth // 2


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_an_ordinary_copy_has_an_index_of_its_own(plain, duplicate):
    dataset = accelerate(plain)
    expected = epoch(dataset, 1)
    other = duplicate(dataset)
    assert torch.equal(epoch(other, 1), expected)
    assert counts(other) == counts(dataset) == (0, COUNT, COUNT)


def test_without_shared_memory_each_process_has_its_own(plain, monkeypatch):
    monkeypatch.setattr(lf._core, "make_index_memory", lambda _: -1)
    dataset = accelerate(plain, draws="original")
    assert torch.equal(epoch(dataset, 1, "forkserver"), epoch(plain, 1))
    assert torch.equal(epoch(dataset), epoch(dataset))
    assert counts(dataset) == (COUNT, COUNT, COUNT)


def test_hundreds_of_data_sets_reach_a_worker_and_leave_no_descriptor(plain):
    def descriptors():
        gc.collect()
        return len(os.listdir("/proc/self/fd"))

    def first_batch(parts):
        return epoch(ConcatDataset(parts), 1, "forkserver", sampler=[0, 1])

    expected = first_batch([accelerate(plain)])
    before = descriptors()
    assert torch.equal(first_batch([accelerate(plain) for _ in range(300)]), expected)
    assert descriptors() <= before + 4


def cpus_of_workers(**options):
    loader = DataLoader(
        range(2),
        num_workers=2,
        collate_fn=lambda _: os.sched_getaffinity(0),
        worker_init_fn=partial(worker_init_fn, placement=lf.PlacementOptions(**options)),
        multiprocessing_context="fork",
    )
    return list(loader)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_workers_are_placed_as_threads_are():
    allowed = os.sched_getaffinity(0)
    first, second = cpus_of_workers(pinning="core")
    assert len(first) == len(second) == 1
    assert first != second
    assert cpus_of_workers(cpus=str(max(allowed))) == [{max(allowed)}] * 2
    ranks = [cpus_of_workers(cpus="all", local_rank=i, local_world_size=2) for i in range(2)]
    assert not set.union(*ranks[0]) & set.union(*ranks[1])
    assert os.sched_getaffinity(0) == allowed


def test_a_bad_placement_is_refused():
    with pytest.raises(lf.ArgumentError, match="worker_id cannot be -1"):
        worker_init_fn(-1)
    with pytest.raises(lf.ArgumentError, match="placement"):
        worker_init_fn(0, placement="core")
    with pytest.raises(lf.ArgumentError, match="CPU list"):
        worker_init_fn(0, placement=lf.PlacementOptions(cpus="some"))
