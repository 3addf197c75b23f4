"""Small vector charts for print, as SVG text. Sizes are in points.

A report has a dozen simple charts, and importing a plotting library would take longer than all the rest.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from sdx_core.figures.style import INK, MUTED, padded

RULE = "#c5ccd3"
SHADE = "#e9ecef"
TEXT_SIZE = 7.5

_ARM = 0.38
_CROSS = [(_ARM, 1), (_ARM, _ARM), (1, _ARM), (1, -_ARM), (_ARM, -_ARM), (_ARM, -1)]
_CROSS += [(-x, -y) for x, y in _CROSS]


def _ring(corners: int, radii: Sequence[float] = (1.2,), turn: float = 0) -> list[tuple[float, float]]:
    angles = (2 * math.pi * (corner + turn) / corners for corner in range(corners))
    return [
        (radii[index % len(radii)] * math.sin(angle), -radii[index % len(radii)] * math.cos(angle))
        for index, angle in enumerate(angles)
    ]


# Under Plotly's names, so that a class has the same shape on the screen and on paper.
_SHAPES = {
    "square": _ring(4, turn=0.5),
    "diamond": _ring(4, (1.3,)),
    "triangle-up": _ring(3, (1.35,)),
    "triangle-down": _ring(3, (1.35,), turn=0.5),
    "triangle-right": _ring(3, (1.35,), turn=0.75),
    "triangle-left": _ring(3, (1.35,), turn=0.25),
    "pentagon": _ring(5),
    "hexagon": _ring(6, (1.1,)),
    "star": _ring(10, (1.45, 0.62)),
    "cross": [(1.15 * x, 1.15 * y) for x, y in _CROSS],
    "x": [(0.8 * (x - y), 0.8 * (x + y)) for x, y in _CROSS],
}


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    title: str = ""
    ticks: Mapping[float, str] | None = None  # round numbers if None

    @classmethod
    def around(cls, values: Iterable[float], title: str = "") -> "Axis":
        return cls(*padded(np.fromiter(values, float)), title)

    def labels(self, room: float) -> Mapping[float, str]:
        if self.ticks is not None:
            return self.ticks
        rough = (self.high - self.low) / max(min(room / 24, 7), 4)
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return {count * step: f"{count * step:g}".replace("-", "−") for count in counts}


def text_width(text: str) -> float:
    """Enough room for `text` at TEXT_SIZE."""
    return sum(0.58 if letter.isupper() else 0.45 for letter in text) * TEXT_SIZE


class Chart:
    """Draws in the order of the calls. Positions are in the axes' units; those not finite are left out."""

    def __init__(self, width: float, height: float, x: Axis, y: Axis, left: float = 30, top: float = 4):
        self.width, self.height, self.x, self.y = width, height, x, y
        self.left, self.right = left, width - 4
        self.top, self.bottom = top, height - (23 if x.title else 13)
        self._parts: list[str] = []

    def _at(self, x: float, y: float) -> tuple[float, float]:
        across = (x - self.x.low) / (self.x.high - self.x.low)
        up = (y - self.y.low) / (self.y.high - self.y.low)
        return self.left + across * (self.right - self.left), self.bottom + up * (self.top - self.bottom)

    def _places(self, xs: Iterable[float], ys: Iterable[float]) -> list[tuple[float, float]]:
        return [self._at(x, y) for x, y in zip(xs, ys, strict=True) if math.isfinite(x + y)]

    def _path(self, outline: str, fill: str, stroke: str, weight: float, extra: str = "") -> None:
        if outline:
            self._parts.append(
                f'<path d="{outline}" fill="{fill}" stroke="{stroke}" stroke-width="{weight}" {extra}/>'
            )

    def line(
        self,
        xs: Iterable[float],
        ys: Iterable[float],
        colour: str = INK,
        weight: float = 0.8,
        dashed: bool = False,
    ) -> None:
        dashes = 'stroke-dasharray="2.5 1.8"' if dashed else ""
        self._path(_outline(self._places(xs, ys)), "none", colour, weight, dashes)

    def box(self, xs: Sequence[float], ys: Sequence[float], fill: str, stroke: str = "none") -> None:
        (left, right), (low, high) = xs, ys
        corners = self._places((left, right, right, left), (low, low, high, high))
        if len(corners) == 4:
            self._path(f"{_outline(corners)}Z", fill, stroke, 0.6)

    def points(
        self,
        xs: Iterable[float],
        ys: Iterable[float],
        colour: str,
        shape: str = "circle",
        size: float = 1.8,
        rim: str = "none",
    ) -> None:
        """`shape` is a Plotly symbol; one ending in -open is hollow."""
        places = {(round(x, 1), round(y, 1)) for x, y in self._places(xs, ys)}
        outline = "".join(_marker(x, y, shape.removesuffix("-open"), size) for x, y in sorted(places))
        if shape.endswith("-open"):
            self._path(outline, "none", colour, 0.5)
        else:
            self._path(outline, colour, rim, 0.7, 'fill-opacity="0.8"' if rim == "none" else "")

    def label(
        self,
        x: float,
        y: float,
        text: str,
        anchor: str = "middle",
        rise: float = 0,
        shift: float = 0,
        bold: bool = False,
    ) -> None:
        """`rise` and `shift` move it up and to the right, in points."""
        across, down = self._at(x, y)
        label = _text(across + shift, down - rise, text, anchor, INK)
        self._parts.append(f'<g font-weight="600">{label}</g>' if bold else label)

    def svg(self) -> str:
        frame = []
        for value, text in self.x.labels(self.right - self.left).items():
            x, _ = self._at(value, self.y.low)
            frame.append(f'<path d="M{x:.1f} {self.bottom}v2.5" stroke="{MUTED}" stroke-width="0.5"/>')
            frame.append(_text(x, self.bottom + 7.5, text, "middle"))
        for value, text in self.y.labels(self.bottom - self.top).items():
            lines = text.split("\n")
            first = self._at(self.x.low, value)[1] - TEXT_SIZE * (len(lines) - 1) / 2
            frame += [
                _text(self.left - 4, first + TEXT_SIZE * row, line, "end") for row, line in enumerate(lines)
            ]
        frame.append(_text((self.left + self.right) / 2, self.bottom + 17.5, self.x.title, "middle"))
        if self.y.title:
            title = _text(-(self.top + self.bottom) / 2, 4, self.y.title, "middle")
            frame.append(f'<g transform="rotate(-90)">{title}</g>')
        corner = f"M{self.left} {self.top}V{self.bottom}H{self.right}"
        frame.append(f'<path d="{corner}" fill="none" stroke="{MUTED}" stroke-width="0.5"/>')
        return _document(self.width, self.height, [*self._parts, *frame])


