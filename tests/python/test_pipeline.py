"""The pipeline on one sample, and the seek index."""

import pickle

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
        plan = pipeline.plan((120, 160), 5, 1, position)
        crop, flip = plan.draws
        expected = pillow_resize(lf.crop(pixels, crop.crop), (24, 32), crop.interpolation)
        if flip.flip == "horizontal":
            expected = expected[:, ::-1]
        seen.add((crop.interpolation, flip.flip))
        assert np.array_equal(pipeline.run(PHOTO, 5, 1, position, layout="nhwc"), expected)
        assert np.array_equal(pipeline.run(pixels, 5, 1, position), expected.transpose(2, 0, 1))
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
    assert np.array_equal(copy.run(PHOTO, 3), pipeline.run(PHOTO, 3))
    assert "RandomResizedCrop" in repr(copy)


def test_a_lambda_gets_the_image_and_a_seed_and_may_call_the_library():
    seeds = []

    def halve(image, seed):
        seeds.append(seed)
        return lf.Pipeline([lf.Resize((5, 5))]).run(image, layout="nhwc")

    steps = [lf.CenterCrop(10), lf.Lambda("invert", lambda i, _: ~i), lf.Lambda("halve", halve, 5)]
    expected = pillow_resize(~pillow_decode(PHOTO)[55:65, 75:85], (5, 5))
    for seed in (1, 2, 1):
        assert np.array_equal(lf.Pipeline(steps).run(PHOTO, seed, layout="nhwc"), expected)
    assert seeds[0] == seeds[2] != seeds[1]

    with pytest.raises(ZeroDivisionError):
        lf.Pipeline([lf.Lambda("fails", lambda i, _: 1 // 0)]).run(PHOTO)
    with pytest.raises(lf.ArgumentError, match=r"\(119, 160, 3\)"):
        lf.Pipeline([lf.Lambda("shrinks", lambda i, _: i[1:])]).run(PHOTO)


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
    ],
)
def test_a_bad_step_is_named(steps, text):
    with pytest.raises(lf.ArgumentError, match=text):
        lf.Pipeline(steps)


def test_an_index_changes_no_byte_and_is_hit_the_second_time():
    index = lf.SeekIndex()
    indexed = lf.Pipeline(TRAIN, decode=lf.DecodeOptions(index=index))
    for seed in range(4):
        assert np.array_equal(indexed.run(PHOTO, seed), lf.Pipeline(TRAIN).run(PHOTO, seed))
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
