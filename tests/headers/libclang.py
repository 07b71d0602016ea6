"""The little of libclang's C interface, clang-c/Index.h, that public_names.py needs."""

import ctypes
import subprocess
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_uint, c_void_p
from pathlib import Path
from typing import Any

# Values of CX_CXXAccessSpecifier, CXAvailabilityKind and CXDiagnosticSeverity.
PRIVATE, NOT_AVAILABLE, ERROR = 3, 2, 3
# CXTranslationUnit_Incomplete and CXTranslationUnit_ForSerialization.
TO_SAVE = 0x02 | 0x10


class _Text(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


class _Location(ctypes.Structure):
    _fields_ = (("data", c_void_p * 2), ("number", c_uint))


class Cursor(ctypes.Structure):
    """A node of the syntax tree."""

    _fields_ = (("kind_number", c_int), ("extra", c_int), ("data", c_void_p * 3))

    @property
    def kind(self) -> str:
        if self.kind_number not in _KINDS:
            _KINDS[self.kind_number] = _text(_kind_spelling(self.kind_number))
        return _KINDS[self.kind_number]

    @property
    def name(self) -> str:
        """With a function's parameter types."""
        return _text(_display_name(self))

    @property
    def identity(self) -> str:
        """The same for each declaration of one thing, and different for each overload."""
        return _text(_usr(self))

    @property
    def place(self) -> tuple[str, int, int]:
        """File, line and offset. What is instantiated from a template has the template's."""
        file, line, offset = c_void_p(), c_uint(), c_uint()
        _expansion_location(_location(self), byref(file), byref(line), None, byref(offset))
        return _text(_file_name(file)), line.value, offset.value

    @property
    def is_private(self) -> bool:
        return bool(_access(self) == PRIVATE)

    @property
    def is_deleted(self) -> bool:
        return bool(_availability(self) == NOT_AVAILABLE)

    @property
    def is_const(self) -> bool:
        return bool(_is_const(self))

    @property
    def is_inline_namespace(self) -> bool:
        return bool(_is_inline_namespace(self))

    @property
    def referenced(self) -> "Cursor":
        """The declaration that it names or calls, or else a cursor of an invalid kind."""
        cursor: Cursor = _referenced(self)
        return cursor

    def children(self, *, recurse: bool = False) -> list["Cursor"]:
        found = []

        def visit(child: Cursor, _parent: Cursor, _data: object) -> int:
            found.append(Cursor.from_buffer_copy(child))
            return 2 if recurse else 1

        _visit_children(self, _Visitor(visit), None)
        return found


def parse(source: Path, flags: Sequence[str]) -> Cursor:
    """Raises ValueError with the errors, if it does not compile. The tree is never freed."""
    is_header = source.suffix == ".hpp"
    language = "-xc++-header" if is_header else "-xc++"
    words = [word.encode() for word in (language, "-resource-dir", str(_RESOURCES), *flags)]
    array = (c_char_p * len(words))(*words)
    unit = _parse(_INDEX, bytes(source), array, len(words), None, 0, TO_SAVE if is_header else 0)
    if not unit:
        raise ValueError(f"libclang cannot read {source}")
    diagnostics = (_diagnostic(unit, i) for i in range(_diagnostic_count(unit)))
    errors = [_text(_format_diagnostic(d, 1)) for d in diagnostics if _severity(d) >= ERROR]
    if errors:
        raise ValueError("\n".join(errors))
    root: Cursor = _root(unit)
    return root


def precompile(root: Cursor, path: Path) -> list[str]:
    """Saves a parsed header. With the flags that it returns, `parse` need not read that again."""
    if _save(_unit_of(root), bytes(path), 0) != 0:
        raise ValueError(f"libclang cannot write {path}")
    return ["-include-pch", str(path)]


def _text(text: _Text) -> str:
    result: bytes = _c_string(text) or b""
    _dispose_string(text)
    return result.decode()


def _find_library() -> str:
    """Clang's resources are in LIB/clang/VERSION, and its libraries in LIB."""
    folder = _RESOURCES.parents[1]
    for path in sorted([*folder.glob("libclang.so*"), *folder.glob("libclang.dylib")]):
        return str(path)
    raise SystemExit(f"there is no libclang in {folder}")


def _bind(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    # Only parsing takes long enough to be worth giving up the GIL for.
    loader = ctypes.CDLL if name == "parseTranslationUnit" else ctypes.PyDLL
    function = getattr(loader(_LIBRARY), f"clang_{name}")
    function.restype, function.argtypes = result, arguments
    return function  # type: ignore[no-any-return]


_RESOURCES = Path(subprocess.check_output(["clang++", "-print-resource-dir"], text=True).strip())
_LIBRARY = _find_library()
_KINDS: dict[int, str] = {}
_Visitor = ctypes.CFUNCTYPE(c_int, Cursor, Cursor, c_void_p)

_access = _bind("getCXXAccessSpecifier", c_int, Cursor)
_availability = _bind("getCursorAvailability", c_int, Cursor)
_c_string = _bind("getCString", c_char_p, _Text)
_create_index = _bind("createIndex", c_void_p, c_int, c_int)
_diagnostic = _bind("getDiagnostic", c_void_p, c_void_p, c_uint)
_diagnostic_count = _bind("getNumDiagnostics", c_uint, c_void_p)
_display_name = _bind("getCursorDisplayName", _Text, Cursor)
_dispose_string = _bind("disposeString", None, _Text)
_expansion_location = _bind("getExpansionLocation", None, _Location, *[c_void_p] * 4)
_file_name = _bind("getFileName", _Text, c_void_p)
_format_diagnostic = _bind("formatDiagnostic", _Text, c_void_p, c_uint)
_is_const = _bind("CXXMethod_isConst", c_uint, Cursor)
_is_inline_namespace = _bind("Cursor_isInlineNamespace", c_uint, Cursor)
_kind_spelling = _bind("getCursorKindSpelling", _Text, c_int)
_location = _bind("getCursorLocation", _Location, Cursor)
_parse = _bind(
    "parseTranslationUnit",
    c_void_p,
    *(c_void_p, c_char_p, POINTER(c_char_p), c_int, c_void_p, c_uint, c_uint),
)
_referenced = _bind("getCursorReferenced", Cursor, Cursor)
_root = _bind("getTranslationUnitCursor", Cursor, c_void_p)
_save = _bind("saveTranslationUnit", c_int, c_void_p, c_char_p, c_uint)
_severity = _bind("getDiagnosticSeverity", c_int, c_void_p)
_unit_of = _bind("Cursor_getTranslationUnit", c_void_p, Cursor)
_usr = _bind("getCursorUSR", _Text, Cursor)
_visit_children = _bind("visitChildren", c_uint, Cursor, _Visitor, c_void_p)

# Once, since it sets up LLVM's globals, and parsing may run on several threads. The 1 leaves a
# precompiled header's declarations out of the trees that use it.
_INDEX = _create_index(1, 0)
