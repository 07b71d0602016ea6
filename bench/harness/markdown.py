"""Blocks of Markdown."""

import re
import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 100


def paragraph(text: str, indent: str = "") -> str:
    """Wraps it afresh, but never inside code."""
    glued = re.sub(r"`[^`]*`", lambda code: code[0].replace(" ", "\0"), " ".join(text.split()))
    lines = textwrap.fill(
        glued, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return lines.replace("\0", " ")


def bullets(items: Iterable[str]) -> str:
    return "\n".join(paragraph(f"- {item}", indent="  ") for item in items)


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A short row ends in empty cells."""

    def line(cells: Sequence[str]) -> str:
        padded = [*cells, *[""] * (len(heads) - len(cells))]
        return "|" + "".join(f" {cell} |" if cell else " |" for cell in padded)

    return "\n".join(map(line, [heads, ["---"] * len(heads), *rows]))


def document(blocks: Iterable[str]) -> str:
    return "\n\n".join(blocks) + "\n"
