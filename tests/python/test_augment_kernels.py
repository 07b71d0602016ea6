"""The kernels for colour, blurs and warps, against Pillow and torchvision."""

import math

import numpy as np
import pytest
import torch
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from support import noise, releases_the_gil
from test_kernels import STRIDED
from torchvision.transforms import functional

import lanefeed as lf

TABLE = noise(1, 256, 1).ravel()
AFFINE = (0.9, 0.3, -4.2, -0.25, 1.1, 3.7)
PERSPECTIVE = (*AFFINE, 0.002, -0.004)


def enhancer(kind):
    return lambda image, factor: kind(image).enhance(factor)


def transformer(method):
    def transform(image, matrix, size=None, interpolation="nearest"):
        size = image.size if size is None else size[::-1]
        return image.transform(size, method, matrix, Image.Resampling[interpolation.upper()])

    return transform


def warps(matrix):
    return [(matrix,), (matrix, None, "bilinear"), (np.array(matrix), (20, 61), "bicubic")]


FACTORS = [(0.7,), (0,), (np.float32(1.9),), (-0.3,)]
# Each kernel's reference, and arguments to try. The first keeps the image's shape.
IN_PLACE = {
    lf.apply_table: (
        lambda image, table: image.point(list(map(int, table)) * len(image.getbands())),
        [(TABLE,), (TABLE.tolist(),), (torch.from_numpy(TABLE).long(),)],
    ),
    lf.invert: (ImageOps.invert, [()]),
    lf.posterize: (ImageOps.posterize, [(3,), (8,)]),
    lf.solarize: (ImageOps.solarize, [(100,), (99.5,), (256,)]),
    lf.autocontrast: (ImageOps.autocontrast, [()]),
    lf.equalize: (ImageOps.equalize, [()]),
    lf.to_grayscale: (functional.to_grayscale, [(3,)]),
    lf.adjust_brightness: (enhancer(ImageEnhance.Brightness), FACTORS),
    lf.adjust_contrast: (enhancer(ImageEnhance.Contrast), FACTORS),
    lf.adjust_saturation: (enhancer(ImageEnhance.Color), FACTORS),
    lf.adjust_hue: (functional.adjust_hue, [(0.1,), (0,), (-0.5,), (-0.07,)]),
}
EXACT = IN_PLACE | {
    lf.adjust_sharpness: (enhancer(ImageEnhance.Sharpness), FACTORS),
    lf.pillow_gaussian_blur: (
        lambda image, radius: image.filter(ImageFilter.GaussianBlur(radius)),
        [(1.3,), (0,), ((0.4, 5),)],
    ),
    lf.warp_affine: (transformer(Image.Transform.AFFINE), warps(AFFINE)),
    lf.warp_perspective: (transformer(Image.Transform.PERSPECTIVE), warps(PERSPECTIVE)),
}
ARGUMENTS = {kernel: cases[0] for kernel, (_, cases) in EXACT.items()} | {lf.gaussian_blur: (5,)}


def each(kernels):
    return pytest.mark.parametrize("kernel", kernels, ids=lambda kernel: kernel.__name__)


def picture(height=41, width=53):
    """Its levels do not span the range, so that autocontrast has work to do."""
    return noise(height, width) // 2 + np.uint8([10, 60, 120])


@pytest.fixture(params=lf.available_isas())
def isa(request):
    fastest = lf.active_isa()
    lf.set_isa(request.param)
    yield
    lf.set_isa(fastest)


@pytest.mark.either_pillow
@each(EXACT)
def test_a_kernel_gives_pillows_bytes(kernel, isa):
    reference, cases = EXACT[kernel]
    for image in (picture(), picture()[:, :, 1], picture(1, 1)):
        for arguments in cases:
            expected = reference(Image.fromarray(image), *arguments)
            assert np.array_equal(kernel(image, *arguments), expected), (image.shape, arguments)


@pytest.mark.parametrize("arguments", [(5,), (23, 1.2), ([3, 15],), ([9, 3], [2.0, 0.6])])
def test_torchvisions_blur_is_matched_within_one_level(arguments, isa):
    for image in (noise(90, 120), noise(120, 90)[:, :, 0]):
        expected = np.asarray(functional.gaussian_blur(Image.fromarray(image), *arguments))
        difference = np.abs(lf.gaussian_blur(image, *arguments).astype(int) - expected)
        assert difference.max() <= 1 and difference.mean() < 0.001


