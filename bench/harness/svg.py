"""Parts of charts, as SVG."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

BLUE, LIGHT_BLUE, GREY, ORANGE = "#1c64b4", "#74a9e0", "#adb5bd", "#d1600f"
ROW_HEIGHT = 18


class Bar(NamedTuple):
    name: str
    length: float
    label: str
    colour: str


def text(x: float, y: float, words: str, style: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" {style}'.strip()
    return f"<text {place}>{escape(words, quote=False)}</text>"


def bar_panel(x: float, y: float, title: str, bars: Sequence[Bar], name_width: int) -> list[str]:
    """A title at (x, y), and the bars in rows under it."""
    parts = [text(x + 10, y, title, 'font-weight="bold"')]
    left = x + name_width
    for row, bar in enumerate(bars, 1):
        line = y + ROW_HEIGHT * row
        parts += [
            text(left - 5, line, bar.name, 'text-anchor="end"'),
            f'<rect x="{left}" y="{line - 11}" width="{bar.length:.1f}" height="14" '
            f'fill="{bar.colour}"/>',
            text(left + bar.length + 4, line, bar.label),
        ]
    return parts


def picture(width: int, height: int, font_size: int, parts: Iterable[str]) -> str:
    size = f'width="{width}" height="{height}"'
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {size} '
        f'font-family="sans-serif" font-size="{font_size}">'
    )
    return "\n".join([start, f'<rect {size} fill="white"/>', *parts, "</svg>", ""])
