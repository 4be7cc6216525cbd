"""A channel or a pair in the reference and in one cycle: overlaid, side by side, and the inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rigwatch.core.actions.traces import Channel, Comparison, CycleTraces, Line
from rigwatch.ui import figures
from rigwatch.ui.components import packed
from rigwatch.ui.components.chart import Figure

_WHOLE, _LEFT, _RIGHT = [0.0, 1.0], [0.0, 0.49], [0.51, 1.0]
_OVERLAY_PX, _DIFFERENCE_PX, _BESIDE_PX, _INPUT_PX, _GAP_PX = 200, 80, 130, 56, 44


@dataclass(frozen=True)
class _Curve:
    line: Line | None
    name: str
    colour: str
    dash: str = "solid"


@dataclass(frozen=True)
class _Panel:
    title: str
    extent: list[float]
    curves: list[_Curve]
    channel: Channel | None = None
    """Set where the panel shows that channel's band and limits."""
    from_zero: bool = False


def time_unit(comparison: Comparison) -> tuple[str, float]:
    """A name, and the seconds in it."""
    if comparison.duration_s is None:
        return "row", 1.0
    return ("min", 60.0) if comparison.duration_s > 900 else ("s", 1.0)


def comparison_figure(
    comparison: Comparison, window_s: tuple[float, float] | None, is_brief: bool = False
) -> Figure:
    """The brief one leaves out the side-by-side panels."""
    rows = [row for row in _rows(comparison) if not is_brief or len(row[1]) == 1]
    extents, height = figures.stacked([height for height, _ in rows], _GAP_PX)
    unit, seconds = time_unit(comparison)
    layout: dict[str, Any] = {
        "height": height,
        "margin": figures.MARGIN,
        "legend": figures.LEGEND,
        "hovermode": "x unified",
        "annotations": [],
        "shapes": [],
    }
    data, in_legend = [], {""}
    panels = [(row, panel) for row, (_, own) in enumerate(rows) for panel in own]
    for at, (row, panel) in enumerate(panels):
        own = figures.axis_suffix(at)
        x_axis: dict[str, Any] = {
            "domain": panel.extent,
            "anchor": f"y{own}",
            "hoverformat": ".6~g",
        }
        y_axis = {"domain": extents[row], "anchor": f"x{own}", "fixedrange": True, "nticks": 5}
        if panel.from_zero:
            y_axis |= {"rangemode": "tozero", "zeroline": True, "zerolinecolor": figures.GREY}
        if at:
            x_axis["matches"] = "x"
        if window_s:
            x_axis["range"] = [edge / seconds for edge in window_s]
        if panel.extent is _RIGHT:
            y_axis |= {"matches": f"y{figures.axis_suffix(at - 1)}", "showticklabels": False}
        if row == len(rows) - 1:
            x_axis["title"] = {"text": f"Time in the cycle [{unit}]"}
        layout[f"xaxis{own}"], layout[f"yaxis{own}"] = x_axis, y_axis
        layout["annotations"].append(
            figures.panel_title(panel.title, panel.extent[0], extents[row][1])
        )
        if channel := panel.channel:
            layout["shapes"] += figures.limit_lines((channel.low_limit, channel.high_limit), own)
            if channel.id in comparison.bands:
                time_s, low, high = comparison.bands[channel.id]
                near = _near(time_s, window_s)
                data.append(
                    figures.band(time_s[near] / seconds, low[near], high[near], own, at == 0)
                )
        for curve in panel.curves:
            if curve.line is None:
                continue
            data.append(
                {
                    "x": packed(curve.line[0] / seconds),
                    "y": packed(curve.line[1]),
                    "xaxis": f"x{own}",
                    "yaxis": f"y{own}",
                    "mode": "lines",
                    "line": {"color": curve.colour, "width": 1.4, "dash": curve.dash},
                    "name": curve.name,
                    "legendgroup": curve.name,
                    "showlegend": curve.name not in in_legend,
                    "yhoverformat": ".6~g",
                }
            )
            in_legend.add(curve.name)
    return {"data": data, "layout": layout}


def _near(time_s: np.ndarray, window_s: tuple[float, float] | None) -> slice:
    """Points outside the window would still stretch the vertical axis."""
    first, last = np.searchsorted(time_s, window_s) if window_s else (0, len(time_s))
    return slice(max(0, first - 1), last + 1)


def _rows(comparison: Comparison) -> list[tuple[int, list[_Panel]]]:
    cycle, reference, other = comparison.cycle, comparison.reference, comparison.other

    def readings(
        traces: CycleTraces | None, channel_id: int, kind: str, colour: str
    ) -> list[_Curve]:
        if traces is None:
            return []
        return [_Curve(traces.readings.get(channel_id), kind.format(traces.number), colour)]

    def estimate(traces: CycleTraces, channel_id: int) -> _Curve:
        return _Curve(traces.estimates.get(channel_id), "Model's estimate", figures.ORANGE)

    rows = []
    for channel in comparison.channels:
        healthy = readings(reference, channel.id, "Reference (cycle {})", figures.GREY)
        chosen = readings(cycle, channel.id, "Cycle {}", figures.BLUE)
        overlaid = (
            healthy + readings(other, channel.id, "Overlay: cycle {}", figures.PURPLE) + chosen
        )
        title = f"<b>{figures.label(channel.name, channel.unit)}</b>"
        rows.append((_OVERLAY_PX, [_Panel(title, _WHOLE, overlaid, channel)]))
        if channel.id in comparison.differences:
            curve = _Curve(comparison.differences[channel.id], "", figures.BLUE)
            rows.append(
                (
                    _DIFFERENCE_PX,
                    [
                        _Panel(
                            "Difference from the reference cycle", _WHOLE, [curve], from_zero=True
                        )
                    ],
                )
            )
        if reference:
            left = _Panel(healthy[0].name, _LEFT, [estimate(reference, channel.id), *healthy])
            right = _Panel(chosen[0].name, _RIGHT, [estimate(cycle, channel.id), *chosen])
            rows.append((_BESIDE_PX, [left, right]))
    for channel in comparison.inputs:
        curve = _Curve(cycle.readings.get(channel.id), "", figures.TEAL)
        title = f"Input: {figures.label(channel.name, channel.unit)}"
        rows.append((_INPUT_PX, [_Panel(title, _WHOLE, [curve])]))
    return rows
