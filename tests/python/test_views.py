"""Several views of a sample, and the plans that a batch tells."""

import copy
import dataclasses
import io
import pickle

import numpy as np
import pytest
import torch
from PIL import Image
from replay import pipeline_of, replay
from support import MEAN, STD, encode, noise, pillow_decode
from torch.utils import data
from torch_support import numbered
from torchvision import transforms as v1
from torchvision import tv_tensors
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

import lanefeed as lf
from lanefeed import _core
from lanefeed.torch import DataLoader, Views, _pinned, accelerate, compile

FLOATS = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)]


def dino_view(size, scale, *last):
    return v2.Compose(
        [
            v2.RandomResizedCrop(size, scale, interpolation=v2.InterpolationMode.BICUBIC),
            v2.RandomHorizontalFlip(),
            v2.RandomApply([v2.ColorJitter(0.4, 0.4, 0.2, 0.1)], 0.8),
            v2.RandomGrayscale(0.2),
            *last,
        ]
    )


def dino(*last):
    second = dino_view(24, (0.32, 1), v2.RandomSolarize(128, 0.2), *last)
    return Views(
        [dino_view(24, (0.32, 1), *last), second, *[dino_view(12, (0.05, 0.32), *last)] * 3]
    )


@pytest.mark.parametrize(
    ("transform", "levels"),
    [
        (dino(*FLOATS), 0),
        (dino(v2.GaussianBlur(9)), 1),
        (v2.Compose([v2.RandomRotation(20), v2.RandomAutocontrast(), v2.Pad(9), dino()]), 0),
        (Views([v2.Grayscale(), v2.Identity(), v2.Compose([v2.RandomCrop(9), *FLOATS])]), 0),
    ],
)
def test_each_view_is_torchvisions_for_the_same_draws(transform, levels):
    pipeline = pipeline_of(transform)
    for seed in range(6):
        file = encode(noise(60 + 9 * seed, 90, seed=seed))
        pixels = pillow_decode(file)
        results = pipeline.run_views(pixels if seed % 2 else file, seed=seed)
        for view, result in zip(pipeline.views, results, strict=True):
            expected = replay(view, view.plan(pixels.shape[:2], seed=seed), pixels, "v2")
            assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
            assert np.abs(result.astype(float) - expected).max() <= levels


def test_a_pipelines_views_are_pipelines():
    crop = lf.RandomCrop(5)
    pipeline = lf.Pipeline([lf.Resize(20), lf.Views([lf.CenterCrop(4), [crop, lf.Normalize()]])])
    first, second = pipeline.views
    assert (second.steps, pipeline.output_size) == ((lf.Resize(20), crop, lf.Normalize()), None)
    image = noise(30, 40)
    out = [torch.empty(4, 4, 3, dtype=torch.uint8), torch.empty(5, 5, 3)]
    results = pickle.loads(pickle.dumps(pipeline)).run_views(image, seed=3, layout="nhwc", out=out)
    assert results[1] is out[1]
    assert np.array_equal(out[0], first.run(image, layout="nhwc"))
    again = pickle.loads(pickle.dumps(second))
    assert np.array_equal(out[1], again.run(image, seed=3, layout="nhwc"))
    assert again.views == (again,)

    for call, message in (
        (lambda: pipeline.run(image, seed=0), "2 views: call run_views"),
        (lambda: pipeline.plan((9, 9), seed=0), "2 views: plan each"),
        (lambda: pipeline.run_views(image), "RandomCrop draws from a seed"),
        (lambda: pipeline.run_views(image, seed=0, out=out[:1]), "2 views, but got 1"),
        (lambda: pipeline.run_views(image, seed=0, dtype="uint8"), "view 1: .* needs floats"),
        (lambda: lf.Pipeline([lf.Views(crop)]), "a list of steps for each view"),
        (lambda: lf.Pipeline([lf.Views([[v2.CenterCrop(3)]])]), "use lanefeed.torch"),
    ):
        with pytest.raises(lf.ArgumentError, match=message):
            call()


