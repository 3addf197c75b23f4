"""The screen's figures, drawn for paper from the same data."""

import math
from collections.abc import Sequence

import pandas as pd

from sdx_core.figures.strips import THIS_CASE, Lane, Spread, Strip, capitalised, group_marks, jitter
from sdx_core.figures.style import CASE, INK, MUTED, OTHER
from sdx_core.references.reference import Reference
from sdx_core.report.chart import RULE, SHADE, TEXT_SIZE, Axis, Chart, swatch, text_width

_MAX_BOXES = 3  # more groups than this in one lane get only lines
_CASE_ROW = 1.0  # lanes go down from 0


def strip_chart(strip: Strip, width: float, row_height: float, label_room: float, title: bool = False) -> str:
    """With no `label_room` the lanes go unnamed, beside a chart that names them."""
    low, high = strip.limits()
    names = {
        -float(row): _wrapped(lane.label, label_room, row_height) for row, lane in enumerate(strip.lanes)
    }
    if strip.shared:
        names[_CASE_ROW] = THIS_CASE
    top = _CASE_ROW + 0.6 if strip.shared else 0.5
    rows = Axis(0.5 - len(strip.lanes), top, ticks=names if label_room else {})
    height = row_height * (rows.high - rows.low) + 25
    values = Axis(low, high, "" if title else strip.axis)
    chart = Chart(width, height, values, rows, left=label_room + 6, top=12 if title else 2)
    if title:
        chart.label(
            (low + high) / 2, top, _fitted(strip.title.removeprefix("hsa-"), width), rise=5, bold=True
        )

    spans = [(lane, (-row - 0.44, -row + 0.44)) for row, lane in enumerate(strip.lanes)]
    if strip.shared:
        spans = [(strip.lanes[0], (rows.low, 0.5))]
    for lane, span in spans:
        for zone in lane.zones:
            fill = _tint(strip.colours[zone.label], 0.06) if zone.label else SHADE
            chart.box((max(zone.low, low), min(zone.high, high)), span, fill)
        for edge in sorted({edge for zone in lane.zones for edge in zone[:2]}):
            chart.line((edge, edge), span, MUTED, 0.6, dashed=True)
    for row, lane in enumerate(strip.lanes):
        # A lane of its own keeps its upper part for the case.
        _draw_cohort(chart, lane, *((-row, 0.7) if strip.shared else (-row - 0.17, 0.46)))
    for lane, (bottom, upper) in spans:
        y = _CASE_ROW if strip.shared else upper - 0.18
        if lane.case is None:
            chart.label((low + high) / 2, y, "not measured")
            continue
        chart.line((lane.case, lane.case), (bottom, y), INK, 1)
        chart.points([lane.case], [y], CASE.colour, CASE.symbol, 4, rim="white")
        side = -1 if lane.case > (low + high) / 2 else 1
        anchor = "end" if side < 0 else "start"
        chart.label(lane.case, y, number(lane.case), anchor, shift=7 * side, bold=True)
    return chart.svg()


def strip_legend(strip: Strip) -> list[tuple[str, str]]:
    """Needed where the lanes are scores, not groups."""
    spreads = () if strip.shared else strip.lanes[0].spreads
    names = {spread.mark: "Other" if spread.mark == OTHER else spread.group for spread in spreads}
    return [(swatch(*mark), _fitted(name, 200)) for mark, name in names.items()]


def _draw_cohort(chart: Chart, lane: Lane, row: float, depth: float) -> None:
    ordered = sorted(enumerate(lane.spreads), key=lambda item: item[1].mark != OTHER)
    for place, spread in ordered:
        if spread.names is None:
            thickness = depth / len(lane.spreads)
            half = 0.42 * thickness if len(lane.spreads) <= _MAX_BOXES else 0
            _draw_quantiles(chart, spread, row + depth / 2 - thickness * (place + 0.5), half)
        else:
            offsets = 0.85 * depth * jitter(len(spread.values), place)
            size = 1.1 if spread.mark == OTHER else 1.5
            chart.points(spread.values.tolist(), (row + offsets).tolist(), *spread.mark, size)


def _draw_quantiles(chart: Chart, spread: Spread, y: float, half: float) -> None:
    lowest, first, median, third, highest = spread.values.tolist()
    colour = spread.mark.colour
    chart.line((lowest, highest), (y, y), colour, 0.6 if half else 0.3)
    if half:
        chart.box((first, third), (y - half, y + half), _tint(colour, 0.25), colour)
    chart.points([median], [y], *spread.mark, 1.1 if spread.mark == OTHER else 1.6)


