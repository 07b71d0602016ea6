"""Masks and boxes are those of the real torchvision, for the same draws.

LANEFEED_RECIPES sets the number of random recipes.
"""

import io
import json
import os
import pickle
import random
import tarfile

import numpy as np
import pytest
import torch
from PIL import Image
from support import encode, noise
from torch.utils._pytree import tree_flatten
from torchvision import tv_tensors
from torchvision.transforms import InterpolationMode, v2
from torchvision.transforms.v2 import functional

import lanefeed as lf
import lanefeed.torch

RECIPES = int(os.environ.get("LANEFEED_RECIPES", "120"))
IDS = lf.DecodeOptions(color="index")


def png_of(ids, **options):
    image = Image.fromarray(ids)
    image.putpalette(noise(256, 1).tobytes())
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()


def ids_of(height, width, seed=0):
    return noise(height, width, seed=seed + 1000)[:, :, 0].copy()


def random_steps(rng, *, mirrors):
    def side():
        return rng.randint(20, 70)

    mode = rng.choice(["constant", "edge", "reflect", "symmetric"]) if mirrors else "constant"
    angles = rng.choice([30, 180, (90, 90), (45, 45), (180, 180)])
    center = rng.choice([None, None, (7, 12.5)])
    expand = center is None and rng.random() < 0.3
    steps = [
        lf.RandomResizedCrop((side(), side()), interpolation="bicubic"),
        lf.Resize(side()),
        lf.RandomResize(20, 140),
        lf.RandomCrop(side(), pad_if_needed=True, fill=(1, 2, 3)),
        lf.CenterCrop((side(), side())),
        lf.Pad((1, 2, 3, 4), padding_mode=mode),
        lf.PadIfSmaller(side(), 9),
        lf.RandomHorizontalFlip(),
        lf.RandomVerticalFlip(),
        lf.RandomRotation(angles, "bilinear", expand, center),
        lf.RandomAffine(angles, (0.2, 0.2), (0.6, 1.5), (-9, 9, -9, 9), center=center),
        lf.RandomPerspective(p=1),
        lf.RandAugment(),
        lf.TrivialAugmentWide(),
        lf.ColorJitter(0.4, 0.4, 0.4, 0.1),
        lf.RandomErasing(1),
    ]
    return rng.sample(steps, rng.randint(1, 4))


def follow(plan, target, fill=0):
    """Does the ops that move pixels to a Mask, to BoundingBoxes, or to a PIL image."""
    nearest = InterpolationMode.NEAREST
    for op in plan.ops:
        values, whole = op.values, [int(value) for value in op.values]
        height, width = op.input
        warp = {"interpolation": nearest, "fill": [fill]}
        match op.name:
            case "crop" | "pad":
                x, y, across, down = whole
                sides = [max(n, 0) for n in (-x, -y, x + across - width, y + down - height)]
                target = functional.pad(target, sides, fill, op.padding_mode)
                target = functional.crop(target, max(y, 0), max(x, 0), down, across)
            case "flip":
                target = functional.hflip(target) if values[0] else functional.vflip(target)
            case "resize":
                target = functional.resize(target, list(op.output), nearest)
            case "rotate":
                center = list(values[2:]) or None
                target = functional.rotate(
                    target, values[0], expand=bool(values[1]), center=center, **warp
                )
                if tuple(functional.get_size(target)) != op.output:
                    return None  # torchvision's tensors and its PIL images disagree on the size
            case "affine":
                shear, center = list(values[4:6]), list(values[6:])
                target = functional.affine(
                    target, values[0], whole[1:3], values[3], shear, center=center, **warp
                )
            case "perspective":
                starts = [[0, 0], [width - 1, 0], [width - 1, height - 1], [0, height - 1]]
                ends = np.reshape(whole, (4, 2)).tolist()
                target = functional.perspective(target, starts, ends, **warp)
    return target


def random_plans(*, mirrors=True, **options):
    for seed in range(RECIPES):
        rng = random.Random(seed)
        pipeline = lf.Pipeline(random_steps(rng, mirrors=mirrors), **options)
        yield seed, pipeline.plan((rng.randint(30, 90), rng.randint(30, 90)), seed=seed)


def warps(plan):
    return any(op.name in ("rotate", "affine", "perspective") for op in plan.ops)


def torch_rounds_each_product():
    """Where its BLAS fuses instead, a warp takes the other of two equally near pixels."""
    left, right = torch.rand(1, 2000, 3), torch.rand(1, 3, 2)
    products = left[0, :, :, None] * right
    return torch.equal(left.bmm(right)[0], products[:, 0] + products[:, 1] + products[:, 2])


