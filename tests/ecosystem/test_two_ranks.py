"""lanefeed.torch.DataLoader under the real Lightning and Accelerate, on gloo."""

import json
import os
from pathlib import Path

import framework_job
import lightning
import pytest
from lightning.fabric.utilities.seed import pl_worker_init_function
from support import make_folder, run_on_loopback
from torch.utils import data

import lanefeed.torch


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return make_folder(tmp_path_factory.mktemp("photos"))


@pytest.fixture
def own_environment(monkeypatch):
    """Lightning keeps its seed there."""
    monkeypatch.setattr(os, "environ", os.environ.copy())


@pytest.mark.parametrize("framework", ["trainer", "fabric", "accelerate"])
def test_the_ranks_shares_are_disjoint_and_cover_the_data(photos, tmp_path, framework):
    # Lightning starts its second rank by itself.
    job = Path(framework_job.__file__)
    run_on_loopback(job, framework, photos, tmp_path, torchrun=framework == "accelerate")
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in (0, 1))
    assert len(first) >= 4
    for name, epochs in first.items():
        for one, other in zip(epochs, second[name], strict=True):
            assert (len(one), sorted(one + other)) == (6, list(range(12))), name
        # Fabric shuffles only if `loader.sampler` does, and beside a batch sampler it does not.
        orders = 1 if (framework, name) == ("fabric", "batch_sampler") else len(epochs)
        assert len({frozenset(share) for share in epochs}) == orders, name


@pytest.mark.usefixtures("own_environment")
def test_a_trainer_on_one_device_resumes_with_the_unbroken_runs_batches(photos, tmp_path):
    for epochs in framework_job.under_trainer(photos, tmp_path, devices=1).values():
        assert all(sorted(epoch) == list(range(12)) for epoch in epochs)


@pytest.mark.usefixtures("own_environment")
def test_lightning_seeds_workers_only_in_a_loader_without_a_worker_init_fn():
    lightning.seed_everything(1, workers=True)
    fabric = lightning.Fabric(accelerator="cpu", devices=1)
    ours = lanefeed.torch.worker_init_fn
    plain, placed = fabric.setup_dataloaders(
        data.DataLoader(range(4)), data.DataLoader(range(4), worker_init_fn=ours)
    )
    assert plain.worker_init_fn.func is pl_worker_init_function
    assert placed.worker_init_fn is ours