def marker_charts(strips: Sequence[Strip], width: float, columns: int = 4) -> list[list[str]]:
    """Rows of charts; the first of each row names the groups."""
    room = min(max(text_width(lane.label) for lane in strips[0].lanes), 140)
    each = (width - room) / columns
    row_height = min(13, max(8, 120 / len(strips[0].lanes)))
    return [
        [
            strip_chart(strip, each + (0 if column else room), row_height, 0 if column else room, title=True)
            for column, strip in enumerate(strips[start : start + columns])
        ]
        for start in range(0, len(strips), columns)
    ]


def drivers_chart(pushes: pd.Series, label: str, colour: str, width: float) -> str:
    names = [str(name).removeprefix("hsa-") for name in pushes.index]
    room = min(max(map(text_width, names)), 80)
    rows = Axis(0.4 - len(names), 0.6, ticks={-row: _fitted(name, room) for row, name in enumerate(names)})
    reach = 0.25 * float(pushes.abs().max()) or 1.0
    ends = [0.0, *(push + math.copysign(reach, push) for push in pushes)]
    title = _fitted(f"Push towards {label}", width - room)
    chart = Chart(width, 9.5 * len(names) + 28, Axis.around(ends, title), rows, left=room + 6)
    for row, push in enumerate(pushes.tolist()):
        chart.box((0, push), (-row - 0.32, -row + 0.32), colour if push > 0 else RULE)
        side = math.copysign(1, push)
        chart.label(push, -row, number(push), "start" if side > 0 else "end", shift=2 * side)
    chart.line((0, 0), (rows.low, rows.high), MUTED, 0.6)
    return chart.svg()


def map_chart(
    reference: Reference, points: pd.DataFrame, width: float, height: float
) -> tuple[str, list[tuple[str, str]]]:
    """The chart and its legend. `points` as `case_data.map_points` gives them."""
    assert reference.cohort.map is not None
    marks, groups = group_marks(reference), reference.cohort.groups
    x, y = (
        Axis.around(points[name], f"Component {index + 1} ({reference.cohort.map.variance[index]:.0%})")
        for index, name in enumerate("xy")
    )
    chart = Chart(width, height, x, y)
    members = dict(list(points.groupby("member")))
    case = members.pop(-1, None)
    for member in sorted(members, key=lambda member: (marks[member] != OTHER, -member)):
        rows, mark = members[member], marks[member]
        chart.points(rows["x"], rows["y"], mark.colour, mark.symbol, 1.1 if mark == OTHER else 1.7)
    entries = [(marks[member], capitalised(groups[member].label)) for member in members]
    legend = [(swatch(*mark), _fitted(label, 150)) for mark, label in entries if mark != OTHER]
    if len(legend) < len(entries):
        legend.append((swatch(*OTHER), "Other groups"))
    if case is not None:
        chart.points(case["x"], case["y"], CASE.colour, CASE.symbol, 5.5, rim="white")
        legend.insert(0, (swatch(*CASE), THIS_CASE))
    return chart.svg(), legend


def number(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def _wrapped(text: str, room: float, height: float) -> str:
    """On as many lines as fit in `height`."""
    lines = [""]
    for word in text.split():
        is_full = lines[-1] and text_width(f"{lines[-1]} {word}") > room
        if is_full and (len(lines) + 1) * TEXT_SIZE <= height + 1:
            lines.append(word)
        else:
            lines[-1] = f"{lines[-1]} {word}".lstrip()
    return "\n".join(_fitted(line, room) for line in lines)


def _fitted(text: str, room: float) -> str:
    """Cut to fit, keeping a closing count such as " · 12"."""
    if text_width(text) <= room:
        return text
    name, dot, count = text.rpartition(" · ")
    name, tail = (name, dot + count) if dot else (text, "")
    while name and text_width(f"{name}…{tail}") > room:
        name = name[:-1]
    return f"{name.rstrip()}…{tail}"


def _tint(colour: str, strength: float) -> str:
    """Mixed with white: printers differ on transparency."""
    return "#" + bytes(round(255 - strength * (255 - part)) for part in bytes.fromhex(colour[1:])).hex()
