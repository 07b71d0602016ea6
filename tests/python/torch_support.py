"""What the tests of lanefeed.torch.DataLoader share."""

import torch
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder

TRAIN = v1.Compose([v1.RandomResizedCrop(16), v1.RandomHorizontalFlip()])
EVAL = v1.Compose([v1.Resize((16, 20)), v1.PILToTensor()])


def images_of(batches):
    return torch.cat([images for images, _ in batches])


def numbered(photos, transform=TRAIN):
    """Each sample's label is its index."""
    dataset = ImageFolder(photos, transform)
    dataset.samples = [(path, i) for i, (path, _) in enumerate(dataset.samples)]
    return dataset