@pytest.mark.either_pillow
def test_histogram_has_a_row_for_each_channel():
    for image in (picture(), picture()[:, :, 1], picture()[::-1, ::2]):
        expected = np.reshape(Image.fromarray(image).histogram(), (-1, 256))
        assert np.array_equal(lf.histogram(image), expected)


@pytest.mark.either_pillow
def test_a_table_may_differ_by_channel():
    image, table = picture(), noise(256, 1)[:, 0].T
    expected = Image.fromarray(image).point(table.ravel().tolist())
    assert np.array_equal(lf.apply_table(image, table), expected)
    assert np.array_equal(lf.apply_table(image, table.ravel().tolist()), expected)


@pytest.mark.either_pillow
def test_grey_in_one_channel_keeps_the_images_dimensions():
    image = picture()
    grey = np.asarray(Image.fromarray(image).convert("L"))
    assert np.array_equal(lf.to_grayscale(image), grey[:, :, None])
    assert np.array_equal(lf.to_grayscale(grey), grey)


@pytest.mark.either_pillow
@pytest.mark.parametrize("alpha", [0.3, 1.7, -0.4])
def test_blend_may_overwrite_either_image(alpha, isa):
    first, second = noise(41, 53), noise(41, 53, seed=1)
    expected = Image.blend(Image.fromarray(first), Image.fromarray(second), alpha)
    assert np.array_equal(lf.blend(*map(np.asfortranarray, (first, second)), alpha), expected)
    for which in (0, 1):
        images = [first.copy(), second.copy()]
        assert lf.blend(*images, alpha, out=images[which]) is images[which]
        assert np.array_equal(images[which], expected)


@pytest.mark.either_pillow
@pytest.mark.parametrize(
    "kernel, method, matrix",
    [
        (lf.warp_affine, Image.Transform.AFFINE, AFFINE),
        (lf.warp_perspective, Image.Transform.PERSPECTIVE, PERSPECTIVE),
    ],
)
def test_a_warp_fills_what_lies_outside(kernel, method, matrix):
    for image, fill in ((picture(), (1, 200, 3)), (picture()[:, :, 0], 77)):
        expected = Image.fromarray(image).transform((70, 50), method, matrix, fillcolor=fill)
        assert np.array_equal(kernel(image, matrix, (50, 70), fill=fill), expected)
    assert np.array_equal(
        kernel(picture(), matrix, fill=9), kernel(picture(), matrix, fill=[9] * 3)
    )


@each(ARGUMENTS)
def test_any_strides_and_pil_images_will_do(kernel):
    for name, view in {**STRIDED, "PIL": Image.fromarray}.items():
        image = view(picture())
        packed = np.ascontiguousarray(image)
        assert np.array_equal(
            kernel(image, *ARGUMENTS[kernel]), kernel(packed, *ARGUMENTS[kernel])
        ), name


@each(ARGUMENTS)
def test_out_may_be_part_of_a_tensor(kernel):
    image, canvas = picture(), torch.full((45, 60, 3), 7, dtype=torch.uint8)
    expected = canvas.numpy().copy()
    expected[2:43, 3:56] = kernel(image, *ARGUMENTS[kernel])
    out = canvas[2:43, 3:56]
    assert kernel(image, *ARGUMENTS[kernel], out=out) is out
    assert np.array_equal(canvas, expected)


@each(ARGUMENTS)
def test_only_the_colour_kernels_work_in_place(kernel):
    image = picture()[::-1, 3:]
    expected = image.copy()
    if kernel in IN_PLACE:
        expected = kernel(image, *ARGUMENTS[kernel])
        kernel(image, *ARGUMENTS[kernel], out=image)
    else:
        with pytest.raises(lf.ArgumentError, match="cannot work in place"):
            kernel(image, *ARGUMENTS[kernel], out=image)
    assert np.array_equal(image, expected)