def swatch(colour: str, shape: str) -> str:
    """One marker, for a legend."""
    fill = "none" if shape.endswith("-open") else colour
    outline = _marker(4, 4, shape.removesuffix("-open"), 2.4)
    return _document(8, 8, [f'<path d="{outline}" fill="{fill}" stroke="{colour}" stroke-width="0.6"/>'])


def _outline(places: Iterable[tuple[float, float]]) -> str:
    steps = "L".join(f"{x:.2f} {y:.2f}" for x, y in places)
    return steps and f"M{steps}"


def _marker(x: float, y: float, shape: str, size: float) -> str:
    if shape not in _SHAPES:
        arc = f"a{size} {size} 0 1 0"
        return f"M{x - size:.2f} {y}{arc} {2 * size} 0{arc} {-2 * size} 0Z"
    return f"{_outline((x + size * dx, y + size * dy) for dx, dy in _SHAPES[shape])}Z"


def _text(x: float, y: float, text: str, anchor: str, colour: str = MUTED) -> str:
    """Centred on `y`."""
    place = f'x="{x:.1f}" y="{y + 0.33 * TEXT_SIZE:.1f}" text-anchor="{anchor}"'
    return text and f'<text {place} fill="{colour}">{escape(text)}</text>'


def _document(width: float, height: float, parts: list[str]) -> str:
    size = f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}"'
    font = f'font-family="Source Sans Pro" font-size="{TEXT_SIZE}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>{"".join(parts)}</svg>'
