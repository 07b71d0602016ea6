"""`accelerate` inside PyTorch's own DataLoader."""

import copy
import shutil

import numpy as np
import PIL.ImageFile
import pytest
import timm.data
import torch
from PIL import Image, ImageOps
from support import encode, noise
from torch.utils.data import DataLoader, Subset
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder, wrap_dataset_for_transforms_v2

import lanefeed as lf
from lanefeed.torch import accelerate

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")

TRAIN = v1.Compose([v1.RandomResizedCrop(16), v1.RandomHorizontalFlip()])
EVAL = v1.Compose([v1.Resize((16, 16)), v1.PILToTensor()])


def stack_pil_images(samples):
    assert all(type(image) is Image.Image for image, _ in samples)
    return torch.from_numpy(np.stack([image for image, _ in samples]))


def one_epoch(dataset, seed, **options):
    torch.manual_seed(seed)
    return torch.cat(list(DataLoader(dataset, 6, collate_fn=stack_pil_images, **options)))


def test_draws_follow_torchs_seed_in_forked_and_spawned_workers(photos, tmp_path):
    plain = ImageFolder(photos, TRAIN)
    dataset = accelerate(plain)
    assert torch.equal(one_epoch(dataset, 1), one_epoch(dataset, 1))
    assert not torch.equal(one_epoch(dataset, 1), one_epoch(dataset, 2))
    forked = one_epoch(dataset, 1, num_workers=1, multiprocessing_context="fork")
    indexed = accelerate(plain, index=tmp_path / "index")
    assert torch.equal(
        forked, one_epoch(indexed, 1, num_workers=1, multiprocessing_context="spawn")
    )
    assert torch.equal(one_epoch(indexed, 1), one_epoch(dataset, 1))
    assert indexed._lanefeed_index.stats().hit_rate == 1


def test_a_budget_of_zero_keeps_no_index(photos):
    plain = ImageFolder(photos, TRAIN)
    none, kept = accelerate(plain, index_max_bytes=0), accelerate(plain, index_max_bytes=1 << 24)
    expected = one_epoch(accelerate(plain, index="off"), 1)
    for dataset in (none, kept, none, kept):
        assert torch.equal(one_epoch(dataset, 1), expected)
    assert none._lanefeed_index.stats().hits == 0 < none._lanefeed_index.stats().misses
    assert kept._lanefeed_index.stats().hit_rate == 0.5


def test_index_off_means_libjpeg_alone(photos):
    for index in ("off", "memory"):
        dataset = accelerate(ImageFolder(photos, TRAIN), index=index)
        dataset[0]
        assert dataset._lanefeed_reader.runner.options.libjpeg_only == (index == "off")


def test_workers_and_epochs_draw_differently(photos):
    same_photo = Subset(accelerate(ImageFolder(photos, TRAIN)), [2] * 8)
    loader = DataLoader(
        same_photo, 2, num_workers=2, collate_fn=stack_pil_images, persistent_workers=True
    )
    images = torch.cat([*loader, *loader])
    assert len(images.unique(dim=0)) == 16


def test_it_stands_in_for_the_data_set_and_follows_its_changes(photos):
    plain = ImageFolder(photos, target_transform=str)
    dataset = accelerate(plain)
    assert (len(dataset), dataset.classes, dataset.samples) == (23, plain.classes, plain.samples)
    assert np.array_equal(dataset[-1][0], plain[-1][0])
    assert dataset[-1][1] == "2"

    dataset.transform = v1.Compose([v1.Resize((5, 6))])
    assert dataset[0][0].size == (6, 5)
    plain.transform.transforms[0].size = (7, 8)
    assert dataset[0][0].size == (8, 7)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_has_its_own_transform(photos, duplicate):
    dataset = accelerate(ImageFolder(photos, EVAL))
    other = duplicate(dataset)
    other.transform = v1.Resize((5, 6))
    assert (dataset[0][0].shape, other[0][0].size) == ((3, 16, 16), (6, 5))


def test_its_repr_says_which_steps_are_left_to_python(photos):
    steps = [TRAIN, v1.ToTensor(), v1.RandomErasing(1)]
    dataset = accelerate(ImageFolder(photos, v1.Compose(steps)))
    dataset[0]
    *_, native, rest = map(str.strip, repr(dataset).splitlines())
    assert native == "Run by Lanefeed: decoding, RandomResizedCrop, RandomHorizontalFlip, ToTensor"
    assert rest == "Left to Python: RandomErasing (runs on a tensor)"


