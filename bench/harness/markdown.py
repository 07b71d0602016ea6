"""Blocks of Markdown."""

import textwrap
from collections.abc import Iterable, Sequence

WIDTH = 100


def paragraph(text: str, indent: str = "") -> str:
    return textwrap.fill(
        " ".join(text.split()),
        WIDTH,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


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
