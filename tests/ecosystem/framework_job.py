"""One rank of a test of test_two_ranks.py. Usage: framework_job.py FRAMEWORK PHOTOS RESULTS

It writes, for each way of making a loader, the indices of each epoch's samples.
"""

import hashlib
import json
import os
import sys
import warnings
from functools import partial
from pathlib import Path

import pytest
import torch
from torch.utils import data
from torch_support import numbered
from torchvision import transforms as v1

import lanefeed as lf
from lanefeed.torch import DataLoader

EPOCHS = 3


class Pairs(data.BatchSampler):
    """Lightning makes one of these anew, around its own sampler."""


def mixed(samples):
    images, targets = data.default_collate(samples)
    return images * torch.rand(()), targets


def loaders_of(dataset):
    return {
        "shuffle": lambda: DataLoader(dataset, 2, shuffle=True),
        "sampler": lambda: DataLoader(dataset, 2, sampler=data.SubsetRandomSampler(range(12))),
        "batch_sampler": lambda: DataLoader(
            dataset, batch_sampler=Pairs(data.RandomSampler(dataset), 2, False), num_workers=0
        ),
        "collate_fn": lambda: DataLoader(dataset, 2, shuffle=True, collate_fn=mixed),
    }


def indices_of(batches):
    return [index for _, targets in batches for index in targets.tolist()]


def under_trainer(photos, results, devices=2):
    import lightning
    from lightning.pytorch.callbacks import ModelCheckpoint

    class Model(lightning.LightningModule):
        def __init__(self, make, estimates=False):
            super().__init__()
            self.estimates = estimates
            self.weight, self.make, self.steps = torch.nn.Parameter(torch.ones(())), make, []

        def train_dataloader(self):
            return self.make()

        def training_step(self, batch, _):
            assert type(self.trainer.train_dataloader) is DataLoader
            digest = hashlib.sha256(batch[0].numpy().tobytes()).hexdigest()
            self.steps.append((self.current_epoch, batch[1].tolist(), digest[:8]))
            return self.weight * batch[0].mean()

        def validation_step(self, batch, _):
            pass

        def predict_step(self, batch, _):
            return batch

        def configure_optimizers(self):
            if self.estimates:
                assert self.trainer.estimated_stepping_batches  # which starts a pass
            return torch.optim.SGD(self.parameters(), 0.01)

    def trainer(*callbacks, **options):
        quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
        return lightning.Trainer(
            accelerator="cpu",
            devices=devices,
            strategy="ddp" if devices > 1 else "auto",
            callbacks=list(callbacks),
            enable_checkpointing=bool(callbacks),
            **quiet | {"max_epochs": EPOCHS} | options,
        )

    def fit(make, *callbacks, checkpoint=None, in_hook=True, estimates=False, **options):
        lightning.seed_everything(3, workers=True, verbose=False)
        model = Model(make, estimates)
        given = None if in_hook else make()
        validation = DataLoader(dataset, 6) if options.get("limit_val_batches") else None
        trainer(*callbacks, **options).fit(model, given, validation, ckpt_path=checkpoint)
        return model.steps

    dataset, shares = twelve(photos), {}
    ways = [(name, make, {}) for name, make in loaders_of(dataset).items()]
    ways.append(("outside the hook", ways[0][1], {"in_hook": False}))
    ways.append(("limited", ways[0][1], {"limit_train_batches": 2}))
    ways.append(("validated", ways[0][1], {"limit_val_batches": 1}))
    ways.append(("by steps", ways[0][1], {"max_steps": 18 // devices, "max_epochs": -1}))
    ways.append(("estimated", ways[3][1], {"estimates": True}))
    for name, make, options in ways:
        saving = {"dirpath": results / name, "save_top_k": -1}
        each_epoch = ModelCheckpoint(filename="{epoch}", **saving)
        each_step = ModelCheckpoint(filename="{step}", every_n_train_steps=1, **saving)
        steps = fit(make, each_epoch, each_step, **options)
        count = len(steps) // EPOCHS
        # After an epoch, at its last step, and within the next.
        for file, taken in (("epoch=0", count), *((f"step={n}", n) for n in (count, count + 1))):
            resume = partial(fit, make, checkpoint=results / name / f"{file}.ckpt", **options)
            if (name, file, devices) == ("by steps", "epoch=0", 2):
                with pytest.warns(lf.LoaderWarning, match="an epoch ahead"):
                    resume()
                continue
            rest = resume()
            assert rest == steps[taken:], (name, file, rest, steps[taken:])
        if name != "limited":
            shares[name] = [[i for e, some, _ in steps if e == n for i in some] for n in range(3)]

    predicted = trainer().predict(Model(None), DataLoader(dataset, 4))
    shares["predict"] = [indices_of(predicted)]
    return shares


def under_fabric(photos, results):
    import lightning

    fabric = lightning.Fabric(accelerator="cpu", devices=2, strategy="ddp")
    fabric.launch()
    shares = {}
    for name, make in loaders_of(twelve(photos)).items():
        fabric.seed_everything(3, workers=True, verbose=False)
        loader = fabric.setup_dataloaders(make())
        assert type(loader._dataloader) is DataLoader
        assert len(loader.batch_sampler) == len(loader)
        shares[name] = [indices_of(loader) for _ in range(EPOCHS)]
    check_warns_of_lost_state(photos, fabric.setup_dataloaders, "Fabric")
    return shares


def check_warns_of_lost_state(photos, wrap, name):
    loader = DataLoader(twelve(photos), 2)
    wrap(loader)
    with pytest.warns(lf.LoaderWarning, match=f"{name}'s .* has made another loader"):
        loader.state_dict()


def under_accelerate(photos, results):
    import accelerate

    accelerator = accelerate.Accelerator(cpu=True)
    assert accelerator.num_processes == 2
    shares = {}
    for name, make in loaders_of(twelve(photos)).items():
        # Accelerate keeps the ranks' shuffles alike even if their seeds are not.
        torch.manual_seed(accelerator.process_index)
        loader = accelerator.prepare(make())
        shares[name] = [indices_of(loader) for _ in range(EPOCHS)]

    # Torch's own loader could take neither a PIL image at the end, nor these options.
    dataset = numbered(photos, v1.Compose([v1.Resize((8, 9)), lf.PillowGaussianBlur(1.5)]))
    ours = DataLoader(dataset, 2, sampler=range(12), num_workers=0, prefetch_factor=4)
    expected = list(ours)[accelerator.process_index :: 2]
    for got, batch in zip(accelerator.prepare(ours), expected, strict=True):
        assert all(map(torch.equal, got, batch))
    check_warns_of_lost_state(photos, accelerator.prepare, "Accelerate")
    return shares


def twelve(photos):
    dataset = numbered(photos, v1.Compose([v1.RandomResizedCrop(8), v1.ToTensor()]))
    dataset.samples = dataset.samples[:12]
    return dataset


def main(framework, photos, results):
    warnings.simplefilter("error", lf.LoaderWarning)
    shares = globals()[f"under_{framework}"](photos, Path(results))
    rank = os.environ.get("LOCAL_RANK", "0")
    (Path(results) / f"{rank}.json").write_text(json.dumps(shares))


if __name__ == "__main__":
    main(*sys.argv[1:])
