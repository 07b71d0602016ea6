"""The pipeline on one sample, and the seek index."""

import os
import pickle
import signal
import threading

import numpy as np
import pytest
from support import encode, noise, pillow_decode, pillow_resize

import lanefeed as lf

PHOTO = encode(noise(120, 160))
TRAIN = [
    lf.RandomResizedCrop((24, 32), interpolation=("bilinear", "bicubic")),
    lf.RandomHorizontalFlip(),
]


def test_run_does_what_its_plan_says():
    pipeline, pixels = lf.Pipeline(TRAIN), pillow_decode(PHOTO)
    seen = set()
    for position in range(20):
        key = {"seed": 5, "epoch": 1, "position": position}
        plan = pipeline.plan((120, 160), **key)
        crop, flip = plan.draws
        expected = pillow_resize(lf.crop(pixels, crop.crop), (24, 32), crop.interpolation)
        if flip.flip == "horizontal":
            expected = expected[:, ::-1]
        seen.add((crop.interpolation, flip.flip))
        assert np.array_equal(pipeline.run(PHOTO, **key, layout="nhwc"), expected)
        assert np.array_equal(pipeline.run(pixels, **key), expected.transpose(2, 0, 1))
        top, left, height, width = plan.source_window
        assert plan.source_window == crop.crop
        assert plan.map_box((left, top, left + width, top + height)) == (0, 0, 32, 24)
        assert plan.map_point(left, top) == (32 if flip.flip == "horizontal" else 0, 0)
    assert len(seen) == 4


def test_the_size_may_depend_on_the_image():
    pipeline = lf.Pipeline([lf.Resize(30), lf.Normalize()], channel_order="bgr")
    assert pipeline.output_size is None
    expected = pillow_resize(pillow_decode(PHOTO), (30, 40))[:, :, ::-1] / np.float32(255)
    assert np.array_equal(pipeline.run(PHOTO, layout="nhwc"), expected)


def test_a_pickled_pipeline_gives_the_same():
    options = lf.DecodeOptions(color="gray", index=lf.SeekIndex())
    pipeline = lf.Pipeline(TRAIN, pillow=12, decode=options)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert copy.fingerprint == pipeline.fingerprint != lf.Pipeline(TRAIN).fingerprint
    assert np.array_equal(copy.run(PHOTO, seed=3), pipeline.run(PHOTO, seed=3))
    assert "RandomResizedCrop" in repr(copy)


def test_a_lambda_gets_the_image_and_a_seed_and_may_call_the_library():
    seeds = []

    def halve(image, seed):
        seeds.append(seed)
        return lf.Pipeline([lf.Resize((5, 5))]).run(image, layout="nhwc")

    steps = [
        lf.CenterCrop(10),
        lf.Lambda("invert", lambda i, _: ~i),
        lf.Lambda("halve", halve, size=5),
    ]
    expected = pillow_resize(~pillow_decode(PHOTO)[55:65, 75:85], (5, 5))
    for seed in (1, 2, 1):
        assert np.array_equal(lf.Pipeline(steps).run(PHOTO, seed=seed, layout="nhwc"), expected)
    assert seeds[0] == seeds[2] != seeds[1]


