"""lanefeed.torch.DataLoader with pin_memory."""

import pytest
import torch
from torch.utils import data
from torch_support import EVAL, images_of, numbered
from torchvision import transforms as v1
from torchvision.datasets import ImageFolder

import lanefeed as lf
from lanefeed.torch import DataLoader, _pinned


class MockPinnedMemory:
    """As torch's host allocator: a block is given out again once its tensors are gone, and the
    copies out of them have ended. It notices only copies of its own tensors and their views."""

    def __init__(self):
        self.blocks, self.copies = [], []

    def empty(self, size):
        busy = {block.data_ptr() for block, _ in self.copies}
        for block in self.blocks:
            # The block's own tensor, and the storage object that is made to ask.
            unheld = torch._C._storage_Use_Count(block.untyped_storage()._cdata) <= 2
            if unheld and block.data_ptr() not in busy:
                return block.view(-1)
        self.blocks.append(torch.empty(size, dtype=torch.uint8))
        return self.blocks[-1].view(-1)

    def start_copy(self, tensor):
        storage = tensor.untyped_storage()._cdata
        (block,) = (b for b in self.blocks if b.untyped_storage()._cdata == storage)
        self.copies.append((block, tensor.nbytes))

    def finish_copies(self):
        copies, self.copies = self.copies, []
        return torch.cat([block[:size] for block, size in copies])


def stack(samples):
    return torch.stack([image for image, _ in samples]), torch.tensor([t for _, t in samples])


def test_a_pinned_batch_is_not_reused_while_a_copy_may_read_it(photos, monkeypatch):
    memory = MockPinnedMemory()
    monkeypatch.setattr(_pinned, "available", lambda: True)
    monkeypatch.setattr(_pinned, "empty", memory.empty)
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda tensor, *_: tensor + 100)
    dataset = numbered(photos, v1.Compose([v1.Resize((8, 8)), v1.ToTensor()]))
    expected = images_of(data.DataLoader(dataset, 2))
    loader = DataLoader(dataset, 2, pin_memory=True, num_workers=1)
    for images, _ in loader:
        memory.start_copy(images)
    assert torch.equal(memory.finish_copies().view(torch.float32), expected.flatten())

    blocks = len(memory.blocks)
    for _ in range(3):
        assert [int(targets[0]) for _, targets in loader] == list(range(100, 123, 2))
    assert len(memory.blocks) == blocks


@pytest.mark.parametrize(
    "options",
    [{"batch_size": 4}, {"batch_size": 4, "collate_fn": stack}, {"batch_sampler": [[0], [1, 2]]}],
    ids=["plain", "collate_fn", "uneven"],
)
def test_batches_are_pinned_on_the_cpu_whatever_the_default_device(photos, monkeypatch, options):
    with torch.device("meta"):  # torch lists its constructors once, and must list the real one
        assert torch.empty(0).is_meta
    empty, pinned = torch.empty, []

    def empty_and_note(*shape, pin_memory=False, **more):
        tensor = empty(*shape, **more)
        return note(tensor) if pin_memory else tensor

    def note(tensor, *_):
        assert tensor.device.type == "cpu"
        pinned.append(tensor)
        return tensor

    steps = [v1.Resize((8, 8)), v1.ToTensor(), v1.Normalize([0.5], [0.25])]
    dataset = ImageFolder(photos, v1.Compose(steps), float)
    expected = list(data.DataLoader(dataset, **options))
    monkeypatch.setattr(_pinned, "available", lambda: True)
    monkeypatch.setattr(torch, "empty", empty_and_note)
    monkeypatch.setattr(torch.Tensor, "pin_memory", note)
    torch.set_default_device("meta")
    try:
        loader = DataLoader(dataset, pin_memory=True, **options)
        batches = iter(loader)
        got = [next(batches)]
        loader.load_state_dict(loader.state_dict())
        got += loader
        assert torch.empty(0).is_meta
    finally:
        torch.set_default_device(None)
    addresses = {tensor.data_ptr() for tensor in pinned}
    for batch, wanted in zip(got, expected, strict=True):
        assert all(map(torch.equal, batch, wanted))
        assert {part.data_ptr() for part in batch} <= addresses


def test_pinning_without_an_accelerator_warns(photos, monkeypatch):
    monkeypatch.setattr(_pinned, "available", lambda: False)
    with pytest.warns(lf.LoaderWarning, match="not pinned"):
        assert len(list(DataLoader(ImageFolder(photos, EVAL), 23, pin_memory=True))) == 1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
def test_non_blocking_copies_to_a_real_gpu(photos):
    dataset, copies = ImageFolder(photos, EVAL), []
    with torch.cuda.stream(torch.cuda.Stream()):
        for images, targets in DataLoader(dataset, 2, pin_memory=True):
            assert images.is_pinned()
            assert targets.is_pinned()
            torch.cuda._sleep(50_000_000)  # holds the copy back until later batches are loaded
            copies.append(images.cuda(non_blocking=True))
    torch.cuda.synchronize()
    assert torch.equal(torch.cat(copies).cpu(), images_of(data.DataLoader(dataset, 2)))
