"""WebDataset's shards of images and captions, over HTTP or from S3, with open_clip's transform."""

from typing import Any

import example_data
import open_clip
import webdataset

import lanefeed.torch


def make_dataset(shards: str) -> Any:
    """`shards` is a pattern of URLs, or of "pipe:" commands that print a shard."""
    preprocess = open_clip.image_transform(224, is_train=True)
    samples = webdataset.WebDataset(shards, shardshuffle=False).decode("pil")
    return samples.to_tuple("jpg", "txt").map_tuple(preprocess, str.capitalize)


if __name__ == "__main__":
    with (
        example_data.laid_out(example_data.captioned_shards) as root,
        example_data.served(root) as url,
    ):
        dataset = make_dataset(url + "/shard-{0..1}.tar")
        dataset = lanefeed.torch.accelerate(dataset)  # the one line
        example_data.show(dataset.shuffle(16, seed=0))