def test_a_batch_tells_the_plans_that_made_it():
    images = [noise(20 + i, 40 - i, seed=i) for i in range(13)]
    source = lf.FunctionSource(13, lambda i: b"bad" if i % 2 else images[i])
    views = [[lf.RandomResizedCrop(9)], [lf.RandomCrop(6), lf.Normalize(MEAN, STD)]]
    pipeline = lf.Pipeline([lf.RandomHorizontalFlip(), lf.Views(views)])
    options = {"batch_size": 4, "shuffle": True, "seed": 7, "rank": 1, "world_size": 2}
    with lf.Loader(source, pipeline, on_error="skip", on_warning=len, **options) as loader:
        batches = list(loader.epoch(2))
    assert {kind for batch in batches for kind in batch.kinds} == set(lf.SampleKind)
    for batch in batches:
        assert batch.source_sizes.tolist() == [[20 + i, 40 - i] for i in batch.indices]
        for steps, view in zip(pipeline.views, batch.views, strict=True):
            for i, index in enumerate(view.indices):
                assert np.array_equal(view.images[i], replay(steps, view.plan(i), images[index]))


def test_a_synthetic_batch_keeps_its_plan_in_later_epochs():
    image = noise(30, 40, seed=1)
    pipeline = lf.Pipeline([lf.RandomResizedCrop(9)])
    with lf.Loader(lf.FunctionSource(2, lambda i: image), pipeline, synthetic=True) as loader:
        for batch in (*loader.epoch(3), *loader.epoch(4)):
            assert np.array_equal(batch.images[0], replay(pipeline, batch.plan(0), image))


def test_a_batch_is_still_plain_data(photos):
    pipeline = lf.Pipeline([lf.Resize((4, 4)), lf.Lambda("same", lambda image, seed: image)])
    (batch,) = lf.Loader(lf.ImageFolder(photos), pipeline, batch_size=99).epoch(0)
    assert batch.views[0].plan(-1).source_size == tuple(batch.source_sizes[-1])
    assert all(value is None or len(value) for value in dataclasses.asdict(batch).values())
    assert copy.deepcopy(batch).plan(0).output_size == (4, 4)
    other = pickle.loads(pickle.dumps(batch))
    assert np.array_equal(other.source_sizes, batch.source_sizes)
    with pytest.raises(lf.ArgumentError, match="pickled batch"):
        other.plan(0)
    with pytest.raises(IndexError):
        batch.plan(len(batch))


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(theirs, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif torch.is_tensor(theirs):
        assert ours.dtype == theirs.dtype
        assert torch.equal(ours, theirs)
    else:
        assert ours == theirs


FIXED = v1.Compose(
    [
        v1.Resize((21, 21)),
        Views(
            [
                v1.Compose([v1.CenterCrop(7), v1.PILToTensor()]),
                v1.Compose([v1.Grayscale(), v1.ToTensor()]),
                v2.Compose([v2.RandomVerticalFlip(1), *FLOATS]),
            ]
        ),
    ]
)


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 9},
        {"batch_size": 9, "collate_fn": list},
        {"batch_sampler": [[3, 1], [0, 9, 8, 7, 7], [2]]},
    ],
)
@pytest.mark.parametrize(
    "transform",
    [
        FIXED,
        Views([v1.Compose([v1.Resize((5, 6)), v1.ToTensor()])]),
        v1.Compose([v1.CenterCrop(9), v1.ToTensor(), Views([v1.CenterCrop(3), v2.Identity()])]),
    ],
)
def test_the_data_loader_collates_views_as_torch_does(photos, transform, options):
    dataset = ImageFolder(photos, transform)
    assert_same(list(DataLoader(dataset, **options)), list(data.DataLoader(dataset, **options)))


