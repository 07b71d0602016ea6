"""Tells whether another library's function is one whose code Lanefeed was checked against.

A digest covers the code, and not its comments, annotations or error messages, so a release that
leaves a function alone stays known. known_code.txt lists them, and tests/versions/record.py adds
to it.
"""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

KNOWN_CODE = Path(__file__).with_name("known_code.txt")
_IGNORED_FIELDS = ("annotation", "returns", "type_comment", "type_params", "kind", "ctx", "exc")


def digest(source: ast.Module, name: str) -> str | None:
    """Of a function, a class or `Class.method`. Nothing if there is no such definition."""
    node: Any = source
    for part in name.split("."):
        found = [child for child in node.body if getattr(child, "name", None) == part]
        if not found:
            return None
        node = found[-1]
    return hashlib.sha256("\0".join(_words(node)).encode()).hexdigest()[:16]


def _words(node: Any) -> Iterator[str]:
    """Unlike ast.dump, these are the same under every version of Python."""
    if isinstance(node, list):
        for item in node:
            if not (isinstance(item, ast.Expr) and isinstance(item.value, ast.Constant)):
                yield from _words(item)
        yield "]"
    elif isinstance(node, ast.AST):
        yield type(node).__name__
        for field, value in ast.iter_fields(node):
            if field not in _IGNORED_FIELDS:
                yield from _words(value)
    else:
        yield repr(node)


def is_known(target: str) -> bool:
    """Whether "module:name" is still the definition in the module's file, and that is listed."""
    module, _, name = target.partition(":")
    value: Any = sys.modules.get(module)
    path = getattr(value, "__file__", None)
    for part in name.split("."):
        value = getattr(value, "__dict__", {}).get(part)
    value = value.__func__ if isinstance(value, staticmethod) else value
    members = vars(value).values() if isinstance(value, type) else [value]
    files = {member.__code__.co_filename for member in members if isinstance(member, FunctionType)}
    return files == {path} and name in _known_in(module, path)


def read_ahead() -> None:
    """Reads the sources of the imported modules, so that each forked worker need not."""
    for module in _listed().keys() & sys.modules.keys():
        _known_in(module, getattr(sys.modules[module], "__file__", None))


@cache
def _listed() -> dict[str, dict[str, set[str]]]:
    """The digests, by module and name."""
    listed: dict[str, dict[str, set[str]]] = {}
    for line in KNOWN_CODE.read_text().splitlines():
        module, name, code, *_ = line.replace(":", " ").split()
        listed.setdefault(module, {}).setdefault(name, set()).add(code)
    return listed


@cache
def _known_in(module: str, path: str | None) -> frozenset[str]:
    try:
        source = ast.parse(Path(path or "").read_bytes())
    except (OSError, SyntaxError, ValueError):
        return frozenset()
    names = _listed().get(module, {})
    return frozenset(name for name, codes in names.items() if digest(source, name) in codes)
