"""The kernels and the decoder, against Pillow and torchvision."""

import io
import sys
import threading

import numpy as np
import pytest
import torch
from PIL import Image, ImageOps
from support import FILTERS, MEAN, PILLOW, STD, encode, noise, pillow_decode, pillow_resize
from torchvision.transforms import functional

import lanefeed as lf

STRIDED = {
    "crop": lambda a: a[3:-5, 7:-2],
    "bottom up": lambda a: a[::-1],
    "mirrored": lambda a: a[:, ::-1],
    "every other": lambda a: a[::2, ::3],
    "bgr": lambda a: a[:, :, ::-1],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "one row repeated": lambda a: np.broadcast_to(a[:1], a.shape),
    "planar tensor": lambda a: torch.from_numpy(a.transpose(2, 0, 1).copy()).permute(1, 2, 0),
    "cropped tensor": lambda a: torch.from_numpy(a)[2:, 4:],
}


@pytest.mark.either_pillow
@pytest.mark.parametrize("name", FILTERS)
def test_resize_gives_pillows_bytes_on_every_instruction_set(name):
    fastest = lf.active_isa()
    try:
        for isa in lf.available_isas():
            lf.set_isa(isa)
            assert lf.active_isa() == isa
            for shape, size in (((200, 45), (31, 40)), ((37, 90), (50, 33)), ((1, 1), (3, 2))):
                image = noise(*shape)
                got = lf.resize(image, size, interpolation=name, pillow=PILLOW)
                assert np.array_equal(got, pillow_resize(image, size, name))
    finally:
        lf.set_isa(fastest)


def test_resize_takes_a_box_a_grey_image_and_a_pil_image():
    image, box = noise(60, 70), (2.5, 4.25, 61.0, 50.5)
    assert np.array_equal(
        lf.resize(image, (20, 30), box=box), pillow_resize(image, (20, 30), box=box)
    )
    assert np.array_equal(lf.resize(image[:, :, 1], (9, 8)), pillow_resize(image[:, :, 1], (9, 8)))
    assert np.array_equal(lf.resize(Image.fromarray(image), (9, 8)), pillow_resize(image, (9, 8)))


@pytest.mark.parametrize("view", STRIDED.values(), ids=STRIDED)
def test_strided_images_give_the_bytes_of_packed_ones(view):
    strided = view(noise(150, 90))
    packed = np.ascontiguousarray(strided)
    assert np.array_equal(lf.resize(strided, (20, 30)), pillow_resize(packed, (20, 30)))
    assert np.array_equal(lf.flip(strided, "both"), packed[::-1, ::-1])
    assert np.array_equal(lf.collate([strided])[0], packed.transpose(2, 0, 1))
    cropped = lf.Pipeline([lf.TrimBorder(3)]).run(strided, layout="nhwc")
    assert np.array_equal(cropped, packed[3:-3, 3:-3])


def test_out_is_written_in_place_and_nothing_around_it():
    image = noise(40, 50)
    canvas = torch.full((14, 16, 3), 7, dtype=torch.uint8)
    window = canvas[2:12, 3:15]
    assert lf.resize(image, (10, 12), out=window) is window
    expected = np.full((14, 16, 3), 7, np.uint8)
    expected[2:12, 3:15] = pillow_resize(image, (10, 12))
    assert np.array_equal(canvas, expected)

    mirrored = image[:, ::-1].copy()
    assert np.array_equal(lf.flip(image, out=image), mirrored)


def test_crop_is_a_view_of_an_array_or_a_tensor():
    tensor = torch.from_numpy(noise(10, 12))
    part = lf.crop(tensor, (2, 3, 4, 5))
    tensor.zero_()
    assert part.shape == (4, 5, 3)
    assert not part.any()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_collate_gives_torchs_floats(dtype, memory_format):
    images = [noise(9, 37, seed=seed) for seed in range(3)]
    expected = torch.stack(
        [functional.normalize(functional.to_tensor(i), MEAN, STD) for i in images]
    )
    out = torch.empty(expected.shape, dtype=dtype, memory_format=memory_format)
    lf.collate(images, lf.Normalize.imagenet(), flip="horizontal", out=out)
    assert torch.equal(out, expected.flip(3).to(dtype))


def test_collate_makes_its_own_batch():
    images = [noise(4, 5), noise(4, 5, 1)]
    batch = lf.collate(images, layout="nhwc", channel_order="bgr")
    assert np.array_equal(batch, [images[0][:, :, ::-1], images[1].repeat(3, 2)])
    assert lf.collate(images, lf.Normalize()).dtype == np.float32
    assert np.array_equal(lf.collate(batch, layout="nhwc"), batch)


def read_only(shape):
    array = np.zeros(shape, np.uint8)
    array.flags.writeable = False
    return array


class OnGpu:
    def __dlpack_device__(self):
        return 2, 0


