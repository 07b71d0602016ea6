"""The loader, with its sources and options."""

import copy
import gc
import os
import pickle
import shutil
import tarfile
import threading
import time
import weakref

import numpy as np
import pytest
from PIL import Image
from support import encode, noise
from torchvision.datasets import ImageFolder

import lanefeed as lf

TRAIN = lf.Pipeline([lf.RandomResizedCrop(12), lf.RandomHorizontalFlip()])


def joined(batches, field="images"):
    return np.concatenate([getattr(batch, field) for batch in batches])


def test_batches_hold_what_the_pipeline_gives_for_any_threads(photos):
    folder = lf.ImageFolder(photos)
    theirs = ImageFolder(photos)
    assert folder.classes == theirs.classes
    for threads, index in ((1, "off"), (5, "memory")):
        options = {"batch_size": 5, "shuffle": True, "seed": 9, "threads": threads, "index": index}
        loader = lf.Loader(folder, TRAIN, **options)
        batches = list(loader.epoch(2))
        assert [len(batch) for batch in batches] == [5, 5, 5, 5, 3]
        assert len(loader) == 5
        indices = joined(batches, "indices").tolist()
        assert sorted(indices) == list(range(23)) != indices
        assert joined(batches, "labels").tolist() == [theirs.targets[i] for i in indices]
        expected = [
            TRAIN.run(theirs.samples[i][0], seed=9, epoch=2, position=at)
            for at, i in enumerate(indices)
        ]
        assert np.array_equal(joined(batches), expected)
        assert (loader.report().index is None) == (index == "off")


def test_every_kind_of_source_gives_the_same_batches(photos, tmp_path):
    folder = lf.ImageFolder(photos)
    pairs = [(folder.name(i), folder.label(i)) for i in range(len(folder))]
    (tmp_path / "list.txt").write_text("".join(f"{path}\t{label}\n" for path, label in pairs))
    for shard, part in enumerate((pairs[:10], pairs[10:])):
        with tarfile.open(tmp_path / f"part-{shard}.tar", "w") as tar:
            for i, (path, label) in enumerate(part):
                (tmp_path / "label").write_text(str(label))
                tar.add(path, f"{i:02}{os.path.splitext(path)[1]}")
                tar.add(tmp_path / "label", f"{i:02}.cls")

    def from_python(make):
        return lf.FunctionSource(len(pairs), lambda i: (make(i), pairs[i][1]))

    expected = list(lf.Loader(folder, TRAIN, batch_size=4).epoch(0))
    for source in (
        lf.open_catalog(photos),
        lf.ImageList(pairs),
        lf.ImageList(tmp_path / "list.txt"),
        lf.TarShards(tmp_path / "part-{0..1}.tar"),
        lf.TarShards([tmp_path / "part-0.tar", tmp_path / "part-1.tar"]),
        from_python(folder.read),
        from_python(folder.name),
        from_python(lambda i: Image.open(pairs[i][0])),
        from_python(lambda i: np.asfortranarray(lf.decode(pairs[i][0]))),
    ):
        got = list(lf.Loader(source, TRAIN, batch_size=4, threads=3).epoch(0))
        assert np.array_equal(joined(got), joined(expected))
        assert np.array_equal(joined(got, "labels"), joined(expected, "labels"))


def test_a_pickled_catalog_has_the_same_samples_and_takes_the_same_state(photos, tmp_path):
    (tmp_path / "list.txt").write_text("cat/00.jpg tabby\ndog/01.jpg pug\n")
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        tar.add(photos / "cat" / "00.jpg", "00.jpg")
    for catalog in (
        lf.ImageFolder(photos, classes=["dog", "cat", "été 2"]),
        lf.open_catalog(tmp_path / "list.txt", root=photos),
        lf.ImageList(iter([("cat/00.jpg", 4), "dog/01.jpg"]), root=photos),
        lf.ImageList([photos / "cat" / "00.jpg"]),
        lf.TarShards(tmp_path.glob("*.tar")),
    ):
        other = pickle.loads(pickle.dumps(catalog))
        assert (type(other), other.classes) == (type(catalog), catalog.classes)
        for i in range(len(catalog)):
            assert (other.name(i), other.label(i)) == (catalog.name(i), catalog.label(i))
            assert other.read(i) == catalog.read(i)
        lf.Loader(other, TRAIN).resume(lf.Loader(catalog, TRAIN).state())

    saved = pickle.dumps(lf.ImageFolder(shutil.copytree(photos, tmp_path / "copy")))
    (tmp_path / "copy" / "cat" / "00.jpg").unlink()
    with pytest.raises(lf.DataError, match="copy: the samples have changed"):
        pickle.loads(saved)