def test_views_may_be_pinned_and_channels_last(photos, monkeypatch):
    monkeypatch.setattr(_pinned, "available", lambda: True)
    monkeypatch.setattr(_pinned, "empty", lambda size: torch.empty(size, dtype=torch.uint8))
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tensor, *_: tensor)
    dataset = ImageFolder(photos, FIXED)
    ours = list(DataLoader(dataset, 9, pin_memory=True, memory_format=torch.channels_last))
    assert_same(ours, list(data.DataLoader(dataset, 9)))
    assert ours[0][0][2].is_contiguous(memory_format=torch.channels_last)


def test_views_are_the_same_for_any_number_of_workers_and_after_a_resume(photos):
    def make(workers):
        torch.manual_seed(1)
        return DataLoader(numbered(photos, dino(*FLOATS)), 5, shuffle=True, num_workers=workers)

    whole = list(make(1))
    assert not torch.equal(whole[0][0][2], whole[0][0][3])
    assert_same(list(make(3)), whole)
    broken = make(2)
    batches = iter(broken)
    next(batches), next(batches)
    resumed = make(1)
    resumed.load_state_dict(broken.state_dict())
    assert_same(list(resumed), whole[2:])


def test_accelerate_and_compile_decode_once_and_keep_the_draws(tmp_path, monkeypatch):
    (tmp_path / "a").mkdir()
    file = tmp_path / "a" / "0.jpg"
    file.write_bytes(encode(noise(150, 170)))
    transform = pickle.loads(pickle.dumps(v2.Compose([v2.RandomRotation(9), dino(*FLOATS)])))
    torch.manual_seed(0)
    expected = transform(Image.open(file).convert("RGB"))
    fast = compile(transform)
    dataset = accelerate(ImageFolder(tmp_path, transform), draws="original")
    decodes = []

    class Counting:
        def __init__(self, jpeg):
            self.jpeg = jpeg

        def run(self, *arguments):
            decodes.append(arguments)
            return self.jpeg.run(*arguments)

    checked = _core.checked_jpeg
    monkeypatch.setattr(_core, "checked_jpeg", lambda *given: Counting(checked(*given)))
    for run, accelerated in ((lambda: fast(file), fast), (lambda: dataset[0][0], dataset)):
        decodes.clear()
        torch.manual_seed(0)
        assert_same(run(), expected)
        assert len(decodes) == 1
        assert "Left to Python: nothing" in repr(accelerated)
    assert [type(view) for view in accelerate(ImageFolder(tmp_path, dino(*FLOATS)))[0][0]] == [
        tv_tensors.Image
    ] * 5


def test_a_view_may_still_draft_a_file_that_is_not_loaded():
    def reduced(image):
        image.draft("RGB", (20, 20))
        return image.tobytes()

    file = encode(noise(150, 170))
    views = Views([reduced])
    assert compile(views)(Image.open(io.BytesIO(file))) == views(Image.open(io.BytesIO(file)))


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([dino(), v2.ToImage()], "ToImage follows Views"),
        ([Views([v2.Identity(), v2.ElasticTransform()])], "holds ElasticTransform in view 1"),
        ([Views([dino()])], "a list within a list"),
        ([v2.RandomApply([dino()])], "make it the recipe's last"),
        ([Views([v2.CenterCrop(2)] * 65)], "65 views"),
        ([lf.Views([lf.CenterCrop(2)])], "use lanefeed.torch.Views"),
        ([*FLOATS, v2.RandomErasing(), Views([v2.Identity()])], "put that into each view"),
        ([v1.ToTensor(), Views([v1.Normalize(MEAN, STD, inplace=True)])], "in place"),
        ([Views([v2.Identity(), v2.Compose([*FLOATS, v2.ToDtype(torch.half)])])], "one type"),
        ([Views([v2.Resize(9), v2.Resize(8)])], "several sizes"),
    ],
)
def test_the_data_loader_says_what_it_cannot_do_with_views(photos, steps, message):
    with pytest.raises(lf.ArgumentError, match=message):
        list(DataLoader(ImageFolder(photos, v1.Compose(steps))))
