"""lanefeed.torch.DataLoader."""

import gc
import json
import os
import pickle
import shutil
import threading
import time
from pathlib import Path

import pytest
import torch
from PIL import Image
from support import noise, run_on_loopback
from torch.utils import data
from torch_support import EVAL, TRAIN, images_of, numbered
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder

import lanefeed as lf
from lanefeed.torch import DataLoader, accelerate


def order_of(batches):
    return torch.cat([targets for _, targets in batches]).tolist()


def assert_like_torchs(dataset, **options):
    ours, theirs = DataLoader(dataset, **options), data.DataLoader(dataset, **options)
    assert len(ours) == len(theirs) == len(iter(ours))
    for got, expected in zip(list(ours), theirs, strict=True):
        assert torch.equal(got[0], expected[0])
        assert type(got[1]) is type(expected[1])
        assert str(got[1]) == str(expected[1])


def test_it_uses_the_data_sets_own_samples_and_targets(photos):
    dataset = ImageFolder(photos, EVAL)
    assert_like_torchs(dataset, batch_size=5)
    assert_like_torchs(dataset, batch_size=5, drop_last=True, sampler=range(22, 5, -1))
    assert_like_torchs(accelerate(dataset), batch_size=30)
    assert_like_torchs(data.random_split(dataset, [9, 14])[0] + dataset, batch_size=4)
    dataset.target_transform = lambda target: torch.eye(3)[target]
    assert_like_torchs(dataset, batch_size=4)
    dataset.target_transform = None
    dataset.samples = [(Path(path), f"label {i}") for i, (path, _) in enumerate(dataset.imgs[3:9])]
    assert_like_torchs(dataset, batch_size=4)


def test_changes_hold_from_the_next_epoch(photos):
    dataset = ImageFolder(photos, EVAL)
    loader = DataLoader(dataset, 30, persistent_workers=True)
    list(loader)
    dataset.transform = v1.Resize((5, 6))
    dataset.samples[0] = (dataset.samples[0][0], 77)
    ((images, targets),) = loader
    assert (images.shape, images.dtype, targets[0]) == ((23, 3, 5, 6), torch.uint8, 77)


def test_equal_images_need_no_crop(tmp_path):
    (tmp_path / "a").mkdir()
    for i in range(3):
        Image.fromarray(noise(6, 7, seed=i)).save(tmp_path / "a" / f"{i}.png")
    assert_like_torchs(ImageFolder(tmp_path, v1.ToTensor()), batch_size=2)
    Image.fromarray(noise(7, 7)).save(tmp_path / "a" / "odd.png")
    with pytest.raises(lf.ArgumentError, match=r"odd\.png.*add a crop"):
        list(DataLoader(ImageFolder(tmp_path, v1.ToTensor())))


@pytest.mark.filterwarnings("ignore::lanefeed.LoaderWarning")
def test_a_forgotten_crop_is_named_when_skipping_too(photos):
    with pytest.raises(lf.DataError, match=r"gave up skipping.*add a crop"):
        list(DataLoader(ImageFolder(photos, v1.Resize(16)), 4, on_error="skip"))


def test_it_has_torchs_sampler_and_type_argument(photos):
    dataset = ImageFolder(photos, EVAL)
    for shuffle in (False, True):
        ours, theirs = DataLoader[int](dataset, 4, shuffle), data.DataLoader(dataset, 4, shuffle)
        assert (type(ours.sampler), len(ours.sampler)) == (type(theirs.sampler), 23)
    loader = DataLoader(numbered(photos), 4)
    loader.sampler = [3, 1]
    assert (loader.sampler, len(loader), order_of(loader)) == ([3, 1], 1, [3, 1])


