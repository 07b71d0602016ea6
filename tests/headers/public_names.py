"""Checks that tests/interface refers to every public C++ declaration, as Clang resolves them.

Each overload, constructor, operator, member and enumerator counts by itself.
"""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from libclang import Cursor, parse, precompile

ROOT = Path(__file__).resolve().parents[2]
SCOPES = {
    "ClassDecl",
    "ClassTemplate",
    "ClassTemplatePartialSpecialization",
    "EnumDecl",
    "StructDecl",
    "UnionDecl",
}
TYPES = SCOPES | {"TypeAliasDecl", "TypeAliasTemplateDecl", "TypedefDecl"}
# Destructors are not here, since no program can avoid them.
OTHERS = {
    "CXXConstructor",
    "CXXConversion",
    "CXXMethod",
    "EnumConstantDecl",
    "FieldDecl",
    "FunctionDecl",
    "FunctionTemplate",
    "VarDecl",
}
ADVICE = """\
Use each in a file of tests/interface, or make it private, or move it into detail.
These do not count as uses:
- a use inside a template of another library: write CHECK((a == b)), with both parentheses;
- a conversion inside braces, or a call by a range-based for: write it out, as in lf::Step(crop);
- filling a struct from braces: name the member."""


class Place(NamedTuple):
    """Where a declaration is. A type's implicit members are where the type is."""

    file: str
    line: int
    offset: int
    is_type: bool


class Declaration(NamedTuple):
    identity: str
    name: str
    place: Place


def place_of(node: Cursor) -> Place:
    file, line, offset = node.place
    return Place(os.path.normpath(file), line, offset, node.kind in TYPES)


def declarations_in(scope: Cursor, prefix: str, outer: str = "") -> Iterator[Declaration]:
    """The public and protected ones. A friend belongs to the namespace, `outer`."""
    for node in scope.children():
        kind = node.kind
        if kind == "Namespace" and node.name != "detail":
            inner = prefix if node.is_inline_namespace else f"{prefix}{node.name}::"
            yield from declarations_in(node, inner, inner)
        elif kind == "FriendDecl":
            yield from declarations_in(node, outer, outer)
        elif kind in TYPES | OTHERS and not node.is_private and not node.is_deleted:
            if "@N@detail@" in node.identity.partition("@F")[0] or "detail::" in node.name:
                continue  # it belongs to detail, or takes an argument that only the library has
            name = prefix + node.name + (" const" if node.is_const else "")
            if node.name:
                yield Declaration(node.identity, name, place_of(node))
            if kind in SCOPES:
                yield from declarations_in(node, f"{name}::" if node.name else prefix, outer)


def public_declarations(root: Cursor) -> list[Declaration]:
    return [
        declaration
        for node in root.children()
        if node.kind == "Namespace" and node.name == "lanefeed"
        for declaration in declarations_in(node, "", "")
    ]


def places_used_by(program: Path, flags: Sequence[str]) -> set[Place]:
    """What the program refers to, with the headers of its own folder."""
    used = set()
    for top in parse(program, flags).children():
        if Path(place_of(top).file).is_relative_to(program.parent):
            for node in top.children(recurse=True):
                target = node.referenced
                if target.kind in TYPES or target.kind in OTHERS:
                    used.add(place_of(target))
    return used


def compare(
    header: Path, programs: Sequence[Path], flags: Sequence[str]
) -> tuple[list[Declaration], list[Declaration]]:
    """The header's public declarations, and those of them that no program uses."""
    root = parse(header, flags)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as threads:
        with_header = [*flags, *precompile(root, Path(folder, "header.pch"))]
        uses = threads.map(lambda program: places_used_by(program, with_header), programs)
        declared = public_declarations(root)
        places = set().union(*uses)
    used = {each.identity for each in declared if each.place in places}
    distinct = list({each.identity: each for each in declared}.values())
    return distinct, [each for each in distinct if each.identity not in used]


def main() -> None:
    flags = ["-std=c++17", "-DLANEFEED_DECLARATIONS_ONLY", f"-I{ROOT}/include", f"-I{ROOT}/tests"]
    flags += ["-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS", '-DLANEFEED_TEST_SOURCE_DIR=""']
    programs = sorted((ROOT / "tests/interface").glob("*.cpp"))
    try:
        declared, unused = compare(ROOT / "include/lanefeed/lanefeed.hpp", programs, flags)
    except ValueError as error:
        sys.exit(str(error))
    known = {"Resizer", "LoaderOptions::batch_size", "Filter::lanczos", "Loader::size() const"}
    if not known <= {each.name for each in declared}:
        sys.exit("Clang's syntax tree was not understood")
    for each in unused:
        file = os.path.relpath(each.place.file, ROOT)
        print(f"{file}:{each.place.line}: {each.name}", file=sys.stderr)
    if unused:
        sys.exit(f"tests/interface does not use these {len(unused)} declarations.\n{ADVICE}")
    print(f"tests/interface uses all {len(declared)} public declarations")


if __name__ == "__main__":
    main()