def test_masks_are_those_of_a_tv_tensor():
    exact, compared, differing, pixels = torch_rounds_each_product(), 0, 0, 0
    for seed, plan in random_plans(mask_fill=255):
        ids = ids_of(*plan.source_size, seed)
        if (theirs := follow(plan, tv_tensors.Mask(ids), 255)) is None:
            continue
        wrong = np.count_nonzero(plan.run_mask(png_of(ids) if seed % 2 else ids) != theirs.numpy())
        assert wrong == 0 or (warps(plan) and not exact), (seed, plan.ops)
        compared, differing, pixels = compared + 1, differing + wrong, pixels + theirs.numel()
    assert compared > 0.95 * RECIPES
    assert differing < pixels / 50


def test_masks_can_be_those_of_a_pil_image():
    for seed, plan in random_plans(mask_fill=7, mask_nearest="pillow"):
        ids = ids_of(*plan.source_size, seed)
        theirs = follow(plan, Image.fromarray(ids), 7)
        assert np.array_equal(plan.run_mask(ids), theirs), (seed, plan.ops)


@pytest.mark.parametrize("clamp", [True, False])
def test_boxes_are_those_of_a_tv_tensor(clamp):
    compared = 0
    for seed, plan in random_plans(mirrors=False):
        corners = np.random.default_rng(seed).uniform(0, plan.source_size[::-1], (20, 2, 2))
        boxes = tv_tensors.BoundingBoxes(
            np.sort(corners, axis=1).reshape(-1, 4).astype(np.float32),
            format="XYXY",
            canvas_size=plan.source_size,
            clamping_mode="soft" if clamp else None,
        )
        if (theirs := follow(plan, boxes)) is None:
            continue
        ours = plan.map_boxes(boxes, clamp=clamp)
        np.testing.assert_allclose(ours, theirs.numpy(), rtol=1e-5, atol=2e-4, err_msg=str(seed))
        assert warps(plan) or np.array_equal(ours, theirs.numpy()), (seed, plan.ops)
        compared += 1
    assert compared > 0.95 * RECIPES


def test_a_whole_v2_transform_gives_the_same_image_mask_and_boxes():
    fill = {tv_tensors.Mask: 255, "others": 3}
    transform = v2.Compose(
        [
            v2.Resize(31),
            v2.RandomHorizontalFlip(1),
            v2.RandomInvert(1),
            v2.Pad(4, fill),
            v2.CenterCrop(36),
        ]
    )
    steps = [lf.Resize(31), lf.RandomHorizontalFlip(1), lf.RandomInvert(1), lf.Pad(4, 3)]
    pipeline = lf.Pipeline([*steps, lf.CenterCrop(36)], mask_fill=255)
    pipeline = pickle.loads(pickle.dumps(pipeline))
    pixels, ids, edges = noise(50, 70), ids_of(50, 70), [[1.0, 2, 30, 40], [60, 0, 70, 9]]
    boxes = tv_tensors.BoundingBoxes(edges, format="XYXY", canvas_size=(50, 70))
    image, mask, moved = transform(Image.fromarray(pixels), tv_tensors.Mask(ids), boxes)
    for given in (pixels, encode(pixels, "PNG")):
        ours = pipeline.run_with_mask(given, png_of(ids), seed=0, layout="nhwc")
        assert np.array_equal(ours[0], image)
        assert np.array_equal(ours[1], mask.numpy())
    assert np.array_equal(pipeline.plan((50, 70), seed=0).map_boxes(edges), moved.numpy())


def test_ids_come_from_any_palette_or_grey_png():
    ids = np.array([[0, 5, 255]], np.uint8)
    assert np.array_equal(lf.decode(png_of(ids), IDS)[:, :, 0], ids)
    assert np.array_equal(lf.decode(encode(ids.astype(np.uint16), "PNG"), IDS)[:, :, 0], ids)
    assert lf.decode(png_of(ids % 4, bits=2), IDS).ravel().tolist() == [0, 1, 3]
    assert lf.decode(encode(ids > 0, "PNG"), IDS).ravel().tolist() == [0, 1, 1]
    nearest = lf.Pipeline([lf.Resize((1, 6), "nearest")], decode=IDS)
    assert nearest.run(png_of(ids)).ravel().tolist() == [0, 0, 5, 5, 255, 255]
    with pytest.raises(lf.DataError, match="the id 256"):
        lf.decode(encode(ids.astype(np.uint16) + 1, "PNG"), IDS)
    for data in (encode(ids), encode(ids, "BMP"), encode(noise(2, 2), "PNG")):
        with pytest.raises(lf.DataError, match="palette or grey PNG"):
            lf.decode(data, IDS)


