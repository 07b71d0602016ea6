"""Opening files as lazy images: the hook, open files, bad files, and what is never decoded."""

import io
import os
import pickle
import random
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import PIL
import pytest
from PIL import Image, ImageFile, ImageOps, JpegImagePlugin
from pillow_support import assert_same_image, exif_with, photo, pillows, saved
from support import finish, start_script

import lanefeed as lf
import lanefeed.pil
from lanefeed.pil._lazy import LazyImage, Tally, as_data_error, as_lazy, lazy_opening, realize

pytestmark = [pytest.mark.either_pillow, pytest.mark.filterwarnings("ignore:::PIL")]

JPEG = saved(photo(160, 120))
PNG = saved(photo(160, 120), "PNG")


def plain(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data))


def view(image: Image.Image) -> Image.Image:
    return image.convert("RGB").crop((9, 5, 90, 70)).resize((64, 64))


def open_files() -> int:
    return len(os.listdir("/proc/self/fd"))


def test_it_opens_a_path_a_file_and_bytes(tmp_path: Path) -> None:
    path = tmp_path / "a.jpg"
    path.write_bytes(JPEG)
    with path.open("rb") as file:
        for source in (path, str(path), file, JPEG, bytearray(JPEG)):
            image = lanefeed.pil.open(source)
            assert isinstance(image, LazyImage) and isinstance(image, JpegImagePlugin.JpegImageFile)
            assert image.quantization == plain(JPEG).quantization
            assert_same_image(view(image), view(plain(JPEG)))
        assert not file.closed
    assert lanefeed.pil.open(path).filename == str(path)
    with pytest.raises(FileNotFoundError):
        lanefeed.pil.open(tmp_path / "missing.jpg")
    with pytest.raises(lf.ArgumentError, match="SeekIndex"):
        lanefeed.pil.open(path, index="memory")


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "BMP"])
def test_it_keeps_no_file_open(format: str, tmp_path: Path) -> None:
    data = saved(photo(160, 120), format)
    (tmp_path / "a").write_bytes(data)
    before = open_files()
    images = [lanefeed.pil.open(tmp_path / "a") for _ in range(5)]
    assert open_files() == before
    (tmp_path / "a").write_bytes(b"something else")
    assert_same_image(images[0], plain(data))


def test_a_converted_image_outlives_its_file(tmp_path: Path) -> None:
    (tmp_path / "a.jpg").write_bytes(JPEG)
    with lazy_opening(), (tmp_path / "a.jpg").open("rb") as file, Image.open(file) as image:
        converted = image.convert("RGB")
    image.close()
    assert_same_image(converted, plain(JPEG).convert("RGB"))


def test_the_hook_acts_only_within_a_call_on_that_thread() -> None:
    with lazy_opening(), ThreadPoolExecutor(1) as other:
        assert isinstance(plain(JPEG), LazyImage)
        assert type(other.submit(plain, JPEG).result()) is JpegImagePlugin.JpegImageFile
    with pytest.raises(KeyError), lazy_opening():
        raise KeyError
    assert type(plain(JPEG)) is JpegImagePlugin.JpegImageFile


def test_a_plugin_that_comes_before_pillows_keeps_its_files() -> None:
    code = """
        import io, sys
        from PIL import Image
        Image.register_open("OWN", lambda *_: Image.new("L", (3, 2)), lambda p: p[:1] == b"\\xff")
        file = io.BytesIO()
        Image.effect_noise((200, 200), 50).save(file, "JPEG")
        import lanefeed.pil
        print(lanefeed.pil.open(file).size, "torch" in sys.modules)
    """
    assert finish(start_script(code)) == (0, "(3, 2) False\n", "")


@pytest.mark.parametrize(("version", "why"), [("12.1.0.post2", "Pillow-SIMD"), ("14.0.0", "14.0")])
def test_nothing_is_lazy_with_an_unknown_pillow(version: str, why: str) -> None:
    code = """
        import io, sys
        import PIL.Image
        PIL.__version__ = sys.argv[1]
        import lanefeed.pil
        from lanefeed.pil._lazy import as_lazy, unknown_pillow
        image, file = PIL.Image.effect_noise((200, 200), 50), io.BytesIO()
        image.save(file, "JPEG")
        print(type(lanefeed.pil.open(file)).__name__, as_lazy(image) is image, unknown_pillow())
    """
    status, output, errors = finish(start_script(code, version))
    assert (status, errors) == (0, "")
    assert output.startswith("JpegImageFile True") and why in output


