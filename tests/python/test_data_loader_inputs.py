"""The data sets, collate functions and batch samplers that lanefeed.torch.DataLoader takes."""

import io
import pickle
import shutil
import tarfile
import threading
from pathlib import Path

import numpy as np
import pytest
import timm.data
import torch
from PIL import Image, ImageFilter
from same import seed_all
from support import encode, noise
from torch.utils import data
from torch_support import EVAL, TRAIN, images_of, numbered
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

import lanefeed as lf
import lanefeed.torch
from lanefeed.torch import DataLoader, ImageFiles, accelerate

FLOATS = v2.Compose([v2.Resize((8, 10)), v2.ToImage(), v2.ToDtype(torch.float32, scale=True)])


def values_of(value):
    """Its types and values, whatever its strides and metadata."""
    if isinstance(value, torch.Tensor | np.ndarray | Image.Image):
        array = np.asarray(value)
        return type(value), array.dtype, array.shape, array.tobytes()
    if isinstance(value, list | tuple | dict):
        parts = value.items() if isinstance(value, dict) else value
        return type(value), [values_of(part) for part in parts]
    return type(value), value


def assert_same(got, expected):
    assert values_of(got) == values_of(expected)


def batches_of(kind, dataset, **options):
    seed_all(0)
    return list(kind(dataset, **options))


def assert_like_torchs(dataset, **options):
    expected = batches_of(data.DataLoader, dataset, **options)
    assert_same(batches_of(DataLoader, dataset, **options), expected)
    assert len(DataLoader(dataset, **options)) == len(expected) > 0


def paths_of(photos):
    return [path for path, _ in ImageFolder(photos).samples]


TARGETS = {
    "none": None,
    "any integers": [-100, -1, 0, 2**40, 5],
    "floats": np.linspace(0, 1, 5),
    "rows of a tensor": torch.eye(5),
    "rows of an array": np.arange(10).reshape(5, 2),
    "captions": list("abcde"),
    "dicts": [{"id": i, "box": torch.full((4,), i), "name": str(i)} for i in range(5)],
}


@pytest.mark.parametrize("targets", TARGETS.values(), ids=TARGETS)
def test_image_files_have_targets_of_any_kind(photos, targets):
    paths = [Path(path).relative_to(photos) for path in paths_of(photos)[:5]]
    dataset = pickle.loads(pickle.dumps(ImageFiles(paths, targets, EVAL, root=photos)))
    expected = [
        (EVAL(Image.open(photos / path).convert("RGB")), -1 if targets is None else targets[i])
        for i, path in enumerate(paths)
    ]
    assert_same([dataset[i] for i in range(len(dataset))], expected)
    assert_like_torchs(dataset, batch_size=2)
    assert_same(accelerate(dataset)[3], expected[3])


def test_image_files_refuse_what_is_no_list_of_paths():
    for arguments, text in (
        (("photos",), "paths is one string"),
        ((Path("photos"),), "paths cannot be"),
        (([("a.jpg", 1)],), "a path cannot be"),
        ((["a.jpg"], [1, 2]), "1 paths, but 2 targets"),
        ((["a.jpg"], EVAL), "targets cannot be"),
        ((["a.jpg"], [1], [EVAL]), "transform cannot be"),
    ):
        with pytest.raises(lf.ArgumentError, match=text):
            ImageFiles(*arguments)


def test_timms_data_set_and_collate_functions(photos):
    dataset = timm.data.ImageDataset(str(photos))
    dataset.transform = timm.data.create_transform(16)
    assert_like_torchs(dataset, batch_size=4)
    dataset.target_transform = float
    assert_like_torchs(data.Subset(dataset, [3, 1]) + dataset, batch_size=4)
    dataset.target_transform = None
    dataset.transform = timm.data.create_transform(16, use_prefetcher=True)
    assert_like_torchs(dataset, batch_size=4, collate_fn=timm.data.loader.fast_collate)
    mixup = timm.data.FastCollateMixup(0.8, 1.0, num_classes=3)
    assert_like_torchs(dataset, batch_size=4, drop_last=True, collate_fn=mixup)


