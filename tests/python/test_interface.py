"""Guards what later releases keep: the public names, their signatures, and saved states.

The files in `golden/` are only ever added to. For a new name, or a
signature that has grown, add the line that the failing test prints, and keep the old one.
"""

import ast
import dataclasses
import enum
import hashlib
import importlib
import inspect
import json
import pickle
import pkgutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pytest
import torch
from PIL import Image
from torch.utils.data import DistributedSampler, RandomSampler
from torchvision import transforms
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

import lanefeed as lf
import lanefeed.torch

GOLDEN = Path(__file__).with_name("golden")
PROMISED = (GOLDEN / "interface.txt").read_text().splitlines()
STATES = json.loads((GOLDEN / "states.json").read_text())
STATES["DataLoader"] += json.loads((GOLDEN / "state_dict_2.json").read_text())
PROTOCOLS = ("__len__", "__iter__", "__next__", "__enter__", "__exit__", "__class_getitem__")
PROTOCOLS += ("__call__", "__getitem__")


def modules_in(package: ModuleType) -> Iterator[ModuleType]:
    """The package, and all that can be imported from it without an underscore."""
    yield package
    for found in pkgutil.iter_modules(getattr(package, "__path__", ())):
        if not found.name.startswith("_"):
            yield from modules_in(importlib.import_module(f"{package.__name__}.{found.name}"))


MODULES = list(modules_in(lf))


def exports() -> Iterator[tuple[ModuleType, str, Any]]:
    for module in MODULES:
        for name, value in sorted(vars(module).items()):
            if not name.startswith("_") and not any(value is own for own in MODULES):
                yield module, name, value


DECLARED = {
    f"{m.__name__}.{name}": value
    for m, name, value in exports()
    if inspect.isclass(value) or inspect.isfunction(value)
}


def signature_of(function: Any) -> str:
    """Without the types. Options as a default are named, since their fields may grow."""
    parts = []
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            return ""
        if name == "self" or name.startswith("_"):
            continue
        if parameter.kind == parameter.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        default = parameter.default
        if default is parameter.empty or repr(default) == "<required>":
            parts.append(name)
        elif dataclasses.is_dataclass(default):
            assert default == type(default)()
            parts.append(f"{name}={type(default).__name__}()")
        else:
            parts.append(f"{name}={default!r}")
    return f"({', '.join(parts)})"


def members_of(kind: type) -> Iterator[tuple[str, Any]]:
    """Inherited ones too, if they are the package's own. A plain attribute comes with None."""
    for base in kind.__mro__:
        if base.__module__.startswith("lanefeed"):
            for name in {**inspect.get_annotations(base), **vars(base)}:
                if not name.startswith("_"):
                    yield name, getattr(kind, name, None)


def class_lines(path: str, kind: type) -> Iterator[str]:
    made_here = not issubclass(kind, enum.Enum | BaseException)
    yield path + (signature_of(kind.__init__) if made_here else "")
    for base in kind.__mro__[1:]:
        if base.__module__ == "lanefeed" or (base.__module__ == "builtins" and base is not object):
            yield f"{path} is a {base.__module__}.{base.__name__}"
    if issubclass(kind, enum.Enum):
        yield from (f"{path}.{member.name} == {member.value}" for member in kind)
        return
    for name, member in members_of(kind):
        yield f"{path}.{name}{signature_of(member) if inspect.isfunction(member) else ''}"
    for name in PROTOCOLS:
        has_it = any(name in vars(base) for base in kind.__mro__)
        # These two have one only to refuse with a hint.
        if has_it and not (name == "__iter__" and kind in (lf.Loader, lf.Batch)):
            yield f"{path}.{name}"


def present_lines() -> list[str]:
    lines = ["lanefeed.__version__"] if isinstance(lf.__version__, str) else []
    lines += [module.__name__ for module in MODULES[1:]]
    for module, name, value in exports():
        path = f"{module.__name__}.{name}"
        if inspect.isclass(value):
            lines += class_lines(path, value)
        elif inspect.isfunction(value):
            lines.append(path + signature_of(value))
        else:
            lines.append(f"{path} == {value}" if isinstance(value, int) else path)
    return list(dict.fromkeys(lines))


