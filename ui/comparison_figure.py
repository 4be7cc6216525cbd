"""A channel or a pair in the reference and in one cycle: overlaid, side by side, and the inputs."""

from dataclasses import dataclass
from typing import Any

from rigwatch.core.actions.traces import Comparison, CycleTraces, Line
from rigwatch.ui import figures
from rigwatch.ui.components import packed
from rigwatch.ui.components.chart import Figure

_WHOLE, _LEFT, _RIGHT = [0.0, 1.0], [0.0, 0.49], [0.51, 1.0]
_OVERLAY_PX, _BESIDE_PX, _INPUT_PX, _GAP_PX = 200, 130, 56, 44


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


def time_unit(comparison: Comparison) -> tuple[str, float]:
    """A name, and the seconds in it."""
    if comparison.duration_s is None:
        return "row", 1.0
    return ("min", 60.0) if comparison.duration_s > 900 else ("s", 1.0)


def comparison_figure(comparison: Comparison, window_s: tuple[float, float] | None) -> Figure:
    rows = _rows(comparison)
    extents, height = figures.stacked([height for height, _ in rows], _GAP_PX)
    unit, seconds = time_unit(comparison)
    layout: dict[str, Any] = {
        "height": height,
        "margin": figures.MARGIN,
        "legend": figures.LEGEND,
        "hovermode": "x unified",
        "annotations": [],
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
        rows.append((_OVERLAY_PX, [_Panel(title, _WHOLE, overlaid)]))
        if reference:
            left = _Panel(healthy[0].name, _LEFT, [estimate(reference, channel.id), *healthy])
            right = _Panel(chosen[0].name, _RIGHT, [estimate(cycle, channel.id), *chosen])
            rows.append((_BESIDE_PX, [left, right]))
    for channel in comparison.inputs:
        curve = _Curve(cycle.readings.get(channel.id), "", figures.TEAL)
        title = f"Input: {figures.label(channel.name, channel.unit)}"
        rows.append((_INPUT_PX, [_Panel(title, _WHOLE, [curve])]))
    return rows