def test_mixup_and_cutmix_as_torchvisions_references_have_them(photos):
    mix = v2.RandomChoice([v2.MixUp(num_classes=3), v2.CutMix(num_classes=3)])

    def collate_fn(batch):
        return mix(*data.default_collate(batch))

    dataset = ImageFolder(photos, FLOATS)
    assert_like_torchs(dataset, batch_size=4, collate_fn=collate_fn)
    expected = batches_of(data.DataLoader, dataset, batch_size=4, collate_fn=collate_fn)
    last = {"collate_fn": collate_fn, "memory_format": torch.channels_last}
    got = batches_of(DataLoader, dataset, batch_size=4, **last)
    assert all(images.is_contiguous(memory_format=torch.channels_last) for images, _ in got)
    assert torch.equal(images_of(got), images_of(expected))


@pytest.mark.parametrize(
    "last", [v2.Identity(), v2.ToImage(), v1.ToTensor(), timm.data.transforms.ToNumpy()], ids=str
)
def test_a_collate_fn_gets_what_the_data_set_gives(photos, last):
    dataset = ImageFolder(photos, v1.Compose([v1.Resize((5, 6)), last]), str)
    assert_like_torchs(dataset, batch_size=9, collate_fn=list)


@pytest.mark.parametrize(
    "sizes", [(4, 4, 4), (4, 4, 1), (23,), (2, 6, 4, 3), (3, 1, 7, 2), (2, 2, 9)], ids=str
)
def test_a_batch_sampler_has_batches_of_any_sizes(photos, sizes):
    order = torch.randperm(23, generator=torch.Generator().manual_seed(0))[: sum(sizes)]
    batches = [batch.tolist() for batch in order.split(sizes)]
    assert_like_torchs(numbered(photos, EVAL), batch_sampler=batches)
    assert_like_torchs(numbered(photos, EVAL), batch_sampler=batches, collate_fn=list)
    # The draws are those of the same order in batches of one size.
    options = {"batch_sampler": order.split(sizes), "memory_format": torch.channels_last}
    got = batches_of(DataLoader, numbered(photos), **options)
    assert all(images.is_contiguous(memory_format=torch.channels_last) for images, _ in got)
    expected = batches_of(DataLoader, numbered(photos), batch_size=5, sampler=order)
    assert torch.equal(images_of(got), images_of(expected))


def test_a_bad_sample_loses_only_its_own_uneven_batch(photos):
    dataset = numbered(photos, EVAL)
    dataset.samples[2] = (f"{photos}/missing.jpg", 2)
    batches = iter(DataLoader(dataset, batch_sampler=[[0], [1, 2, 3], [4, 5]]))
    assert next(batches)[1].tolist() == [0]
    with pytest.raises(lf.DataError, match=r"missing\.jpg"):
        next(batches)
    assert [targets.tolist() for _, targets in batches] == [[4, 5]]


@pytest.mark.filterwarnings("ignore::lanefeed.LoaderWarning")
def test_an_uneven_batch_is_still_to_come_after_a_time_out(photos, monkeypatch):
    dataset, release, decode = numbered(photos, EVAL), threading.Event(), Image.Image.convert
    bmp = next(i for path, i in dataset.samples if path.endswith(".bmp"))  # it goes to Pillow
    monkeypatch.setattr(Image.Image, "convert", lambda *given: release.wait() and decode(*given))
    loader = DataLoader(dataset, batch_sampler=[[0], [1, bmp, 2], [3]], timeout=0.3)
    batches = iter(loader)
    try:
        next(batches)
        with pytest.raises(TimeoutError):
            next(batches)
    finally:
        release.set()
    state, expected = loader.state_dict(), [[1, bmp, 2], [3]]
    got = []
    while len(got) < 2:
        try:
            got.append(next(batches)[1].tolist())
        except TimeoutError:  # the worker has yet to wake
            continue
    assert got == expected
    loader.timeout = 0
    loader.load_state_dict(state)
    assert [targets.tolist() for _, targets in loader] == expected


def test_a_compiled_transform_counts_as_its_original(photos):
    compiled = lanefeed.torch.compile(TRAIN)
    expected = batches_of(DataLoader, numbered(photos), batch_size=23)
    for transform in (compiled, v1.Compose([compiled, v1.PILToTensor()])):
        assert_same(batches_of(DataLoader, numbered(photos, transform), batch_size=23), expected)
    plain, wrapped = (numbered(photos, lanefeed.torch.Views([t, EVAL])) for t in (TRAIN, compiled))
    assert_same(batches_of(DataLoader, wrapped), batches_of(DataLoader, plain))