def test_closing_stops_the_threads_until_the_next_epoch(photos):
    def threads():
        return set(os.listdir("/proc/self/task"))

    before = threads()
    with DataLoader(numbered(photos), 4, num_workers=3) as loader:
        batches = iter(loader)
        next(batches)
        started, state = threads() - before, loader.state_dict()
    assert len(started) >= 3
    for _ in range(500):  # the kernel lists a thread for a moment after it has been joined
        if len(started - threads()) >= 3:
            break
        time.sleep(0.01)
    assert len(started - threads()) >= 3
    assert (loader.state_dict(), loader.report().batches) == (state, 1)
    with pytest.raises(lf.ArgumentError, match="closed"):
        next(batches)
    assert order_of(loader) == list(range(23))


def test_channels_last_holds_the_same_values(photos):
    dataset = ImageFolder(photos, EVAL)
    batches = list(DataLoader(dataset, 4, memory_format=torch.channels_last))
    assert all(images.is_contiguous(memory_format=torch.channels_last) for images, _ in batches)
    assert torch.equal(images_of(batches), images_of(data.DataLoader(dataset, 4)))


def test_tensors_outlive_the_loader(photos):
    loader = DataLoader(ImageFolder(photos, TRAIN), 2, prefetch_factor=1)
    held = [(images[1:], images[1:].clone()) for images, _ in loader]
    list(loader)
    del loader
    gc.collect()
    assert all(torch.equal(view, copy) for view, copy in held)


def test_prefetch_goes_by_the_ranks_own_threads(photos):
    placement = lf.PlacementOptions(cpus=str(min(os.sched_getaffinity(0))))
    loader = DataLoader(ImageFolder(photos, TRAIN), 1, prefetch_factor=1, placement=placement)
    batches = iter(loader)
    next(batches)
    time.sleep(0.2)  # for a deeper prefetch to show
    assert loader.report().samples_loaded <= 2


def test_the_seed_settles_the_batches_for_any_workers(photos):
    def epochs(seed, **options):
        torch.manual_seed(seed)
        loader = DataLoader(numbered(photos), 4, True, **options)
        return [list(loader) for _ in range(2)]

    first, second = epochs(1, num_workers=0)
    assert sorted(order_of(first)) == list(range(23))
    assert order_of(first) != order_of(second)
    assert torch.equal(images_of(second), images_of(epochs(1, num_workers=5)[1]))
    assert order_of(first) != order_of(epochs(2)[0])
    own = [epochs(seed, generator=torch.Generator().manual_seed(7))[1] for seed in (1, 2)]
    assert torch.equal(images_of(own[0]), images_of(own[1]))


def test_seeding_again_between_epochs_is_followed(photos):
    generator = torch.Generator()
    loader = DataLoader(numbered(photos), 4, True, generator=generator)
    passes = []
    for seed in (1, 1, 2, 1):
        generator.manual_seed(seed)
        passes.append(images_of(loader))
    assert [torch.equal(passes[0], other) for other in passes] == [True, True, False, True]


def test_the_sampler_is_read_when_iteration_starts_and_never_before(photos):
    class Counting:
        reads = 0

        def __iter__(self):
            self.reads += 1
            return iter([self.reads] * 3)

    sampler = Counting()
    loader = DataLoader(numbered(photos), 2, sampler=sampler, persistent_workers=True)
    loader.report()
    loader.state_dict()
    assert sampler.reads == 0
    assert order_of(loader) == [1, 1, 1]
    assert sampler.reads == 1
    assert order_of(loader) == [2, 2, 2]


def test_repeats_get_different_crops(photos):
    torch.manual_seed(0)
    weights = torch.zeros(23)
    weights[2] = 1
    loader = DataLoader(numbered(photos), 4, sampler=data.WeightedRandomSampler(weights, 12))
    batches = [*loader, *loader]
    assert order_of(batches) == [2] * 24
    assert len(images_of(batches).unique(dim=0)) == 24

    never_set = data.DistributedSampler(range(23), num_replicas=1, rank=0)
    loader = DataLoader(numbered(photos), 23, sampler=never_set)
    assert not torch.equal(images_of(loader), images_of(loader))