def test_a_mask_may_be_given_in_many_forms(tmp_path):
    ids = ids_of(4, 6)
    (tmp_path / "mask.png").write_bytes(png_of(ids))
    plan = lf.Pipeline([]).plan((4, 6))
    forms = [
        tmp_path / "mask.png",
        Image.open(tmp_path / "mask.png"),
        Image.fromarray(ids.astype(np.uint16)),
        ids.astype(np.int64),
        np.asfortranarray(ids),
        tv_tensors.Mask(ids[None]),
    ]
    for form in forms:
        assert np.array_equal(plan.run_mask(form), ids)
    assert np.array_equal(plan.run_mask(Image.fromarray(ids > 99)), ids > 99)
    out = torch.zeros(4, 6, dtype=torch.uint8)
    assert plan.run_mask(ids, out=out) is out
    assert np.array_equal(out, ids)

    for bad, cause in [
        (np.full((4, 6), 256), "the id 256"),
        (np.full((4, 6), -1), "the id -1"),
        (ids[:3], "it is 6x3, but its image is 6x4"),
        (Image.new("RGB", (6, 4)), "no ids"),
    ]:
        with pytest.raises(lf.DataError, match=cause):
            plan.run_mask(bad)
    with pytest.raises(lf.ArgumentError, match="integers"):
        plan.run_mask(ids / 2)
    with pytest.raises(lf.ArgumentError, match="mask_fill"):
        lf.Pipeline([], mask_fill=-1)


def test_boxes_are_rows_of_four():
    plan = lf.Pipeline([lf.CenterCrop(2)]).plan((4, 6))
    assert plan.map_boxes([]).shape == (0, 4)
    assert plan.map_boxes(torch.tensor([[0, 0, 3, 9]])).tolist() == [[0, 0, 1, 2]]
    centred = tv_tensors.BoundingBoxes([[1, 1, 1, 1]], format="CXCYWH", canvas_size=(4, 6))
    for bad in ([1, 2, 3, 4], [[1, 2, 3]], [[1, 2, 3, 4], [1]], centred):
        with pytest.raises(lf.ArgumentError, match="the boxes must"):
            plan.map_boxes(bad)
    with pytest.raises(lf.ArgumentError, match=r"box 0 is \(300, 200, 50, 40\).*width, height"):
        plan.map_boxes([[300, 200, 50, 40]])


def test_a_mask_is_in_the_orientation_that_the_pipeline_sees():
    exif = Image.Exif()
    exif[0x0112] = 6
    photo, stored = encode(noise(4, 6), exif=exif), ids_of(4, 6)
    upright = np.rot90(stored, -1)
    turning = lf.Pipeline([], decode=lf.DecodeOptions(exif_orientation=True))
    for mask in (upright, png_of(upright), png_of(stored, exif=exif)):
        assert np.array_equal(turning.run_with_mask(photo, mask)[1], upright)
    with pytest.raises(lf.DataError, match="exif_orientation"):
        lf.Pipeline([]).run_with_mask(photo, upright)