IMAGE = noise(8, 8)
REFUSED = [
    (lambda: lf.resize(IMAGE.astype(float), (4, 4)), "uint8, not float64"),
    (lambda: lf.resize(IMAGE.transpose(2, 0, 1), (4, 4)), "permute"),
    (lambda: lf.resize(IMAGE[:0], (4, 4)), "8x0"),
    (lambda: lf.resize(None, (4, 4)), "NoneType"),
    (lambda: lf.resize(OnGpu(), (4, 4)), "CPU's memory"),
    (lambda: lf.resize(Image.new("P", (8, 8)), (4, 4)), "mode P"),
    (lambda: lf.resize(IMAGE, (0, 4)), "from 1 to"),
    (lambda: lf.resize(IMAGE, 4), "height, width"),
    (lambda: lf.resize(IMAGE, (4, 4), "cubic"), "'cubic'.*'bicubic'"),
    (lambda: lf.resize(IMAGE, (4, 4), pillow=11), "12 or 13"),
    (lambda: lf.resize(IMAGE, (4, 4), box=(0, 0, 9, 9)), "box"),
    (lambda: lf.resize(IMAGE, (4, 4), out=IMAGE[:4, :4]), "same stretch of memory"),
    (lambda: lf.resize(IMAGE, (4, 4), out=noise(4, 5)), "must have the shape"),
    (lambda: lf.resize(IMAGE, (4, 4), out=read_only((4, 4, 3))), "writable"),
    (lambda: lf.resize(IMAGE, (4, 4), out=noise(4, 8)[:, ::2]), "no gaps"),
    (lambda: lf.resize(IMAGE, (4, 4), out=np.zeros((4, 4, 3), np.float32)), "uint8"),
    (lambda: lf.crop(IMAGE, (6, 0, 3, 3)), "outside"),
    (lambda: lf.collate([]), "no images"),
    (lambda: lf.collate([IMAGE, IMAGE[1:]]), "8x7"),
    (lambda: lf.collate([IMAGE], dtype="float64"), "float64"),
    (lambda: lf.collate([IMAGE], lf.Normalize(), dtype="uint8"), "uint8"),
    (lambda: lf.collate(IMAGE), r"as \[image\]"),
    (lambda: lf.collate(torch.from_numpy(IMAGE)), "list of images"),
    (lambda: lf.collate(Image.fromarray(IMAGE)), "NHWC"),
    (lambda: lf.collate([IMAGE], True), "Normalize.imagenet"),
    (lambda: lf.decode(encode(IMAGE), "gray"), r"DecodeOptions\(color="),
    (lambda: lf.read_info(encode(IMAGE), None), "options cannot be None"),
    (lambda: lf.set_isa(None), "instruction set cannot be None"),
    (lambda: lf.set_isa("mmx"), "portable"),
    (lambda: lf.decode(IMAGE), "flat uint8"),
    (lambda: lf.decode(encode(IMAGE), window=(0, 0, 9, 1)), "window"),
]


@pytest.mark.parametrize(("call", "text"), REFUSED, ids=[text for _, text in REFUSED])
def test_a_mistake_is_named(call, text):
    with pytest.raises(lf.ArgumentError, match=text):
        call()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF", "PPM"])
def test_decode_gives_pillows_bytes(format):
    data = encode(noise(33, 47), format)
    expected = pillow_decode(data)
    assert np.array_equal(lf.decode(data), expected)
    assert np.array_equal(lf.decode(data, window=(5, 9, 20, 11)), expected[5:25, 9:20])
    grey = lf.decode(data, lf.DecodeOptions(color="gray"))
    assert np.array_equal(grey[:, :, 0], Image.fromarray(expected).convert("L"))
    info = lf.read_info(data)
    assert (info.size, info.channels) == ((33, 47), 3)

    without = lf.DecodeOptions(pillow_fallback=False)
    if format in ("JPEG", "PNG", "WEBP"):
        assert np.array_equal(lf.decode(data, without), expected)
    else:
        with pytest.raises(lf.DataError, match="needs a custom decoder"):
            lf.decode(data, without)


def test_decode_takes_any_holder_of_bytes(tmp_path):
    data = encode(noise(16, 16))
    path = tmp_path / "a.jpg"
    path.write_bytes(data)
    tensor = torch.frombuffer(bytearray(data), dtype=torch.uint8)
    spread = np.frombuffer(data, np.uint8).repeat(2)[::2]
    for holder in (bytearray(data), memoryview(data), tensor, spread, path, str(path)):
        assert np.array_equal(lf.decode(holder), pillow_decode(data))


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_exif_orientation_is_pillows(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    data = encode(noise(20, 30), format, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert np.array_equal(lf.decode(data, lf.DecodeOptions(exif_orientation=True)), upright)
    assert np.array_equal(lf.decode(data), pillow_decode(data))


def test_a_bad_file_is_named_with_its_cause(tmp_path):
    photo, bitmap = encode(noise(64, 64)), encode(noise(64, 64), "BMP")
    for data, text in (
        (b"", "empty"),
        (b"<html>Not found</html>", "HTML"),
        (photo[:-900], "cut short"),
        (bitmap[:-900], "Pillow cannot decode"),
        (None, "No such file"),
    ):
        path = tmp_path / f"{text}.jpg"
        if data is not None:
            path.write_bytes(data)
        with pytest.raises(lf.DataError, match=f"{text}.jpg: .*{text}"):
            lf.decode(path)
    assert lf.decode(photo[:-900], lf.DecodeOptions(accept_truncated=True)).shape == (64, 64, 3)
    for data in (photo, bitmap):
        with pytest.raises(lf.DataError, match="max_pixels"):
            lf.decode(data, lf.DecodeOptions(max_pixels=100))
    with pytest.raises(lf.DataError, match="max_file_bytes"):
        lf.decode(tmp_path / "cut short.jpg", lf.DecodeOptions(max_file_bytes=100))


@pytest.mark.parametrize("job", ["resize", "decode", "collate", "pipeline"])
def test_the_gil_is_released(job):
    """With no forced switches, the other thread can run only while the call has let go."""
    image = noise(600, 600)
    data, pipeline = encode(image), lf.Pipeline([lf.Resize(300)])
    small, batch = np.empty((99, 99, 3), np.uint8), np.empty((1, 3, 600, 600), np.float32)
    call = {
        "resize": lambda: lf.resize(image, (99, 99), "lanczos", out=small),
        "decode": lambda: lf.decode(data),
        "collate": lambda: lf.collate([image], out=batch),
        "pipeline": lambda: pipeline.run(data),
    }[job]
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(call() is None or ran.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