def test_a_copy_of_a_function_source_outlives_it(photos):
    source = lf.FunctionSource(2, lf.ImageFolder(photos).read, name="row {}".format)
    copies = [copy.copy(source), pickle.loads(pickle.dumps(source))]
    del source
    for other in copies:
        assert other.name(1) == "row 1"
        assert len(list(lf.Loader(other, TRAIN).epoch(0))) == 2


def test_a_subclass_is_refused_only_where_its_methods_would_not_be_called(photos):
    for base, method in ((lf.Source, "read"), (lf.ImageFolder, "label"), (lf.ImageList, "__len__")):
        with pytest.raises(TypeError, match=r"would not call .*Mine.*FunctionSource"):
            type("Mine", (base,), {method: lambda *_: 0})

    class Photos(lf.ImageFolder):
        def __init__(self):
            super().__init__(photos)

    class Rows(lf.FunctionSource):
        def __init__(self):
            super().__init__(1, self.read)

        def read(self, index):
            return noise(9, 9)

    for source in (Photos(), Rows()):
        assert len(next(lf.Loader(source, TRAIN).epoch(0))) == 1


def test_a_name_that_is_not_utf8_survives(tmp_path):
    name = os.fsdecode(b"caf\xe9")
    (tmp_path / name).mkdir()
    (tmp_path / name / "a.jpg").write_bytes(b"")
    folder = lf.ImageFolder(tmp_path)
    assert folder.classes == [name]
    assert folder.name(0) == str(tmp_path / name / "a.jpg")
    with pytest.raises(lf.DataError, match=r"caf\\xe9/a.jpg: the file is empty"):
        next(lf.Loader(folder, TRAIN).epoch(0))


def numbered(count, before=lambda index: None, **options):
    def read(index):
        before(index)
        return np.full((12, 12, 3), index, np.uint8), index

    return lf.FunctionSource(count, read, **options)


def test_ranks_orders_and_resuming():
    def loader(**options):
        return lf.Loader(numbered(7), TRAIN, batch_size=2, world_size=2, **options)

    padded = list(loader(rank=1).epoch(0))
    assert joined(padded, "indices").tolist() == [1, 3, 5, 0]
    assert joined(padded, "positions").tolist() == [1, 3, 5, 7]
    assert joined(padded, "kinds")[-1] == lf.SampleKind.PADDING
    assert len(joined(loader(rank=1, sharding="exact").epoch(0))) == 3
    assert len(joined(loader(rank=0, sharding="drop", drop_last=True).epoch(0))) == 2
    assert joined(loader().epoch(0, [6, 5, 6, 2]), "labels").tolist() == [6, 6]
    assert joined(loader().epoch(0, iter([6, 5]), sharded=True), "labels").tolist() == [6, 5]

    first = loader(shuffle=True)
    epoch = first.epoch(4)
    next(epoch)
    resumed = loader(shuffle=True).resume(first.state())
    assert resumed.number == 4
    with pytest.raises(lf.ArgumentError, match="different seed"):
        loader(shuffle=True, seed=1).resume(first.state())
    assert np.array_equal(joined(resumed), joined(epoch))
    for order, text in (([7], "sample 7"), ([-1], "index -1"), ([0.5], "integers")):
        with pytest.raises(lf.ArgumentError, match=text):
            first.epoch(0, order)


def test_types_and_layouts():
    pipeline = lf.Pipeline([lf.Normalize(1, 2, scaling="none")])
    options = {"image_size": (12, 12), "batch_size": 3}
    batch = next(
        lf.Loader(numbered(3), pipeline, dtype="float16", layout="nhwc", **options).epoch(0)
    )
    assert (batch.images.shape, batch.images.dtype) == ((3, 12, 12, 3), np.float16)
    assert batch.images[:, 0, 0, 0].tolist() == [-0.5, 0, 0.5]