def parameters_of(line: str) -> tuple[list[str], dict[str, str | None]]:
    """The names that may be given by position, and every name's default."""
    arguments = ast.parse(f"def f{line[line.index('(') :]}: ...").body[0].args
    defaults = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults
    pairs = zip(
        arguments.args + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True
    )
    return [a.arg for a in arguments.args], {a.arg: d and ast.unparse(d) for a, d in pairs}


def honours(present: str, promised: str) -> bool:
    """Whether every use of `promised` still means the same."""
    if present.partition("(")[0] != promised.partition("(")[0]:
        return False
    if "(" not in present or "(" not in promised:
        return "(" not in promised
    (order, defaults), (old_order, old_defaults) = parameters_of(present), parameters_of(promised)
    return (
        order[: len(old_order)] == old_order
        and all(
            name in defaults and old in (None, defaults[name]) for name, old in old_defaults.items()
        )
        and all(name in old_defaults for name, new in defaults.items() if new is None)
    )


def test_a_signature_may_only_grow() -> None:
    old = "f(a, b=1, *, c=2)"
    for new in (old, "f(a=0, b=1, c=2)", "f(a, b=1, d=3, *, c=2, e=4)"):
        assert honours(new, old)
    for new in (
        "f",
        "g" + old[1:],
        "f(a, b=1)",
        "f(a, *, b=1, c=2)",
        "f(a, b=1, *, c=3)",
        "f(a, d=3, b=1, *, c=2)",
        "f(a, b=1, *, c=2, e)",
        "f(a, b, *, c=2)",
    ):
        assert not honours(new, old)


def test_all_that_was_promised_is_kept() -> None:
    present = present_lines()
    broken = [line for line in PROMISED if not any(honours(now, line) for now in present)]
    assert not broken, "these would break callers:\n" + "\n".join(broken)


def test_all_that_is_public_is_promised() -> None:
    new = [line for line in present_lines() if line not in PROMISED]
    assert not new, "make these private, or add them to golden/interface.txt:\n" + "\n".join(new)


def test_the_data_loaders_arguments_are_its_attributes(folder: Path) -> None:
    loader = torch_loader(folder, "shuffle")
    assert all(hasattr(loader, name) for name in inspect.signature(type(loader)).parameters)


def test_a_star_import_brings_all_but_what_would_hide_a_builtin() -> None:
    for module in MODULES:
        names: dict[str, Any] = {}
        exec(f"from {module.__name__} import *", names)
        public = {name for owner, name, _ in exports() if owner is module}
        assert names.keys() - {"__builtins__"} == public - names["__builtins__"].keys()


@pytest.mark.parametrize("path", DECLARED)
def test_a_declaration_has_its_public_name_and_help(path: str) -> None:
    value = DECLARED[path]
    assert f"{value.__module__}.{value.__qualname__}" == path
    assert pickle.loads(pickle.dumps(value)) is value
    assert not value.__doc__.startswith(f"{value.__name__}("), "that is what dataclass makes up"
    if inspect.isclass(value) and issubclass(value, enum.Enum | BaseException):
        return
    assert "thread" in value.__doc__.lower(), "say whether it is thread-safe"
    if inspect.isfunction(value):
        assert "Raises" in value.__doc__
        return
    for name, member in members_of(value):
        if inspect.isfunction(member) or isinstance(member, property):
            assert member.__doc__, name