def test_a_batch_is_a_list(photos):
    batch = next(iter(DataLoader(ImageFolder(photos, EVAL), 2)))
    batch[0] = batch[0].to("meta")
    assert (type(batch), len(batch)) == (list, 2)


def test_the_warm_index_outlasts_a_change_of_recipe_or_options(tmp_path):
    paths = [tmp_path / f"{i}.jpg" for i in range(4)]
    for i, path in enumerate(paths):
        path.write_bytes(encode(noise(300, 400, seed=i)))
    dataset = ImageFiles(paths, transform=v1.CenterCrop(32))
    loader = DataLoader(dataset, 2, sampler=range(4))
    list(loader)
    assert (loader.report().index.hits, loader.report().index.misses) == (0, 4)
    dataset.transform = v1.CenterCrop(48)
    assert images_of(loader).shape == (4, 3, 48, 48)
    loader.batch_size = 4
    list(loader)
    assert (loader.report().index.hits, loader.report().index.misses) == (8, 4)


def test_a_selection_costs_only_the_samples_that_it_uses(photos):
    class Huge:
        """It counts the samples that are looked at."""

        looks = 0

        def __len__(self):
            return 1_300_000

        def __getitem__(self, index):
            self.looks += 1
            assert self.looks < 10_000
            return paths[range(len(self))[index] % 23], index % len(self)

    paths, whole = paths_of(photos), ImageFolder(photos, EVAL)
    whole.samples = Huge()
    twice = data.Subset(whole + whole, np.array([5, 1_300_007, -2, 9]))
    for dataset in (
        data.ConcatDataset([data.Subset(whole, [6000 * i]) for i in range(200)]),
        data.Subset(twice, [2, 1, -1, 0]) + data.Subset(data.Subset(whole, range(10**6)), [7]),
    ):
        whole.samples.looks = 0
        loader = DataLoader(dataset, 50)
        got = list(loader)
        assert whole.samples.looks == 2 * len(dataset)  # when it is made, and for the epoch
        assert_same(got, list(data.DataLoader(dataset, 50)))


class OwnItems(ImageFolder):
    def __getitem__(self, index):
        return super().__getitem__(index)[0], index


class Wrapper(data.Dataset):
    def __init__(self, inner):
        self.inner = inner

    def __len__(self):
        return len(self.inner)

    def __getitem__(self, index):
        return self.inner[index]


class Pairs(data.Dataset):
    def __init__(self, photos):
        self.paths = paths_of(photos)

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, index):
        index = index[0] if isinstance(index, tuple) else index
        return EVAL(Image.open(self.paths[index]).convert("RGB")), index


def open_rgb(path):
    return Image.open(path).convert("RGB")


def in_a_tar(photos):
    tar = photos.parent / "photos.tar"
    with tarfile.open(tar, "w") as archive:
        archive.add(photos, "")
    return timm.data.ImageDataset(str(tar), transform=EVAL)


def timms(**options):
    return lambda photos: timm.data.ImageDataset(str(photos), **{"transform": EVAL} | options)


def folder(*steps):
    return lambda photos: ImageFolder(photos, v1.Compose([*steps, EVAL]))


def from_bytes(encoded):
    return EVAL(open_rgb(io.BytesIO(encoded)))


REFUSED = {
    "worker_init_fn": (folder(), {"worker_init_fn": print}),
    "multiprocessing_context": (folder(), {"multiprocessing_context": "fork", "num_workers": 1}),
    "pin_memory_device": (folder(), {"pin_memory_device": "cuda"}),
    "batch_size=None": (folder(), {"batch_size": None}),
    "<lambda>": (folder(lambda image: image.rotate(90)), {}),
    "Lambda": (folder(lf.PillowGaussianBlur(1.5), v1.Lambda(lambda image: image)), {}),
    "own __getitem__": (lambda photos: OwnItems(photos, EVAL), {}),
    "opens its files with": (lambda photos: ImageFolder(photos, EVAL, loader=open_rgb), {}),
    "wraps one": (lambda photos: Wrapper(ImageFolder(photos, EVAL)), {}),
    "ImageFiles": (Pairs, {}),
    "different transforms": (lambda photos: folder()(photos) + folder(v1.Pad(1))(photos), {}),
    "reads with ReaderImageInTar": (in_a_tar, {}),
    "input_img_mode='L'": (timms(input_img_mode="L"), {}),
    "load_bytes=True": (timms(load_bytes=True, transform=from_bytes), {}),
    "many sizes": (lambda photos: ImageFolder(photos, v1.ToTensor()), {}),
}


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.parametrize("text", REFUSED)
def test_accelerate_takes_what_is_refused_with_its_name(photos, text):
    make, options = REFUSED[text]
    with pytest.raises(lf.ArgumentError, match=f"(?s){text}.*accelerate"):
        list(DataLoader(make(photos), **options))
    expected = list(data.DataLoader(make(photos), **options))
    assert_same(list(data.DataLoader(accelerate(make(photos)), **options)), expected)


