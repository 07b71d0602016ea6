"""Checks that tests/interface uses every public C++ name that Clang finds in the headers."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCOPES = {"NamespaceDecl", "CXXRecordDecl", "ClassTemplateDecl", "EnumDecl"}
NAMED = SCOPES - {"NamespaceDecl"} | {
    "CXXMethodDecl",
    "EnumConstantDecl",
    "FieldDecl",
    "FunctionDecl",
    "FunctionTemplateDecl",
    "TypeAliasDecl",
    "VarDecl",
}
# std::iterator_traits is what reads these.
TRAITS = {"iterator_category", "value_type", "difference_type", "pointer", "reference"}


def namespaces():
    command = ["clang++", "-std=c++17", "-fsyntax-only", "-DLANEFEED_DECLARATIONS_ONLY"]
    command += ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=lanefeed"]
    command += [f"-I{ROOT}/include", "-xc++", "-"]
    text = subprocess.check_output(command, input="#include <lanefeed/lanefeed.hpp>", text=True)
    for start in re.finditer(r"^\{", text, re.MULTILINE):
        node = json.JSONDecoder().raw_decode(text, start.start())[0]
        if node["kind"] == "NamespaceDecl":
            yield node


def public_names(scope):
    is_public = scope.get("tagUsed") != "class"
    for node in scope.get("inner", []):
        kind, name = node["kind"], node.get("name", "")
        if kind == "AccessSpecDecl":
            is_public = node["access"] == "public"
        if not is_public or name == "detail" or node.get("isImplicit"):
            continue
        if kind in NAMED and name.isidentifier():
            yield name
        if kind in SCOPES:
            yield from public_names(node)


def main():
    names = {name for space in namespaces() for name in public_names(space)} - TRAITS
    assert {"Resizer", "batch_size", "lanczos", "epoch"} <= names, "Clang's dump was not understood"
    code = "".join(path.read_text() for path in (ROOT / "tests/interface").glob("*.cpp"))
    unused = names - set(re.findall(r"(?:::|\.|->)(\w+)", re.sub(r'".*?"|//.*', "", code)))
    if unused:
        sys.exit(f"use these in tests/interface, or move them into detail: {sorted(unused)}")
    print(f"tests/interface uses all {len(names)} public names")


if __name__ == "__main__":
    main()