@pytest.mark.parametrize("orientation", range(1, 9))
def test_load_and_exif_transpose_decode_nothing(orientation: int) -> None:
    data = saved(photo(160, 120), exif=exif_with(orientation))
    tally = Tally()
    with lazy_opening(tally=tally):
        image = plain(data)
        image.load()
        assert image.getexif()[0x0112] == orientation
        result = view(ImageOps.exif_transpose(image))
        assert set(tally.native) == {"decode"} and image._noted().pixels is None
        assert_same_image(result, view(ImageOps.exif_transpose(pillows(data))))
    assert not tally.pillow


def test_views_of_one_file_agree_in_any_order_and_on_any_thread() -> None:
    data = [saved(photo(200, 150, seed), subsampling=seed) for seed in range(3)]
    images = [lanefeed.pil.open(one).convert("RGB") for one in data for _ in range(20)]
    rng = random.Random(0)
    corners = [(rng.randrange(170), rng.randrange(120)) for _ in range(len(images) * 4)]
    barrier = threading.Barrier(3)

    def cut(thread: int) -> None:
        barrier.wait()
        for i, (x, y) in list(enumerate(corners))[thread::3]:
            box = (x, y, x + 30, y + 30)
            assert images[i // 4].crop(box).tobytes() == expected[i // 80].crop(box).tobytes()

    expected = [plain(one).convert("RGB") for one in data]
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(cut, range(3)))
    for i, (x, y) in enumerate(corners):
        if i % 2 == 0:
            image = lanefeed.pil.open(data[i % 3])
            real = expected[i % 3]
        box = (x, y, x + 30, y + 30)
        assert image.crop(box).tobytes() == real.crop(box).tobytes()


def test_an_index_is_used() -> None:
    index = lf.SeekIndex()
    for _ in range(3):
        assert_same_image(view(lanefeed.pil.open(JPEG, index=index)), view(plain(JPEG)))
    assert (index.stats().misses, index.stats().hits) == (1, 2)


def story(open: Callable[[Any], Image.Image], source: Any) -> tuple[str, Any]:
    """Where it ends, and with what."""
    stage = "open"
    try:
        with open(source) as image:
            stage = "convert"
            converted = image.convert("RGB")
        stage = "use"
        top = converted.crop((0, 0, 20, 20)).tobytes()
        return "done", (top, converted.tobytes(), converted.info)
    except Exception as error:
        return stage, error


def assert_same_story(path: Path, tally: Tally) -> None:
    stage, expected = story(Image.open, path)
    for data_errors in (False, True):
        with lazy_opening(tally=tally, data_errors=data_errors):
            lazy_stage, result = story(Image.open, path)
        assert lazy_stage == stage, (path, result, expected)
        if stage == "done":
            assert result == expected, path
            continue
        assert isinstance(result, type(expected)) and str(result) == str(expected)
        is_joined = data_errors and not isinstance(expected, SyntaxError | UnicodeError)
        assert isinstance(result, lf.DataError) == is_joined


@pytest.mark.parametrize("load_truncated", [False, True])
def test_a_bad_file_fails_as_and_where_it_does_in_pillow(
    load_truncated: bool, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", load_truncated)
    restarts = saved(photo(160, 120), restart_marker_rows=1)
    originals = [
        JPEG,
        JPEG,
        restarts,
        PNG,
        saved(photo(32, 32), "PNG"),
        saved(photo(130, 130), "WEBP"),
    ]
    rng = random.Random(load_truncated)
    files = [b"", b"<html>not found</html>", JPEG[:-2], JPEG[:-2] + bytes(99), JPEG + b"\xff?"]
    files += [saved(photo(50, 50), "GIF")[:-99], saved(photo(50, 50), "PPM")[:-99]]
    for _ in range(int(os.environ.get("LANEFEED_TEST_SEQUENCES", 250))):
        data = bytearray(rng.choice(originals))
        place = rng.randrange(min(len(data), rng.choice([700, 1 << 20])))
        if rng.random() < 0.2:
            del data[place:]
        else:
            data[place : place + 1] = rng.choice([rng.randbytes(1), b"\xff" + rng.randbytes(1)])
        files.append(bytes(data))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1 << 20)
    tally = Tally()
    for data in files:
        (tmp_path / "a.jpg").write_bytes(data)
        assert_same_story(tmp_path / "a.jpg", tally)
    assert tally.native["decode"] >= 20


@pytest.mark.skipif("LANEFEED_TEST_DATA" not in os.environ, reason="needs LANEFEED_TEST_DATA")
def test_the_public_test_files_load_as_in_pillow() -> None:
    files = (Path(os.environ["LANEFEED_TEST_DATA"]) / "formats").rglob("*.*")
    small = [path for path in sorted(files) if path.is_file() and path.stat().st_size < 200_000]
    assert len(small) > 100
    for path in small:
        assert_same_story(path, Tally())