def test_trouble_with_the_index_file_is_a_warning(photos, tmp_path):
    plain, other = ImageFolder(photos, EVAL), tmp_path / "notes.txt"
    other.write_text("This is not an index, and must stay as it is." * 9)
    for index in (other / "a.index", other):
        with pytest.warns(lf.LoaderWarning, match=r"notes\.txt.*in memory instead"):
            assert torch.equal(accelerate(plain, index=index)[0][0], plain[0][0])
    assert other.read_text().startswith("This is not")
    with pytest.raises(lf.ArgumentError, match="'none': give 'off'"):
        accelerate(plain, index="none")


def test_timms_loader_sets_its_own_transform(photos):
    options = {"use_prefetcher": False, "num_workers": 0, "persistent_workers": False}
    batches = [
        next(iter(timm.data.create_loader(dataset, 24, 5, **options)))
        for dataset in (ImageFolder(photos), accelerate(ImageFolder(photos)))
    ]
    assert torch.equal(batches[0][0], batches[1][0])


def test_subsets_and_concatenations(photos):
    plain = ImageFolder(photos, EVAL)
    both = Subset(plain, [4, 2]) + Subset(accelerate(plain), [9])
    ((images, _),) = DataLoader(accelerate(both), 3)
    assert torch.equal(images, torch.stack([plain[i][0] for i in (4, 2, 9)]))
    assert both.datasets[0].dataset is plain


def test_a_subclasss_own_getitem_is_called(photos):
    class TwoViews(ImageFolder):
        def __getitem__(self, index):
            image = self.loader(self.samples[index][0])
            return self.transform(image), self.transform(image), index

    class Peeks(ImageFolder):
        def __getitem__(self, index):
            return self.loader(self.samples[index][0]).size

    torch.manual_seed(0)
    first, second, index = accelerate(TwoViews(photos, TRAIN))[2]
    assert (first.size, index) == ((16, 16), 2)
    assert first != second
    assert accelerate(Peeks(photos, TRAIN))[0] == Peeks(photos, TRAIN)[0]


def test_a_step_of_ones_own_sees_the_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "turned.jpg").write_bytes(encode(noise(20, 30), exif=exif))
    plain = ImageFolder(tmp_path, v1.Compose([v1.Lambda(ImageOps.exif_transpose), np.asarray]))
    assert plain[0][0].shape == (30, 20, 3)
    assert np.array_equal(accelerate(plain)[0][0], plain[0][0])


def test_a_bad_file_is_named_and_pillows_switches_hold(photos, tmp_path, monkeypatch):
    path = shutil.copytree(photos, tmp_path / "copy") / "cat" / "00.jpg"
    path.write_bytes(path.read_bytes()[:-300])
    dataset = accelerate(ImageFolder(tmp_path / "copy", EVAL))
    with pytest.raises(lf.DataError, match=r"00\.jpg: .*cut short"):
        next(iter(DataLoader(dataset, num_workers=1)))
    monkeypatch.setattr(PIL.ImageFile, "LOAD_TRUNCATED_IMAGES", True)
    assert dataset[0][0].shape == (3, 16, 16)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with pytest.raises(lf.DataError, match="max_pixels"):
        dataset[0]


def test_what_it_cannot_wrap_is_named(photos):
    with pytest.raises(lf.ArgumentError, match=r"a Compose has neither.*torch\.compile"):
        accelerate(TRAIN)
    with pytest.raises(lf.ArgumentError, match="not a path"):
        accelerate(photos)
    with pytest.raises(lf.ArgumentError, match="draws cannot be 'same'"):
        accelerate(ImageFolder(photos), draws="same")


@pytest.mark.filterwarnings("ignore:nothing ran natively")
def test_torchvisions_wrapper_takes_an_accelerated_data_set(photos):
    expected = wrap_dataset_for_transforms_v2(ImageFolder(photos, EVAL))[3]
    wrapped = wrap_dataset_for_transforms_v2(accelerate(ImageFolder(photos, EVAL)))
    assert torch.equal(wrapped[3][0], expected[0])
    assert "Run by Lanefeed" in repr(wrapped)
    with pytest.raises(lf.ArgumentError, match="call accelerate last"):
        type(wrapped)(photos)
