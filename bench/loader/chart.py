"""Draws step times as SVG."""

import math

from harness import svg

WIDTH, HEIGHT = 760, 320
LEFT, RIGHT, TOP, BOTTOM = 56, 16, 40, 44
COLOURS = [svg.BLUE, svg.ORANGE]


def step_chart(series: dict[str, list[float]], steps_per_epoch: int) -> str:
    steps = max(len(seconds) for seconds in series.values())
    longest = max(max(seconds) for seconds in series.values())
    unit = 10.0 ** math.floor(math.log10(longest / 5))
    tick = next(unit * size for size in (1, 2, 5, 10) if longest / (unit * size) <= 6)
    ticks = math.ceil(longest / tick)

    def x(step: float) -> float:
        return round(LEFT + (step + 0.5) / steps * (WIDTH - LEFT - RIGHT), 1)

    def y(seconds: float) -> float:
        return round(HEIGHT - BOTTOM - seconds / (ticks * tick) * (HEIGHT - TOP - BOTTOM), 1)

    def text(at: tuple[float, float], words: str, anchor: str, colour: str = "#333") -> str:
        return svg.text(*at, words, f'text-anchor="{anchor}" fill="{colour}"')

    parts = [text((8, 22), "seconds for a batch", "start")]
    for level in (i * tick for i in range(ticks + 1)):
        parts.append(f'<path d="M{LEFT} {y(level)}H{WIDTH - RIGHT}" stroke="#ddd"/>')
        parts.append(text((LEFT - 8, y(level) + 4), f"{level:g}", "end"))
    for epoch, first in enumerate(range(0, steps, steps_per_epoch)):
        parts.append(f'<path d="M{x(first - 0.5)} {TOP}V{y(0)}" stroke="#999"/>')
        middle = x(first + (steps_per_epoch - 1) / 2)
        parts.append(text((middle, y(0) + 22), f"epoch {epoch}", "middle"))
    for i, (name, seconds) in enumerate(series.items()):
        points = [(x(step), y(value)) for step, value in enumerate(seconds)]
        line = " ".join(f"{a},{b}" for a, b in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{COLOURS[i]}"/>')
        parts += [f'<circle cx="{a}" cy="{b}" r="3" fill="{COLOURS[i]}"/>' for a, b in points]
        parts.append(text((400 + 120 * i, 22), f"● {name}", "start", COLOURS[i]))
    return svg.picture(WIDTH, HEIGHT, 13, parts)
