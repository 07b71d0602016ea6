"""Evaluates a timm model from PyTorch's DataLoader and from Lanefeed's, and compares the logits.

    python timm_evaluation.py PHOTOS

It downloads the model from Hugging Face, and ends with a few batches of timm's training recipe.
"""

import argparse
import itertools
import sys
from typing import Any

import timm
import torch
from torchvision.datasets import ImageFolder

import lanefeed.torch


def logits_of(model: Any, loader: Any) -> Any:
    with torch.inference_mode():
        return torch.cat([model(images) for images, _ in loader])


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares a timm model's logits from two loaders.")
    parser.add_argument("photos", help="a folder of class folders")
    parser.add_argument("--model", default="resnet50.a1_in1k")
    parser.add_argument("--batch-size", type=int, default=25)
    args = parser.parse_args()

    model = timm.create_model(args.model, pretrained=True).eval()
    config = timm.data.resolve_model_data_config(model)
    dataset = ImageFolder(args.photos, timm.data.create_transform(**config))

    expected = logits_of(model, torch.utils.data.DataLoader(dataset, args.batch_size))
    loader = lanefeed.torch.DataLoader(dataset, args.batch_size)
    logits = logits_of(model, loader)
    differing = int((logits != expected).sum())
    print(f"{differing} of {logits.numel()} logits differ, for {len(logits)} images")
    print(loader.report())

    dataset.transform = timm.data.create_transform(
        **config | {"interpolation": "random"},
        is_training=True,
        auto_augment="rand-m7-mstd0.5-inc1",
        re_prob=0.25,
    )
    accelerated = lanefeed.torch.accelerate(dataset)
    training = torch.utils.data.DataLoader(accelerated, args.batch_size, True, num_workers=2)
    for images, _ in itertools.islice(training, 3):
        print(f"a training batch of {tuple(images.shape)}, with mean {images.mean():.2f}")
    sys.exit(1 if differing else 0)


if __name__ == "__main__":
    main()