@pytest.mark.parametrize(
    ("function", "kind", "text"),
    [
        (lambda image, _: 1 // 0, ZeroDivisionError, "ZeroDivisionError"),
        (lambda image, _: image[1:], lf.ArgumentError, r"\(7, 8, 3\)"),
        (lambda image, _: None, lf.ArgumentError, "NoneType"),
        (lambda image, _: image / 2, lf.ArgumentError, "float64"),
    ],
)
def test_a_lambdas_error_names_it(function, kind, text):
    pipeline = lf.Pipeline([lf.CenterCrop(8), lf.Lambda("mine", function)])
    with pytest.raises(kind, match=r"Lambda\(name=mine\)"):
        pipeline.run(PHOTO, seed=0)
    with pytest.raises(lf.Error, match=rf"(?s)(?=.*{text}).*Lambda\(name=mine\)"):
        next(lf.Loader(lf.FunctionSource(1, lambda _: PHOTO), pipeline).epoch(0))


@pytest.mark.parametrize(
    "arguments",
    [(lambda image, _: image,), ("a",), (lambda image, _: image, "a"), ("a", lambda image: image)],
)
def test_a_lambda_says_how_to_make_one(arguments):
    with pytest.raises(lf.ArgumentError, match="a name, and then a function of an image and a"):
        lf.Lambda(*arguments)


@pytest.mark.parametrize(
    "step",
    [
        *TRAIN,
        lf.RandomCrop(8),
        lf.RandomVerticalFlip(),
        lf.ResizeKeepRatio(8, random_aspect_prob=0.5),
        lf.ResizeKeepRatio(8, 0, ("box", "bicubic")),
        lf.Lambda("same", lambda image, _: image),
    ],
)
def test_a_random_step_needs_a_seed(step):
    fixed = [lf.ResizeKeepRatio(30), lf.TrimBorder(1), lf.RandomVerticalFlip(1)]
    assert lf.Pipeline(fixed).run(PHOTO).shape == (3, 28, 38)
    pipeline, text = lf.Pipeline([*fixed, step]), f"{type(step).__name__} draws from a seed"
    with pytest.raises(lf.ArgumentError, match=text):
        pipeline.run(PHOTO, position=1)
    with pytest.raises(lf.ArgumentError, match=text):
        pipeline.plan((120, 160))


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        ([lf.Resize("big")], "size cannot be 'big'"),
        ([lf.Resize(8, ("box", "nearest"))], "interpolation"),
        ([lf.CenterCrop(0)], "CenterCrop"),
        ([lf.RandomCrop(4, (1, 2, 3))], "1, 2 or 4"),
        ([lf.RandomCrop(4, fill=300)], "fill cannot be 300"),
        ([lf.RandomHorizontalFlip(2)], "from 0 to 1"),
        ([lf.Normalize(0, 0)], "std not 0"),
        ([lf.Normalize(), lf.Resize(4)], "follows Normalize"),
        ([print], "lanefeed.torch"),
        (lf.Resize(4), "a list of lanefeed's steps"),
        ([lf.RandomResizedCrop(4, 0.5)], r"scale cannot be 0.5: give \(low, high\)"),
    ],
)
def test_a_bad_step_is_named(steps, text):
    with pytest.raises(lf.ArgumentError, match=text):
        lf.Pipeline(steps)


def test_an_index_changes_no_byte_and_is_hit_the_second_time():
    index = lf.SeekIndex()
    indexed = lf.Pipeline(TRAIN, decode=lf.DecodeOptions(index=index))
    for seed in range(4):
        assert np.array_equal(
            indexed.run(PHOTO, seed=seed), lf.Pipeline(TRAIN).run(PHOTO, seed=seed)
        )
    assert (index.stats().misses, index.stats().hits, index.stats().hit_rate) == (1, 3, 0.75)


def test_an_index_file_is_built_once_and_can_be_interrupted(tmp_path):
    source, path = lf.FunctionSource(3, lambda _: PHOTO), tmp_path / "index"
    calls = []
    assert lf.build_seek_index(source, path, on_progress=lambda *both: calls.append(both))
    assert calls[-1] == (3, 3)
    assert not lf.build_seek_index(source, path)
    index = pickle.loads(pickle.dumps(lf.SeekIndex(path)))
    lf.decode(PHOTO, lf.DecodeOptions(index=index), window=(50, 50, 9, 9))
    assert (index.stats().hits, index.stats().misses) == (1, 0)

    def interrupt(done, samples):
        raise KeyboardInterrupt

    endless = lf.FunctionSource(10**9, lambda _: b"")
    with pytest.raises(KeyboardInterrupt):
        lf.build_seek_index(endless, tmp_path / "other", on_progress=interrupt)
    with pytest.raises(lf.DataError, match="other"):
        lf.SeekIndex(tmp_path / "other")


def test_ctrl_c_ends_an_index_build_whose_read_is_stuck(tmp_path, request):
    # A shell's background job starts with SIGINT ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    release = threading.Event()

    def stuck(_):
        os.kill(os.getpid(), signal.SIGINT)
        release.wait()
        return PHOTO

    with pytest.raises(KeyboardInterrupt):
        # `max` runs no Python code, which would notice the signal by itself.
        lf.build_seek_index(lf.FunctionSource(1, stuck), tmp_path / "index", on_progress=max)
    assert not list(tmp_path.iterdir())
    release.set()


def test_both_jpeg_decoders_give_pillows_bytes():
    photo, index = encode(noise(200, 240)), lf.SeekIndex()
    assert len(photo) > 15_000  # smaller files go to libjpeg-turbo either way
    for options in (lf.DecodeOptions(), lf.DecodeOptions(libjpeg_only=True, index=index)):
        assert np.array_equal(lf.decode(photo, options), pillow_decode(photo))
    assert index.stats().misses == 0
