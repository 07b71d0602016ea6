"""Holds what Lanefeed gives against what the same code gives without it."""

import random
from collections.abc import Mapping

import numpy as np
import torch
from PIL import Image


def seed_all(seed):
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)


def generator_states():
    _, words, *rest = np.random.get_state()
    return hash(random.getstate()[1]), hash((*words.tolist(), *rest)), torch.get_rng_state()


def assert_same(got, expected):
    assert type(got) is type(expected)
    if isinstance(expected, torch.Tensor):
        assert (got.dtype, got.stride()) == (expected.dtype, expected.stride())
        assert torch.equal(got, expected)
        assert vars(got) == vars(expected)
    elif isinstance(expected, np.ndarray):
        assert (got.dtype, got.strides) == (expected.dtype, expected.strides)
        assert np.array_equal(got, expected)
    elif isinstance(expected, Image.Image):
        assert (got.mode, got.size, got.info) == (expected.mode, expected.size, expected.info)
        assert got.tobytes() == expected.tobytes()
    elif isinstance(expected, Mapping):
        assert list(got) == list(expected)
        assert_same(list(got.values()), list(expected.values()))
    elif isinstance(expected, list | tuple):
        for one, other in zip(got, expected, strict=True):
            assert_same(one, other)
    else:
        assert got == expected


def assert_alike(ours, theirs, seed=0):
    """Both functions give the same under one seed, and leave the generators in the same states."""
    seed_all(seed)
    expected = theirs(), generator_states()
    seed_all(seed)
    assert_same((ours(), generator_states()), expected)


class WithStates:
    """A collate_fn that adds the states of its worker's generators to each batch."""

    def __init__(self, collate):
        self.collate = collate

    def __call__(self, samples):
        return self.collate(samples), generator_states()


def printed(wrapper):
    """The lists of what has run natively, and of what has not."""
    *_, native, left = repr(wrapper).splitlines()
    return native.removeprefix("    Run by Lanefeed: "), left.removeprefix("    Left to Python: ")