def test_held_batches_outlive_the_loader_and_free_buffers_are_reused():
    buffers = []

    def allocate(size):
        buffers.append(np.empty(size, np.uint8))
        return buffers[-1]

    with lf.Loader(numbered(60), TRAIN, allocate=allocate, prefetch=2) as loader:
        assert sum(int(batch.images[0, 0, 0, 0]) for batch in loader.epoch(0)) == sum(range(60))
        assert len(buffers) <= 4
        views = [batch.images[0, 0] for batch in loader.epoch(1)]
    assert all(any(np.shares_memory(view, buffer) for buffer in buffers) for view in views)
    del loader
    buffers.clear()
    assert [view[0, 0] for view in views] == list(range(60))
    with pytest.raises(lf.ArgumentError, match="432 bytes"):
        lf.Loader(numbered(1), TRAIN, allocate=lambda _: np.empty(9)).epoch(0)


def fail_at_three(index):
    if index == 3:
        raise KeyError("no such row")


def test_a_sources_exception_comes_with_its_name_and_traceback():
    epoch = lf.Loader(numbered(5, fail_at_three, name="row {}".format), TRAIN).epoch(0, [3, 4])
    with pytest.raises(lf.DataError, match=r"(?s)row 3: KeyError: 'no such row'.*fail_at_three"):
        next(epoch)
    assert next(epoch).labels.tolist() == [4]

    for sample, text in ((None, "NoneType"), ((noise(9, 9), "cat"), "integer")):
        with pytest.raises(lf.DataError, match=text):
            next(lf.Loader(lf.FunctionSource(1, lambda _, s=sample: s), TRAIN).epoch(0))


def test_skipping_warns_and_a_warning_that_raises_costs_no_batch():
    loader = lf.Loader(numbered(8, fail_at_three), TRAIN, batch_size=8, on_error="skip")
    epoch = loader.epoch(0)
    with pytest.raises(lf.LoaderWarning, match="skipped sample 3"):  # pyproject.toml makes it raise
        next(epoch)
    assert next(epoch).kinds[3] == lf.SampleKind.SUBSTITUTE
    assert [sample.index for sample in loader.report().bad_samples] == [3]


def test_a_stuck_source_times_out_and_closing_leaves_it_behind():
    release = threading.Event()
    source = numbered(1, lambda _: release.wait())
    loader = lf.Loader(source, TRAIN, timeout_seconds=0.1, on_warning=lambda _: None)
    with pytest.raises(TimeoutError, match=r"sample 0.* the source"):
        next(loader.epoch(0))
    assert not loader.close(0)
    release.set()


def test_the_report_names_the_limit():
    slow = lf.Loader(numbered(12, lambda _: time.sleep(0.02)), TRAIN, threads=1)
    list(slow.epoch(0))
    report = slow.report()
    assert (report.bottleneck, report.samples, len(report.workers)) == ("source", 12, 1)
    assert report.stage_seconds.source >= 12 * 0.02
    assert report.slowest[0].name.startswith("sample")
    assert report.verdict in str(report)
    assert 0 <= report.workers[0].cpu_share < 0.5

    unpinned = lf.PlacementOptions(pinning="off")
    (idle,) = lf.Loader(numbered(1), TRAIN, threads=1, placement=unpinned).report().workers
    assert (idle.node, idle.cpu_share) == (None, None)

    reads = []
    synthetic = lf.Loader(numbered(12, reads.append), TRAIN, batch_size=2, synthetic=True)
    assert len(list(synthetic.epoch(0))) == 6
    assert sorted(reads) == [0, 1]


def test_a_worker_keeps_its_thread_local_state():
    local, opened = threading.local(), []

    def open_once(_):
        if not hasattr(local, "file"):
            local.file = opened.append(1)

    list(lf.Loader(numbered(50, open_once), TRAIN, threads=2).epoch(0))
    assert len(opened) <= 2


