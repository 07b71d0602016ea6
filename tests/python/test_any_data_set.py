"""`accelerate` on data sets with code of their own, which get the very samples that they had."""

import collections.abc
import copy
import dataclasses
import pickle
import random
import shutil
import warnings

import numpy as np
import pytest
import timm
import torch
from PIL import Image, ImageOps, UnidentifiedImageError
from same import WithStates, assert_alike, assert_same, printed, seed_all
from support import MEAN, STD, encode, noise
from torch.utils import data
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder

import lanefeed as lf
from lanefeed.torch import accelerate, compare, compile

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork:DeprecationWarning")

TRAIN = v1.Compose(
    [
        v1.RandomResizedCrop(64),
        v1.ColorJitter(0.4, 0.4, 0.4, 0.1),
        v1.ToTensor(),
        v1.Normalize(MEAN, STD),
    ]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Photos that are large enough to be lazy."""
    root = tmp_path_factory.mktemp("large")
    for i in range(8):
        (root / "ab"[i % 2]).mkdir(exist_ok=True)
        (root / "ab"[i % 2] / f"{i}.jpg").write_bytes(encode(noise(120 + 7 * i, 150, seed=i)))
    return root


@pytest.fixture
def damaged(folder, tmp_path):
    """Sample 0 is cut short, 1 is no image, and 2 is deleted once it has been listed."""
    root = shutil.copytree(folder, tmp_path / "damaged")
    (root / "a/0.jpg").write_bytes((root / "a/0.jpg").read_bytes()[:-900])
    (root / "a/2.jpg").write_text("not found")
    return root


class Files(data.Dataset):
    def __init__(self, folder, augment=TRAIN):
        self.paths, self.augment = sorted(folder.glob("*/*")), augment

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        return self.augment(Image.open(self.paths[index]).convert("RGB")), random.random()


def everything(dataset):
    return [dataset[i] for i in range(len(dataset))]


def assert_accelerates(make):
    """`make` gives a new data set, since one may have a state."""
    dataset = accelerate(make())
    assert_alike(lambda: everything(dataset), lambda: everything(make()))
    return dataset


def epoch(dataset, **options):
    collate = WithStates(data.default_collate)
    return list(data.DataLoader(dataset, 3, shuffle=True, collate_fn=collate, **options))


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_give_the_same_batches_and_report_what_ran(folder, start):
    plain = data.ConcatDataset([Files(folder), ImageFolder(folder, TRAIN, float)])
    dataset = accelerate(plain)
    assert "not known until a sample has opened an image" in repr(dataset)
    assert_alike(
        lambda: epoch(dataset, num_workers=1, multiprocessing_context=start),
        lambda: epoch(plain, num_workers=1, multiprocessing_context="fork"),
    )
    native = "decoding, RandomResizedCrop, ColorJitter, ToTensor, Normalize"
    assert printed(dataset) == (native, "nothing")


def test_a_folder_keeps_lanefeeds_draws_unless_the_original_ones_are_asked_for(folder):
    plain = data.Subset(ImageFolder(folder, TRAIN), [5, 0, 3])
    original = accelerate(plain, draws="original")
    for dataset in (original, accelerate(original), copy.deepcopy(original)):
        assert_alike(lambda d=dataset: epoch(d), lambda: epoch(plain))

    torch.manual_seed(3)
    got = accelerate(plain)[0][0]
    torch.manual_seed(3)
    seed = int(torch.empty((), dtype=torch.int64).random_())
    pipeline = lf.Pipeline([lf.RandomResizedCrop(64)], pillow=max(int(Image.__version__[:2]), 12))
    crop = pipeline.run(plain.dataset.samples[5][0], seed=seed, layout="nhwc")
    assert_same(got, v1.Compose(TRAIN.transforms[1:])(Image.fromarray(crop)))


def test_a_handler_gets_the_bad_files_and_no_others(damaged):
    class Blanks(ImageFolder):
        def __getitem__(self, index):
            try:
                image = self.loader(self.samples[index][0]).convert("RGB")
            except UnidentifiedImageError:
                return "no image"
            except Exception as error:
                return type(error).__name__, str(error)
            return self.transform(image)

    samples = everything(assert_accelerates(lambda: Blanks(damaged, TRAIN)))
    assert (samples[0][0], samples[1]) == ("OSError", "no image")
    assert all(sample.std() > 0.1 for sample in samples[2:])


class Own(ImageFolder):
    def __getitem__(self, index):
        return super().__getitem__(index)


@pytest.mark.parametrize("workers", [0, 1])
def test_a_bad_file_raises_pillows_error_which_for_a_folder_is_a_data_error(damaged, workers):
    datasets = [
        accelerate(ImageFolder(damaged, TRAIN)),
        accelerate(ImageFolder(damaged)),
        accelerate(ImageFolder(damaged, TRAIN), draws="original"),
        accelerate(Own(damaged, TRAIN)),
        accelerate(Files(damaged)),
    ]
    (damaged / "a/4.jpg").unlink()
    for dataset in datasets[:: 1 + 2 * workers]:
        for index, kind in enumerate((OSError, UnidentifiedImageError, FileNotFoundError)):
            with pytest.raises(kind) as caught:
                next(iter(data.DataLoader(dataset, sampler=[index], num_workers=workers)))
            assert isinstance(caught.value, lf.DataError) == isinstance(dataset, ImageFolder)


def test_a_folders_own_handler_for_data_errors_runs_even_where_nothing_gains(tmp_path):
    class Skips(ImageFolder):
        def __getitem__(self, index):
            try:
                return self.loader(self.samples[index][0]).size
            except lf.DataError as error:
                return type(error).__name__

    (tmp_path / "a").mkdir()
    for name in "123":
        (tmp_path / f"a/{name}.png").write_bytes(encode(noise(8, 9), "PNG"))
    dataset = accelerate(Skips(tmp_path))
    (tmp_path / "a/2.png").write_text("no image")
    (tmp_path / "a/3.png").unlink()
    with pytest.warns(lf.LoaderWarning, match="tiny image"):
        epochs = [everything(dataset) for _ in range(3)]
    assert epochs == [[(9, 8), "UnidentifiedImageError", "FileNotFoundError"]] * 3


def test_a_state_lasts_since_the_code_runs_on_the_real_object(folder):
    class Stateful(ImageFolder):
        rng, count = None, 0

        def __getitem__(self, index):
            if self.rng is None:
                self.rng = np.random.default_rng(1)
            self.count, self.last_self = self.count + 1, self
            image = self.loader(self.samples[index][0])
            return self.transform(image.rotate(self.rng.uniform(0, 90))), self.count

    plain = Stateful(folder, TRAIN)
    assert_alike(lambda: epoch(accelerate(plain)), lambda: epoch(Stateful(folder, TRAIN)))
    assert (plain.count, plain.last_self) == (8, plain)


def test_pairs_that_are_seeded_alike_line_up(folder):
    class Pairs(ImageFolder):
        def __getitem__(self, index):
            path = self.samples[index][0]
            torch.manual_seed(index)
            first = self.transform(self.loader(path))
            torch.manual_seed(index)
            return first, self.transform(Image.open(path))

    for first, second in everything(assert_accelerates(lambda: Pairs(folder, TRAIN))):
        assert torch.equal(first, second)


def test_the_image_and_the_transform_are_the_real_ones(folder):
    class Inquisitive(ImageFolder):
        def __getitem__(self, index):
            image = self.loader(self.samples[index][0])
            assert isinstance(image, Image.Image)
            assert self.transform is TRAIN
            crop = self.transform.transforms[0](image)
            return self.transform(image), v1.RandomRotation(9)(image), crop, image.getpixel((1, 2))

    assert_accelerates(lambda: Inquisitive(folder, TRAIN))


def test_it_finds_a_transform_anywhere_and_follows_changes(folder):
    class Preset:
        def __call__(self, image):
            return TRAIN(image)

    dataset = assert_accelerates(lambda: Files(folder, Preset()))
    assert printed(dataset)[0].endswith("ColorJitter, ToTensor, Normalize")
    dataset.augment = compile(v1.Compose([v1.CenterCrop(70), ImageOps.equalize]))
    assert_same(dataset[1][0], ImageOps.equalize(Files(folder, v1.CenterCrop(70))[1][0]))
    assert printed(dataset.augment)[0] == "CenterCrop, equalize"
    assert printed(dataset)[0].endswith("CenterCrop, equalize")


def test_code_that_only_calls_pillow_gains_too(folder):
    dataset = assert_accelerates(
        lambda: Files(folder, lambda x: x.crop((1, 2, 80, 70)).resize((9, 9)))
    )
    assert printed(dataset) == ("decoding, the caller's own crop, resize", "nothing")


def test_an_image_that_leaves_is_an_ordinary_loaded_one(folder):
    @dataclasses.dataclass
    class Sample:
        views: list

    def pack(image):
        return {"a": (1, [image]), "b": Sample([image.resize((70, 70))])}

    sample, _ = accelerate(Files(folder, pack))[0]
    for image in (sample["a"][1][0], sample["b"].views[0]):
        assert type(image) is Image.Image
        assert image.im.size == image.size


def test_a_sixteen_bit_png_is_pillows(tmp_path):
    (tmp_path / "a").mkdir()
    Image.fromarray(noise(80, 80, 2).view(np.uint16)[:, :, 0]).save(tmp_path / "a/deep.png")
    assert_accelerates(lambda: Own(tmp_path, TRAIN))


class Stream(data.IterableDataset):
    def __init__(self, folder, skip=0):
        self.folder, self.skipped = folder, skip

    def __iter__(self):
        for path in sorted(self.folder.glob("*/*"))[self.skipped :]:
            yield TRAIN(Image.open(path))

    def skip(self, count):
        return Stream(self.folder, count)

    def itself(self):
        return self


def test_an_iterable_has_no_length_and_its_chained_calls_stay_accelerated(folder):
    plain = Stream(folder)
    dataset = accelerate(plain)
    assert isinstance(dataset, Stream)
    assert isinstance(dataset, data.IterableDataset)
    assert not hasattr(dataset, "__len__")
    assert not isinstance(dataset, collections.abc.Sized)
    assert dataset.itself() is dataset
    chained = dataset.skip(2) + dataset.skip(7)
    assert_alike(
        lambda: list(data.DataLoader(chained, 4)),
        lambda: list(data.DataLoader(plain.skip(2) + plain.skip(7), 4)),
    )
    assert printed(dataset)[0].startswith("decoding, RandomResizedCrop")
    # Between two samples, the caller's own code is outside the accelerated call.
    for _ in dataset.skip(7):
        with Image.open(next(folder.glob("*/*"))) as image:
            assert type(image).__name__ == "JpegImageFile"


def test_a_map_style_wrapper_stands_in_for_its_data_set(folder):
    plain = Files(folder)
    dataset = accelerate(plain)
    assert isinstance(dataset, Files)
    assert not isinstance(dataset, collections.abc.Iterable | data.IterableDataset)
    assert vars(dataset) is vars(plain)
    assert_alike(lambda: list(pickle.loads(pickle.dumps(dataset))), lambda: list(plain))
    assert (dataset + plain).datasets[0] is dataset
    del dataset.augment
    assert not hasattr(plain, "augment")


@pytest.mark.parametrize("workers", [0, 2])
def test_it_warns_once_if_nothing_gains(workers):
    class Numbers(data.Dataset):
        def __len__(self):
            return 200

        def __getitem__(self, index):
            return index

    def collate(_):
        count = sum("opened no image with Pillow" in str(one.message) for one in caught)
        caught.clear()
        return count

    loader = data.DataLoader(accelerate(Numbers()), 2, num_workers=workers, collate_fn=collate)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert sum(loader) + sum(loader) == 1


def test_a_data_set_that_starts_to_gain_is_noticed(folder):
    paths = [None] * 40 + [next(folder.glob("*/*"))] * 40

    class Late:
        def __getitem__(self, index):
            return paths[index] and TRAIN(Image.open(paths[index]))

    dataset = accelerate(Late())
    with pytest.warns(lf.LoaderWarning, match="nothing ran natively"):
        assert_alike(lambda: list(dataset), lambda: list(Late()))
    assert printed(dataset)[0].startswith("decoding")


def test_an_index_file_serves_any_data_set(folder, tmp_path):
    with pytest.warns(lf.LoaderWarning, match="build_seek_index.*in memory instead"):
        accelerate(Files(folder), index=tmp_path / "a.index")
    lf.build_seek_index(lf.ImageFolder(folder), tmp_path / "a.index")
    dataset = accelerate(Files(folder), index=tmp_path / "a.index")
    assert_alike(lambda: everything(dataset), lambda: everything(Files(folder)))
    assert dataset._lanefeed_index.stats().hit_rate == 1


def test_compare_tells_equal_samples_from_others(folder):
    state = torch.get_rng_state()
    original = accelerate(ImageFolder(folder, TRAIN), draws="original")
    for dataset in (Files(folder), accelerate(Stream(folder)), original):
        result = compare(dataset, 5)
        assert (result.equal, result.samples, result.difference) == (True, 5, "")
        assert result.speedup == result.original_seconds / result.accelerated_seconds > 0
        assert str(result).startswith("5 samples are the same, bit for bit")
    assert torch.equal(torch.get_rng_state(), state)

    assert "Draws: Lanefeed's" in repr(accelerate(ImageFolder(folder, TRAIN)))
    assert "Draws" not in repr(accelerate(ImageFolder(folder, TRAIN), draws="original"))
    result = compare(ImageFolder(folder, TRAIN), 2)
    assert not result.equal
    assert result.difference.startswith("in sample 0, the sample[0] was Tensor(torch.float32")
    assert "draws='original'" in result.difference
    unseeded = Files(folder, lambda image: np.random.default_rng().random())
    assert "differs from itself" in compare(unseeded, 2).difference
    draws_more = Files(folder, lambda image: type(image) is Image.Image or np.random.rand() < 2)
    assert "numpy's generator" in compare(draws_more, 2).difference
    with pytest.raises(lf.Error, match=r"(?s)failed without Lanefeed.*ZeroDivisionError"):
        compare(Files(folder, lambda image: 1 / 0))
    with pytest.raises(lf.ArgumentError, match="samples cannot be 0"):
        compare(Files(folder), 0)


def test_twenty_steps_of_training_give_the_same_losses(folder):
    def train(wrap):
        seed_all(0)
        loader = timm.data.create_loader(
            wrap(timm.data.create_dataset("", str(folder))),
            64,
            2,
            is_training=True,
            auto_augment="rand-m9-mstd0.5-inc1",
            interpolation="bicubic",
            re_prob=0.25,
            re_mode="pixel",
            use_prefetcher=False,
        )
        mixup = timm.data.Mixup(0.8, 1.0, num_classes=2)
        model = timm.create_model("resnet18", num_classes=2)
        optimizer, losses = torch.optim.SGD(model.parameters(), 1e-3), []
        for _ in range(5):
            for batch in loader:
                images, targets = mixup(*batch)
                loss = torch.nn.functional.cross_entropy(model(images), targets)
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                losses.append(loss.item())
        return losses, loader.dataset

    expected, (losses, dataset) = train(lambda plain: plain)[0], train(accelerate)
    assert len(set(expected)) == 20
    assert losses == expected
    assert "RandAugment" in printed(dataset)[0]
