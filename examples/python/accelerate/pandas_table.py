"""A data set class of one's own, on a table of files with a float target for each."""

from pathlib import Path
from typing import Any

import example_data
import pandas as pd
import torch
from PIL import Image
from torchvision import transforms

import lanefeed.torch


class Scores:
    def __init__(self, root: Path) -> None:
        self.table = pd.read_csv(root / "scores.csv")
        self.augment = transforms.Compose(
            [
                transforms.RandomResizedCrop(224),
                transforms.RandomHorizontalFlip(),
                transforms.ColorJitter(0.4, 0.4, 0.4, 0.1),
                transforms.ToTensor(),
                transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
            ]
        )

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int) -> Any:
        row = self.table.iloc[index]
        image = Image.open(row["file"]).convert("RGB")
        return self.augment(image), torch.tensor(row["score"], dtype=torch.float32)


if __name__ == "__main__":
    with example_data.laid_out(example_data.scores_csv) as root:
        dataset = Scores(root)
        dataset = lanefeed.torch.accelerate(dataset)  # the one line
        example_data.show(dataset)