def test_a_lambda_must_say_what_it_does_with_a_mask():
    def roll(image, seed):
        return np.roll(image, seed % 5 + 1, axis=1)

    ids = ids_of(4, 9)
    with pytest.raises(lf.ArgumentError, match="on_mask"):
        lf.Pipeline([lf.Lambda("roll", roll)]).run_with_mask(ids, ids, seed=0)
    image, mask = lf.Pipeline([lf.Lambda("roll", roll, on_mask="apply")]).run_with_mask(
        ids, ids, seed=0
    )
    assert np.array_equal(image[0], mask)
    assert not np.array_equal(mask, ids)
    invert = lf.Lambda("invert", lambda image, seed: ~image, on_mask="skip")
    assert np.array_equal(lf.Pipeline([invert]).run_with_mask(ids, ids, seed=0)[1], ids)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A list and a shard of the same samples, and their ids."""
    root = tmp_path_factory.mktemp("masks")
    all_ids = [ids_of(30 + i, 50 - i, i) for i in range(11)]
    rows = ["image,mask,caption"]
    with tarfile.open(root / "shard.tar", "w") as tar:
        for i, ids in enumerate(all_ids):
            members = {
                "jpg": encode(noise(*ids.shape, seed=i)),
                "mask.png": png_of(ids),
                "txt": f"é {i}".encode(),
                "json": json.dumps({"boxes": [[i, 0, 20, 20]]}).encode(),
            }
            for ending, data in members.items():
                (root / f"{i}.{ending}").write_bytes(data)
                tar.add(root / f"{i}.{ending}", f"{i}.{ending}")
            rows.append(f"{i}.jpg,{i}.mask.png,é {i}")
    (root / "list.csv").write_text("\n".join(rows), encoding="utf-8")
    return root, all_ids


def test_a_loaders_masks_are_the_same_from_any_source_on_any_threads_and_after_a_resume(stored):
    root, all_ids = stored
    count = len(all_ids)
    names = [[f"{i}.{ending}" for i in range(count)] for ending in ("jpg", "mask.png")]
    catalogs = [
        lf.ImageList(root / "list.csv", mask_column="mask", label_column=None),
        lf.ImageList(names[0], root=root, masks=names[1]),
        lf.open_catalog(root / "shard.tar", mask_column="mask.png"),
    ]
    sources = [
        *(pickle.loads(pickle.dumps(catalog)) for catalog in catalogs),
        lf.FunctionSource(count, lambda i: root / f"{i}.jpg", mask=all_ids.__getitem__),
    ]
    views = [[lf.RandomResizedCrop(16)], [lf.RandomCrop(40, pad_if_needed=True), lf.RandAugment()]]
    pipeline = lf.Pipeline([lf.RandomHorizontalFlip(), lf.Views(views)], mask_fill=255)
    box = [[3, 4, 25, 20]]

    def targets(batches):
        return [
            (index, view.masks[i].tolist(), view.plan(i).map_boxes(box).tolist())
            for batch in batches
            for view in batch.views
            for i, index in enumerate(batch.indices)
        ]

    def loader_of(source, threads):
        return lf.Loader(source, pipeline, batch_size=4, shuffle=True, seed=3, threads=threads)

    batches = list(loader_of(sources[0], 1).epoch(2))
    for batch in batches:
        view = batch.views[0]
        for i, index in enumerate(batch.indices):
            theirs = follow(view.plan(i), tv_tensors.Mask(all_ids[index]), 255)
            assert np.array_equal(batch.masks[i], theirs.numpy())
    for threads, source in enumerate(sources, 2):
        assert source.has_masks()
        loader = loader_of(source, threads)
        first = next(loader.epoch(2))
        rest = loader_of(source, 1).resume(loader.state())
        assert targets([first, *rest]) == targets(batches)
    assert np.array_equal(pickle.loads(pickle.dumps(batches[0])).masks, batches[0].masks)
    plain = lf.Loader(lf.ImageList(names[0], root=root), lf.Pipeline([lf.CenterCrop(4)]))
    assert next(plain.epoch(0)).masks is None


def mask_files(root, *steps):
    names = ([f"{i}.{ending}" for i in range(11)] for ending in ("jpg", "mask.png"))
    return lanefeed.torch.MaskFiles(*names, v2.Compose(steps), root=root)


@pytest.mark.filterwarnings("ignore:nothing ran natively")  # the images are tiny
@pytest.mark.parametrize("collate_fn", [None, list])
@pytest.mark.parametrize("ending", [[], [v2.ToPureTensor()]])
def test_the_data_loader_gives_torchs_masks(stored, collate_fn, ending):
    fill = {tv_tensors.Mask: 255, "others": (1, 2, 3)}
    dataset = mask_files(
        stored[0],
        v2.Resize((21, 33)),
        v2.RandomApply([v2.Pad(2, fill), v2.RandomVerticalFlip(1)], 1),
        v2.RandomCrop((25, 37)),
        v2.RandomInvert(1),
        v2.ToImage(),
        v2.ToDtype({tv_tensors.Image: torch.float32, tv_tensors.Mask: torch.int64}, scale=True),
        *ending,
    )
    some = torch.utils.data.Subset(dataset, [9, 0, 3, 4, 1])
    expected = list(torch.utils.data.DataLoader(some, 3, collate_fn=collate_fn))
    for loader in (
        lanefeed.torch.DataLoader(some, 3, collate_fn=collate_fn, num_workers=2),
        torch.utils.data.DataLoader(lanefeed.torch.accelerate(some), 3, collate_fn=collate_fn),
    ):
        ours, theirs = (tree_flatten(batches)[0] for batches in (list(loader), expected))
        for one, other in zip(ours, theirs, strict=True):
            assert (type(one), one.dtype) == (type(other), other.dtype)
            assert torch.equal(one, other)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([v2.Pad(1, 255), v2.CenterCrop(9)], "Pad fills a mask with 255 and CenterCrop with 0"),
        ([v2.Pad(1, {tv_tensors.Mask: -1})], "not one id"),
        ([v2.Pad(1, (1, 2, 3))], "not one id"),
        ([v2.RandomApply([v2.RandAugment()])], "RandAugment is not a step of transforms.v2 that"),
        ([v2.Resize(9, InterpolationMode.NEAREST_EXACT)], "NEAREST_EXACT"),
        ([v2.ToImage(), v2.ToPureTensor(), v2.CenterCrop(9)], "follows ToPureTensor"),
        ([lambda image, mask: (image, mask)], "<lambda> is not a step"),
    ],
)
def test_the_data_loader_refuses_what_would_give_other_masks(stored, steps, cause):
    with pytest.raises(lf.ArgumentError, match=cause):
        lanefeed.torch.DataLoader(mask_files(stored[0], *steps))


@pytest.mark.filterwarnings("ignore:nothing ran natively")
@pytest.mark.parametrize("fill", [{tv_tensors.Mask: 255, "others": 0}, 255, 0])
def test_pad_if_smaller_stands_among_v2s_steps(stored, fill):
    def reference_preset(pad):
        types = {torch.Tensor: torch.float32, tv_tensors.Mask: torch.int64, "others": None}
        ending = [v2.PILToTensor(), v2.ToDtype(types, scale=True), v2.Normalize([0.4], [0.2])]
        start = [v2.Resize((21, 33)), v2.RandomHorizontalFlip(1)]
        return mask_files(stored[0], *start, pad, v2.RandomCrop(40), *ending, v2.ToPureTensor())

    theirs = reference_preset(v2.Pad((0, 0, 7, 19), fill))
    ours = reference_preset(lf.PadIfSmaller(40, fill))
    expected = next(iter(torch.utils.data.DataLoader(theirs, 3)))
    for loader in (
        lanefeed.torch.DataLoader(theirs, 3),
        lanefeed.torch.DataLoader(ours, 3),
        torch.utils.data.DataLoader(ours, 3),
        torch.utils.data.DataLoader(lanefeed.torch.accelerate(ours), 3),
    ):
        assert all(map(torch.equal, next(iter(loader)), expected))


def test_a_step_that_cannot_take_a_mask_says_so(stored):
    dataset = mask_files(stored[0], lf.RandomCrop(9))
    with pytest.raises(lf.ArgumentError, match="RandomCrop can be called only on an image"):
        dataset[0]
    with pytest.raises(lf.ArgumentError, match="takes a mask") as refusal:
        lanefeed.torch.DataLoader(dataset)
    assert "accelerate" not in str(refusal.value)
    image = Image.new("RGB", (4, 4))
    with pytest.raises(lf.ArgumentError, match=r"only a tv_tensors\.Mask"):
        lf.PadIfSmaller(9)(image, image)
    with pytest.raises(lf.ArgumentError, match="fill"):
        lf.Pipeline([lf.PadIfSmaller(9, {tv_tensors.Mask: 255})])


def test_a_mask_of_another_size_is_a_bad_sample(stored):
    mixed = lanefeed.torch.MaskFiles(["0.jpg"], ["1.mask.png"], root=stored[0])
    for loader in (torch.utils.data.DataLoader, lanefeed.torch.DataLoader):
        with pytest.raises(lf.DataError, match="the mask: it is 49x31, but its image is 50x30"):
            next(iter(loader(mixed)))
    source = lf.FunctionSource(1, lambda i: noise(8, 8), mask=lambda i: ids_of(8, 9))
    with pytest.raises(lf.DataError, match=r"sample 0.*the mask: it is 9x8, but its image is 8x8"):
        next(lf.Loader(source, lf.Pipeline([lf.CenterCrop(4)])).epoch(0))


def test_a_catalog_gives_its_other_columns(stored):
    root, all_ids = stored
    listed = lf.ImageList(root / "list.csv", path_column="image", label_column=None)
    shard = lf.TarShards(root / "shard.tar", mask_column="mask.png")
    assert listed.field(3, "caption") == listed.field(3, 2) == shard.field(3, "txt") == "é 3"
    assert json.loads(shard.field(3, "json.boxes")) == [[3, 0, 20, 20]]
    with pytest.raises(lf.DataError, match='no sample has the key "boxs": the first has boxes'):
        shard.field(3, "json.boxs")
    with pytest.raises(lf.DataError, match="no sample has such a member"):
        shard.field(3, "captoin")
    assert shard.field_bytes(3, "mask.png") == shard.read_mask(3) == png_of(all_ids[3])
    with pytest.raises(lf.DataError, match="field_bytes"):
        shard.field(3, "mask.png")
    with pytest.raises(lf.ArgumentError, match="2 entries, but 1 masks"):
        lf.ImageList(["a.jpg", "b.jpg"], masks=["a.png"])
