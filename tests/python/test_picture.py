"""The manual's picture of the augmentations shows what the steps make today."""

import runpy
from pathlib import Path

import numpy as np
from PIL import Image
from support import pillow_decode

SCRIPT = Path(__file__).resolve().parents[2] / "docs/pictures/augmentations.py"


def test_each_tile_is_its_steps_result_and_differs_from_the_others() -> None:
    script = runpy.run_path(str(SCRIPT))
    picture = pillow_decode(script["PICTURE"].read_bytes())
    tiles = script["tiles"]()
    assert len({tile.tobytes() for tile in tiles}) == len(script["TILES"])
    for about, tile, (left, top) in zip(script["TILES"], tiles, script["corners"](), strict=True):
        # A tile fills whole blocks of the JPEG, so it loses the same there as when coded alone.
        expected = pillow_decode(script["encode"](Image.fromarray(tile)))
        shown = picture[top : top + tile.shape[0], left : left + tile.shape[1]]
        assert np.array_equal(shown, expected), f"{about[0]} has changed: run {SCRIPT}"