def test_a_loader_in_a_cycle_with_its_callbacks_is_collected():
    class Owner:
        def __init__(self):
            source = lf.FunctionSource(9, lambda _: encode(noise(9, 9)) if self else None)
            steps = [lf.Lambda("same", lambda image, _: self and image), lf.CenterCrop(4)]
            self.loader = lf.Loader(source, lf.Pipeline(steps), threads=3)

    owner = Owner()
    next(owner.loader.epoch(0))
    gone = weakref.ref(owner)
    del owner
    for _ in range(500):  # a worker holds it while it is in a callback
        gc.collect()
        if gone() is None:
            break
        time.sleep(0.01)
    assert gone() is None


def test_threads_may_share_an_epoch():
    epoch, labels = lf.Loader(numbered(200), TRAIN, threads=2).epoch(0), []
    takers = [
        threading.Thread(target=lambda: labels.extend([int(b.labels[0]) for b in epoch]))
        for _ in range(4)
    ]
    for taker in takers:
        taker.start()
    for taker in takers:
        taker.join()
    assert sorted(labels) == list(range(200))


def test_placement_reaches_the_workers():
    cpu = max(os.sched_getaffinity(0))
    placement = lf.PlacementOptions(cpus=str(cpu), pinning="core")
    loader = lf.Loader(numbered(1), TRAIN, placement=placement, on_warning=lambda _: None)
    assert [worker.allowed_cpus for worker in loader.report().workers] == [[cpu]]
    assert str(cpu) in lf.describe_placement(placement)


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"batch_size": -1}, "batch_size cannot be -1"),
        ({"batch_size": 0}, "batch size is 0"),
        ({"seed": 1.5}, "seed cannot be 1.5"),
        ({"on_error": "ignore"}, "'fail', 'skip'"),
        ({"rank": 2}, "world size"),
        ({"index": None}, "'off', 'memory'"),
        *(
            ({"index": word}, f"'{word}': give 'off'")
            for word in ("none", "false", "disk", "OFF", "")
        ),
        ({"shuffle": 1}, "shuffle cannot be 1: give True or False"),
        ({"placement": "core"}, r"PlacementOptions\(pinning="),
        ({"on_warning": "ignore"}, "on_warning cannot be 'ignore': give a function"),
        ({"placement": lf.PlacementOptions(pinning="socket")}, "'node'"),
    ],
)
def test_a_bad_option_is_named(options, text):
    with pytest.raises(lf.ArgumentError, match=text):
        lf.Loader(numbered(1), TRAIN, **options)


MISUSED = [
    (lambda loader: list(loader), TypeError, r"loader\.epoch\(0\)"),
    (lambda loader: [a for a, _ in loader.epoch(0)], TypeError, r"batch\.images"),
    (lambda loader: pickle.dumps(loader), TypeError, "resume"),
    (lambda loader: lf.Epoch(loader, 0), TypeError, r"loader\.epoch\(number\)"),
    (lambda _: lf.Plan(), TypeError, r"pipeline\.plan"),
    (lambda _: lf.Catalog("photos"), TypeError, "open_catalog"),
    (lambda _: lf.Source(), TypeError, "FunctionSource"),
    (lambda loader: loader.resume(None), lf.ArgumentError, "state cannot be None"),
    (lambda loader: loader.epoch(0, [0], sharded=1), lf.ArgumentError, "sharded cannot be 1"),
    (lambda _: lf.Loader("photos", TRAIN), lf.ArgumentError, "'photos': give open_catalog"),
    (lambda _: lf.Loader(numbered(1), []), lf.ArgumentError, "Python's list: give a lanefeed"),
    (lambda _: lf.build_seek_index("photos", "a.index"), lf.ArgumentError, "source cannot be"),
    (lambda _: lf.describe_placement("core"), lf.ArgumentError, "PlacementOptions"),
    (lambda _: lf.FunctionSource(print, 3), lf.ArgumentError, "size cannot be"),
    (lambda _: lf.ImageFolder(None), lf.ArgumentError, "path cannot be None"),
    (lambda _: lf.ImageFolder(".", classes=[1]), lf.ArgumentError, "class cannot be 1"),
    (lambda _: lf.SeekIndex(1 << 20), lf.ArgumentError, "path cannot be 1048576"),
]


@pytest.mark.parametrize(("call", "kind", "text"), MISUSED, ids=[text for *_, text in MISUSED])
def test_a_misuse_says_what_to_do_instead(call, kind, text):
    with pytest.raises(kind, match=text):
        call(lf.Loader(numbered(1), TRAIN))