def test_the_other_ways_round_work(photos, tmp_path):
    dataset, pairs = ImageFolder(photos, EVAL), Pairs(photos)
    expected = list(data.DataLoader(pairs, 4))
    assert_same(list(DataLoader(ImageFiles(pairs.paths, range(23), EVAL), 4)), expected)
    assert_same(list(data.DataLoader(Wrapper(accelerate(pairs)), 4)), expected)

    with pytest.raises(lf.ArgumentError, match="give it as batch_sampler"):
        iter(DataLoader(dataset, sampler=[[0, 1]]))
    assert_like_torchs(dataset, batch_sampler=[[0, 1]])
    with pytest.raises(lf.ArgumentError, match=r"names a sample as \(0, 1\).*accelerate"):
        iter(DataLoader(dataset, batch_sampler=[[(0, 1)]]))
    ((_, targets),) = data.DataLoader(accelerate(pairs), batch_sampler=[[(5, 1)]])
    assert targets.tolist() == [5]

    broken = timm.data.ImageDataset(str(shutil.copytree(photos, tmp_path / "a")), transform=EVAL)
    Path(broken.reader.samples[0][0]).write_bytes(b"no image")
    with pytest.raises(lf.DataError, match=r"00\.jpg"):
        list(DataLoader(broken, 23))
    with pytest.warns(lf.LoaderWarning, match="skipped"):
        assert len(images_of(DataLoader(broken, 23, on_error="skip"))) == len(broken)


def test_our_own_steps_can_be_called_on_a_pil_image():
    image = Image.fromarray(noise(20, 30))
    assert_same(lf.PillowGaussianBlur(1.5)(image), image.filter(ImageFilter.GaussianBlur(1.5)))
    assert_same(lf.Grayscale()(image), image.convert("L"))
    assert len({lf.RandomResizedCrop(8)(image).tobytes() for _ in range(20)}) > 1
    with pytest.raises(lf.ArgumentError, match="only on a PIL image, not on a Tensor"):
        lf.RandomErasing()(torch.zeros(3, 4, 4))


def test_a_tensor_serves_as_a_buffer_where_numpy_makes_it_read_only(photos, monkeypatch):
    """As NumPy does up to 2.2.4."""
    from_dlpack, buffers = np.from_dlpack, []

    def read_only(tensor):
        array = from_dlpack(tensor)
        array.flags.writeable = False
        return array

    def allocate(size):
        buffers.append(torch.empty(size, dtype=torch.uint8))
        return buffers[-1]

    monkeypatch.setattr(np, "from_dlpack", read_only)
    source, pipeline = lf.ImageFolder(photos), lf.Pipeline([lf.Resize((16, 20))])
    batch = next(lf.Loader(source, pipeline, batch_size=23, allocate=allocate).epoch(0))
    assert batch.images.ctypes.data in [buffer.data_ptr() for buffer in buffers]
    expected = images_of(data.DataLoader(ImageFolder(photos, EVAL), 23))
    assert np.array_equal(batch.images, expected)

    pixels, out = noise(5, 6), torch.empty(5, 6, 3, dtype=torch.uint8)
    assert np.array_equal(lf.flip(torch.from_numpy(pixels), out=out), pixels[:, ::-1])
    assert np.array_equal(lf.invert(out, out=out), 255 - pixels[:, ::-1])
    assert lf.crop(out, (0, 0, 2, 2)).flags.writeable


def test_negative_indices_count_from_the_end(photos):
    dataset = data.Subset(numbered(photos), torch.tensor([-1, 3, 2]))
    for options in ({"sampler": [-1, 0, -3], "batch_size": 3}, {"batch_sampler": [[-1, 0, -3]]}):
        ((_, targets),) = DataLoader(dataset, **options)
        assert targets.tolist() == [2, 22, 22]
    with pytest.raises(lf.ArgumentError, match="the index -4"):
        iter(DataLoader(dataset, sampler=[-4]))