def test_paths_need_no_folder_in_common(photos, monkeypatch):
    monkeypatch.chdir(photos)
    dataset = ImageFolder(photos, EVAL)
    for other in (f"{photos}//dog/01.jpg", "dog/01.jpg"):
        dataset.samples = [(f"{photos}/cat/00.jpg", 0), (other, 1)]
        assert_like_torchs(dataset, batch_size=2)


def test_it_can_be_pickled_and_has_one_iterator_at_a_time(photos):
    loader = DataLoader(ImageFolder(photos, EVAL), 4)
    early = iter(loader)
    assert torch.equal(images_of(pickle.loads(pickle.dumps(loader))), images_of(loader))
    with pytest.raises(lf.ArgumentError, match="iterated anew"):
        next(early)


def test_bad_files_fail_by_name_or_are_skipped(photos, tmp_path):
    copy = shutil.copytree(photos, tmp_path / "copy")
    dataset = numbered(copy, EVAL)
    dataset.target_transform = float
    Path(dataset.samples[1][0]).write_bytes(b"<html></html>")
    batches = iter(DataLoader(dataset, 4))
    with pytest.raises(lf.DataError, match=r"03\.jpg: .*HTML"):
        next(batches)
    assert order_of(batches) == list(range(4, 23))
    with pytest.warns(lf.LoaderWarning, match=r"skipped .*03\.jpg"):
        images, targets = next(iter(DataLoader(dataset, 4, on_error="skip")))
    assert torch.equal(images[1], dataset[int(targets[1])][0])


@pytest.mark.filterwarnings("ignore::lanefeed.LoaderWarning")
def test_max_bad_share_says_when_to_give_up(photos):
    dataset = ImageFolder(photos, EVAL)
    dataset.samples += [(f"{photos}/missing-{i}.jpg", 0) for i in range(12)]
    assert len(images_of(DataLoader(dataset, 5, on_error="skip", max_bad_share=0.5))) == 35
    with pytest.raises(lf.DataError, match="max_bad_share"):
        list(DataLoader(dataset, 5, on_error="skip"))


@pytest.mark.filterwarnings("ignore::lanefeed.LoaderWarning")
def test_a_time_out_names_its_own_argument(photos, monkeypatch):
    release, decode = threading.Event(), Image.Image.convert
    monkeypatch.setattr(Image.Image, "convert", lambda *given: release.wait() and decode(*given))
    with DataLoader(ImageFolder(photos, EVAL), 23, timeout=0.1, num_workers=1) as loader:
        try:
            with pytest.raises(TimeoutError, match="the DataLoader's `timeout`") as caught:
                next(iter(loader))  # the BMP goes to Pillow
        finally:
            release.set()
    assert "timeout_seconds" not in str(caught.value)


def test_advice_does_not_depend_on_the_words_in_a_files_name(tmp_path):
    (tmp_path / "a").mkdir()
    Image.fromarray(noise(8, 8)).save(tmp_path / "a" / "first.png")
    (tmp_path / "a" / "the slot, raise threads.jpg").write_bytes(b"no image")
    loader = DataLoader(ImageFolder(tmp_path, v1.PILToTensor()), 2)
    with pytest.raises(lf.DataError, match="the slot, raise threads") as caught:
        list(loader)
    assert "add a crop" not in str(caught.value)
    assert "the slot, raise threads.jpg" in str(loader.report())


def test_the_report_says_when_the_model_is_the_limit(photos):
    loader = DataLoader(ImageFolder(photos, TRAIN), 2)
    for _ in loader:
        time.sleep(0.05)
    assert loader.report().bottleneck == "consumer"


def test_the_report_advises_in_terms_of_its_own_arguments(photos, monkeypatch):
    convert = Image.Image.convert
    monkeypatch.setattr(Image.Image, "convert", lambda *given: time.sleep(0.5) or convert(*given))
    loader = DataLoader(ImageFolder(photos, TRAIN), 23, num_workers=1, index_max_bytes=1)
    list(loader)  # the BMP goes to Pillow
    report = loader.report()
    assert "raise index_max_bytes" in report.index_advice
    assert report.index_advice in str(report)
    assert report.verdict in str(report)
    assert "raise prefetch " not in report.verdict
    assert "raise threads" not in report.verdict


