"""One rank of test_two_ranks_under_torchrun. Usage: torchrun_job.py PHOTOS RESULTS"""

import hashlib
import json
import sys
import warnings
from pathlib import Path

import torch
import torch.distributed as distributed
from torch.utils.data import DistributedSampler
from torchvision import transforms
from torchvision.datasets import ImageFolder

from lanefeed.torch import DataLoader


def make_loader(dataset):
    return DataLoader(dataset, 3, sampler=DistributedSampler(dataset, seed=5))


def assert_same(got, expected):
    for (images, targets), batch in zip(got, expected, strict=True):
        assert torch.equal(images, batch[0])
        assert torch.equal(targets, batch[1])


def main(photos, results):
    distributed.init_process_group("gloo")
    rank = distributed.get_rank()
    dataset = ImageFolder(photos, transforms.RandomResizedCrop(16))
    dataset.samples = [(path, i) for i, (path, _) in enumerate(dataset.samples)]

    torch.manual_seed(0)
    loader, reference = make_loader(dataset), DistributedSampler(dataset, seed=5)
    epochs, states = {}, [None]
    for epoch in (30, 31, 32):
        loader.sampler.set_epoch(epoch)
        reference.set_epoch(epoch)
        epochs[epoch] = []
        for step, batch in enumerate(loader):
            epochs[epoch].append(batch)
            distributed.barrier()
            if (epoch, step) == (31, 1):
                states = [loader.state_dict()]
        assert torch.cat([targets for _, targets in epochs[epoch]]).tolist() == list(reference)

    # As usual, every rank resumes from the checkpoint of rank 0.
    distributed.broadcast_object_list(states, src=0)
    torch.manual_seed(99)
    resumed = make_loader(dataset)
    resumed.load_state_dict(states[0])
    resumed.sampler.set_epoch(states[0]["epoch"])
    assert_same(list(resumed), epochs[31][2:])
    resumed.sampler.set_epoch(32)
    assert_same(list(resumed), epochs[32])

    # The draws come from the sampler's epoch, and not from a count of the passes.
    torch.manual_seed(0)
    late = make_loader(dataset)
    late.sampler.set_epoch(32)
    assert_same(list(late), epochs[32])

    torch.manual_seed(0)
    crops = [images.numpy().tobytes() for images, _ in DataLoader(dataset, sampler=[2] * 5)]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        undivided = DataLoader(dataset, 23, shuffle=True)
        list(undivided), list(undivided)
    result = {
        "shares": [torch.cat([targets for _, targets in one]).tolist() for one in epochs.values()],
        "warnings": sum("nothing divides" in str(warning.message) for warning in caught),
        "checked_epochs": list(epochs),
        "crops_of_one_photo": [hashlib.sha256(crop).hexdigest() for crop in crops],
        "cpus": [cpu for worker in loader.report().workers for cpu in worker.allowed_cpus],
    }
    (Path(results) / f"{rank}.json").write_text(json.dumps(result))
    distributed.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