def test_no_docstring_is_hidden_from_help() -> None:
    """Python drops a string that follows an attribute."""
    for file in Path(lf.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            for later in node.body[1:] if isinstance(node, ast.Module | ast.ClassDef) else ():
                is_string = isinstance(later, ast.Expr) and isinstance(later.value, ast.Constant)
                assert not is_string, f"{file.name}:{later.lineno}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The stored states are of this data set, which no encoder or generator can change."""
    return make_lasting_folder(tmp_path_factory.mktemp("lasting"))


def make_lasting_folder(root: Path) -> Path:
    for i in range(10):
        (root / "ab"[i % 2]).mkdir(exist_ok=True)
        pixels = (np.arange((20 + i) * 30 * 3) ** 2 + i) % 251
        image = Image.fromarray(pixels.astype(np.uint8).reshape(-1, 30, 3))
        image.save(root / "ab"[i % 2] / f"{i}.png")
        image.getchannel(0).save(root / "ab"[i % 2] / f"{i}.mask", "PNG")
    return root


def torch_loader(folder: Path, sampler: str) -> lanefeed.torch.DataLoader:
    steps = [
        transforms.RandomResizedCrop(8),
        transforms.RandomHorizontalFlip(),
        transforms.ToTensor(),
        transforms.Normalize(0.5, 0.25),
    ]
    dataset = ImageFolder(folder, transforms.Compose(steps))
    order = {
        "shuffle": {"shuffle": True},
        "random": {"sampler": RandomSampler(dataset)},
        "distributed": {"sampler": DistributedSampler(dataset, 2, 1, shuffle=False)},
    }
    if sampler == "uneven":
        return lanefeed.torch.DataLoader(dataset, batch_sampler=[[4], [3, 2, 1], [9, 0]])
    return lanefeed.torch.DataLoader(dataset, 2, **order[sampler])


def loader_of_recipe(folder: Path, recipe: str) -> lanefeed.torch.DataLoader:
    """With the recipes that release 0.2 added."""
    crop, to_tensor = transforms.RandomResizedCrop(8), transforms.ToTensor()
    jitter = transforms.RandomApply([transforms.ColorJitter(0.4, 0.4, 0.2, 0.1)], 0.8)
    first = transforms.Compose([crop, jitter, lf.PillowGaussianBlur(p=0.5), to_tensor])
    second = transforms.Compose(
        [crop, transforms.TrivialAugmentWide(), to_tensor, transforms.RandomErasing()]
    )
    if recipe == "masks":
        paths, masks = (sorted(folder.glob(f"?/*.{end}")) for end in ("png", "mask"))
        steps = [v2.RandomResize(10, 20), v2.RandomRotation(20), v2.RandomCrop(8), v2.PILToTensor()]
        dataset = lanefeed.torch.MaskFiles(paths, masks, v2.Compose(steps))
    else:
        views = lanefeed.torch.Views([first, second, second])
        dataset = ImageFolder(folder, views if recipe == "views" else second)
    return lanefeed.torch.DataLoader(dataset, 2, shuffle=True)


def plain_loader(folder: Path) -> lf.Loader:
    pipeline = lf.Pipeline([lf.RandomResizedCrop(8), lf.RandomHorizontalFlip()])
    return lf.Loader(lf.ImageFolder(folder), pipeline, batch_size=2, shuffle=True, seed=5)


def digest(batches: Iterable[Iterable[Any]]) -> str:
    arrays = (np.asarray(array) for batch in batches for array in batch)
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]


@pytest.mark.parametrize("case", STATES["DataLoader"], ids=lambda case: case["name"])
def test_a_stored_state_dict_gives_the_same_batches(folder: Path, case: dict[str, Any]) -> None:
    state, recipe = case["state"], case.get("recipe")
    loader = loader_of_recipe(folder, recipe) if recipe else torch_loader(folder, case["sampler"])
    loader.load_state_dict(state | {"order": state["order"] and torch.tensor(state["order"])})
    assert [digest(loader) for _ in case["epochs"]] == case["epochs"]


def test_the_state_dict_that_this_release_writes_has_a_specimen(folder: Path) -> None:
    state = torch_loader(folder, "shuffle").state_dict()
    stored = [case["state"] for case in STATES["DataLoader"]]
    assert any((one["version"], one.keys()) == (state["version"], state.keys()) for one in stored)


@pytest.mark.parametrize("case", STATES["Loader"], ids=lambda case: case["name"])
def test_a_stored_state_gives_the_same_batches(folder: Path, case: dict[str, Any]) -> None:
    rest = plain_loader(folder).resume(case["state"])
    assert digest((batch.images, batch.labels) for batch in rest) == case["rest"]
