"""Draws speed ratios as an SVG bar chart. It has no background, and its colours suit light and dark pages."""

import math
from collections.abc import Mapping
from html import escape

WIDTH = 640
LEFT, RIGHT, TOP = 150, 56, 48
ROW = 18
TEXT, FASTER, SLOWER = "#768390", "#2f81f7", "#db6d28"


def bar_chart(title: str, ratios: Mapping[str, float]) -> str:
    """Bars start at 1x on a logarithmic axis, so that twice as fast and half as fast look equally far."""
    low = math.floor(math.log2(min(1, *ratios.values())))
    high = math.ceil(math.log2(max(2, *ratios.values())))
    bottom = TOP + ROW * len(ratios)

    def x(ratio: float) -> float:
        return round(LEFT + (math.log2(ratio) - low) / (high - low) * (WIDTH - LEFT - RIGHT), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {bottom + 6}" role="img" '
        f'font-family="sans-serif" font-size="12" fill="{TEXT}">',
        f"<title>{escape(title)}</title>",
        f'<text x="{WIDTH // 2}" y="16" text-anchor="middle" font-size="14" font-weight="bold">{escape(title)}</text>',
    ]
    for tick in (2.0**power for power in range(low, high + 1)):
        opacity = 1 if tick == 1 else 0.25
        parts += [
            f'<path d="M{x(tick)} {TOP - 4}V{bottom}" stroke="{TEXT}" stroke-opacity="{opacity}"/>',
            f'<text x="{x(tick)}" y="{TOP - 9}" text-anchor="middle">{tick:g}x</text>',
        ]
    for row, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y = TOP + ROW * row
        start, end = sorted((x(1), x(ratio)))
        colour = FASTER if ratio >= 1 else SLOWER
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 12}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{start}" y="{y + 2}" width="{end - start:.1f}" height="{ROW - 5}" fill="{colour}"/>',
            f'<text x="{end + 5:.1f}" y="{y + 12}">{ratio:.2f}x</text>',
        ]
    return "\n".join([*parts, "</svg>", ""])