@each(ARGUMENTS)
def test_a_bad_image_or_out_is_refused(kernel):
    image = picture()
    frozen = image.copy()
    frozen.flags.writeable = False
    for source, out, message in [
        (noise(9, 9, 4), None, "4"),
        (image[:0], None, "53x0"),
        (image.astype(np.float32), None, "must hold uint8"),
        (image.transpose(2, 0, 1), None, "permute"),
        (image, picture(40), "must have the shape"),
        (image, frozen, "writable"),
        (image, image.astype(np.float32), "must hold uint8"),
        (image[1:], image[:-1], "same stretch of memory"),
    ]:
        with pytest.raises(lf.ArgumentError, match=message):
            kernel(source, *ARGUMENTS[kernel], out=out)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda x: lf.histogram(noise(2, 2, 4)), "1 or 3 channels"),
        (lambda x: lf.apply_table(x, range(255)), "shape"),
        (lambda x: lf.apply_table(x[:, :, 0], [TABLE] * 3), "shape"),
        (lambda x: lf.apply_table(x, range(1, 257)), "from 0 to 255"),
        (lambda x: lf.apply_table(x, TABLE / 2), "integers"),
        (lambda x: lf.apply_table(x, abs), "list of levels"),
        (lambda x: lf.apply_table(x, [[1], [1, 2]]), "list of levels"),
        (lambda x: lf.posterize(x, 9), "from 0 to 8"),
        (lambda x: lf.posterize(x, 2.5), "bits cannot be 2.5"),
        (lambda x: lf.solarize(x, math.nan), "finite"),
        (lambda x: lf.to_grayscale(x, 2), "1 or 3"),
        (lambda x: lf.blend(x, x[1:], 0.5), "shapes"),
        (lambda x: lf.blend(x, x, None), "alpha cannot be None"),
        (lambda x: lf.blend(picture(40), x[1:], 0.5, out=x[:-1]), "same stretch of memory"),
        (lambda x: lf.adjust_brightness(x, math.inf), "finite"),
        (lambda x: lf.adjust_contrast(x, "1"), "factor cannot be '1'"),
        (lambda x: lf.adjust_hue(x, 0.6), "from -0.5 to 0.5"),
        (lambda x: lf.adjust_sharpness(x, math.nan), "finite"),
        (lambda x: lf.pillow_gaussian_blur(x, -1), "from 0 to 65536"),
        (lambda x: lf.pillow_gaussian_blur(x, (1, 2, 3)), "radius cannot be"),
        (lambda x: lf.gaussian_blur(x, 4), "odd"),
        (lambda x: lf.gaussian_blur(x, (3, 83)), "less than twice"),
        (lambda x: lf.gaussian_blur(x, 3, 0), "positive"),
        (lambda x: lf.warp_affine(x, PERSPECTIVE), "the 6 numbers"),
        (lambda x: lf.warp_affine(x, np.eye(3)[:2]), "the 6 numbers"),
        (lambda x: lf.warp_perspective(x, AFFINE), "the 8 numbers"),
        (lambda x: lf.warp_affine(x, [math.nan] * 6), "finite"),
        (lambda x: lf.warp_affine(x, AFFINE, (0, 5)), "each side"),
        (lambda x: lf.warp_affine(x, AFFINE, None, "lanczos"), "'bilinear', 'bicubic'"),
        (lambda x: lf.warp_affine(x, AFFINE, fill=256), "from 0 to 255"),
        (lambda x: lf.warp_affine(x, AFFINE, fill=(1, 2)), "one level"),
        (lambda x: lf.warp_affine(x[:, :, 0], AFFINE, fill=(1, 2, 3)), "one level"),
    ],
)
def test_a_bad_option_is_refused(call, message):
    with pytest.raises(lf.ArgumentError, match=message):
        call(picture())


@pytest.mark.parametrize("job", ["histogram", "blend", "hue", "warp"])
def test_the_gil_is_released(job):
    image, out = noise(600, 600), noise(600, 600)
    call = {
        "histogram": lambda: lf.histogram(image),
        "blend": lambda: lf.blend(image, out, 0.3, out=out),
        "hue": lambda: lf.adjust_hue(image, 0.1, out=out),
        "warp": lambda: lf.warp_affine(image, AFFINE, out=out),
    }[job]
    assert releases_the_gil(call)