def test_max_image_pixels_holds(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "a.jpg").write_bytes(JPEG)
    image = lanefeed.pil.open(JPEG)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10_000)
    with pytest.warns(Image.DecompressionBombWarning) as caught:
        lanefeed.pil.open(JPEG)
    assert len(caught) == 1
    with pytest.raises(Image.DecompressionBombError):
        image.crop((0, 0, 200, 200))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert story(Image.open, tmp_path / "a.jpg")[0] == "open"
    assert_same_story(tmp_path / "a.jpg", Tally())


def test_a_joined_error_can_leave_a_worker(tmp_path: Path) -> None:
    (tmp_path / "a.jpg").write_bytes(JPEG[:-900])
    with lazy_opening(data_errors=True):
        errors = [story(Image.open, tmp_path / "a.jpg")[1], story(plain, b"text")[1]]
    assert "a.jpg" in errors[0].__notes__[0]
    assert isinstance(errors[1], PIL.UnidentifiedImageError)
    missing = story(Image.open, tmp_path / "b.jpg")[1]
    errors.append(as_data_error(missing))
    assert isinstance(errors[2], FileNotFoundError) and errors[2].filename == missing.filename
    for error in errors:
        copy = pickle.loads(pickle.dumps(error))
        assert type(copy) is type(error) and str(copy) == str(error)
        # torch makes the error anew from a text.
        assert isinstance(type(copy)("a traceback"), lf.DataError)


def test_tiny_images_stay_with_pillow() -> None:
    tiny = saved(photo(32, 32), "PNG")
    assert type(lanefeed.pil.open(tiny)) is type(plain(tiny))
    image = plain(tiny)
    assert as_lazy(image) is image


def test_as_lazy_leaves_its_argument_as_it_was(tmp_path: Path) -> None:
    (tmp_path / "a.jpg").write_bytes(JPEG)
    before, tally = open_files(), Tally()
    unloaded = Image.open(tmp_path / "a.jpg")
    with lazy_opening(tally=tally):
        assert_same_image(view(as_lazy(unloaded)), view(pillows(JPEG)))
    assert tally.native["decode"] == 1 and open_files() == before
    assert unloaded.draft("L", (80, 60)) is not None
    assert_same_image(as_lazy(unloaded).copy(), unloaded.copy())

    loaded = photo(90, 80)
    lazy = as_lazy(loaded)
    loaded.paste(0, (0, 0, 50, 50))
    assert isinstance(lazy, LazyImage) and type(loaded) is Image.Image
    assert_same_image(lazy, photo(90, 80))
    for other in (loaded.convert("RGBA"), loaded.convert("I;16"), lazy):
        assert as_lazy(other) is other


def test_realize_and_pickle_give_pillows_own_loaded_images() -> None:
    sample = {"a": [lanefeed.pil.open(JPEG), 3], "b": (view(lanefeed.pil.open(PNG)),)}
    sample["itself"] = sample
    assert realize(sample) is sample
    for image, real in ((sample["a"][0], plain(JPEG)), (sample["b"][0], view(plain(PNG)))):
        real.load()
        assert type(image) is type(real) and image == real
        assert set(vars(image)) == set(vars(real))
    for make in (lambda image: image, view):
        assert pickle.dumps(make(lanefeed.pil.open(JPEG))) == pickle.dumps(make(plain(JPEG)))
    assert np.array_equal(lanefeed.pil.open(JPEG), plain(JPEG))


@pytest.mark.parametrize("data", [JPEG[:-900], PNG[:-900]], ids=["JPEG", "PNG"])
def test_a_bad_file_that_was_never_loaded_fails_only_when_it_is_used(data: bytes) -> None:
    image = realize(lanefeed.pil.open(data))
    assert type(image) is type(plain(data)) and image.size == (160, 120)
    with pytest.raises(OSError, match="truncated"):
        image.convert("RGB")


def test_a_jpeg_whose_values_overflow_is_decoded_by_pillow() -> None:
    """Its structure is sound, so this shows only as its blocks are decoded."""
    table = JPEG.index(b"\xff\xdb") + 5
    data = JPEG[:table] + b"\xff" * 64 + JPEG[table + 64 :]
    tally = Tally()
    with lazy_opening(tally=tally):
        assert_same_image(view(plain(data)), view(pillows(data)))
    assert list(tally.pillow) == ["decoding a JPEG with irregular data"]