def endless():
    while True:
        yield 0


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"batch_sampler": [[0]], "batch_size": 2}, "leave out batch_size"),
        ({"batch_sampler": [[0], []]}, "batch 1 of the batch_sampler is empty"),
        ({"batch_sampler": [0, 1]}, "no list of indices"),
        ({"batch_sampler": ([0] * 999 for _ in endless())}, "endless"),
        ({"worker_init_fn": print}, "worker_init_fn"),
        ({"multiprocessing_context": "spawn"}, "multiprocessing_context"),
        ({"batch_size": None}, "batch_size=None"),
        ({"batch_size": 0}, "batch_size cannot be 0"),
        ({"num_workers": -1}, "num_workers cannot be -1"),
        ({"shuffle": True, "sampler": [0]}, "not both"),
        ({"memory_format": torch.channels_last_3d}, "memory_format"),
        ({"sampler": endless()}, "endless"),
        ({"sampler": [[0, 1]]}, "gives batches"),
        ({"sampler": [23]}, "sample 23"),
    ],
)
def test_what_it_cannot_honour_is_named(photos, options, text):
    with pytest.raises(lf.ArgumentError, match=text):
        iter(DataLoader(ImageFolder(photos, EVAL), **options))


@pytest.mark.parametrize(
    "options",
    [
        {"on_error": "ignore"},
        {"max_bad_share": 5},
        {"timeout": -1},
        {"timeout": None},
        {"index": "none"},
        {"index_max_bytes": 1e9},
        {"placement": "core"},
        {"generator": 7},
        {"sampler": 2},
        {"batch_sampler": 2},
        {"collate_fn": "mixup"},
    ],
    ids=str,
)
def test_a_bad_option_is_refused_at_construction(photos, options):
    with pytest.raises(lf.ArgumentError, match=f"^{next(iter(options))} cannot be"):
        DataLoader(ImageFolder(photos, EVAL), **options)


def test_a_wrapper_of_ones_own_gets_a_hint(photos):
    class Transformed(data.Dataset):
        def __init__(self, subset):
            self.subset = subset

    with pytest.raises(lf.ArgumentError, match=r"Transformed.*`subset`.*before you wrap it"):
        DataLoader(Transformed(data.Subset(ImageFolder(photos), [0])))


def test_a_path_or_a_source_is_not_taken_for_a_data_set(photos):
    for given in (photos, lf.ImageFolder(photos)):
        with pytest.raises(lf.ArgumentError, match=r"must be torchvision\.datasets\.ImageFolder"):
            DataLoader(given)


def test_a_subclasss_own_getitem_is_not_passed_over(photos):
    class WithPaths(ImageFolder):
        def __getitem__(self, index):
            return *super().__getitem__(index), self.samples[index][0]

    with pytest.raises(lf.ArgumentError, match=r"WithPaths has its own __getitem__.*accelerate"):
        DataLoader(WithPaths(photos, EVAL))


def test_two_ranks_under_torchrun(photos, tmp_path):
    run_on_loopback(Path(__file__).with_name("torchrun_job.py"), photos, tmp_path, torchrun=True)
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert first["checked_epochs"] == second["checked_epochs"] == [30, 31, 32]
    for one, other in zip(first["shares"], second["shares"], strict=True):
        # DistributedSampler repeats one of the 23 samples, to make the shares even.
        assert (len(one), len(other), set(one) | set(other)) == (12, 12, set(range(23)))
    assert first["warnings"] == second["warnings"] == 1
    assert not set(first["crops_of_one_photo"]) & set(second["crops_of_one_photo"])
    if len(os.sched_getaffinity(0)) > 1:
        assert not set(first["cpus"]) & set(second["cpus"])
