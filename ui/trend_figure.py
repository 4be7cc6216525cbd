"""Each channel's mean, minimum and maximum, cycle by cycle."""

from typing import Any

import numpy as np

from rigwatch.core.actions.trends import Trends
from rigwatch.ui import figures
from rigwatch.ui.components import packed
from rigwatch.ui.components.chart import Figure

_GAP_PX = 46
_MOST_CYCLES_WITH_MARKERS = 60


def trend_figure(trends: Trends, by_hours: bool, with_range: bool) -> Figure:
    x = trends.hours if by_hours and trends.hours is not None else trends.numbers
    count = len(trends.channels)
    extents, height = figures.stacked([max(120, 400 // count)] * count, _GAP_PX)
    layout: dict[str, Any] = {
        "height": height,
        "margin": figures.MARGIN,
        "legend": figures.LEGEND | {"traceorder": "normal"},
        "hovermode": "x unified",
        "annotations": [],
        "shapes": [],
    }
    data = []
    for at, trend in enumerate(trends.channels):
        own = figures.axis_suffix(at)
        x_axis: dict[str, Any] = {"anchor": f"y{own}", "hoverformat": ".6~g"}
        if at:
            x_axis["matches"] = "x"
        if at == count - 1:
            x_axis["title"] = {"text": "Cycle" if x is trends.numbers else "Hours run"}
        layout[f"xaxis{own}"] = x_axis
        layout[f"yaxis{own}"] = {"domain": extents[at], "anchor": f"x{own}", "fixedrange": True}
        title = f"<b>{figures.label(trend.name, trend.unit)}</b>"
        layout["annotations"].append(figures.panel_title(title, 0, extents[at][1]))
        lines = [("Mean", trend.mean, {"color": figures.BLUE, "width": 2})]
        if with_range:
            lines.insert(0, ("Maximum", trend.maximum, {"color": figures.TEAL, "width": 1}))
            lines.append(("Minimum", trend.minimum, {"color": figures.PURPLE, "width": 1}))
        level = np.full(len(x), trend.reference_mean)
        lines.append(("Reference mean", level, {"color": figures.GREY, "width": 1, "dash": "dash"}))
        data += [
            {
                "x": packed(x),
                "y": packed(values),
                "xaxis": f"x{own}",
                "yaxis": f"y{own}",
                "mode": "lines+markers"
                if len(x) <= _MOST_CYCLES_WITH_MARKERS and values is not level
                else "lines",
                "line": line,
                "name": name,
                "legendgroup": name,
                "showlegend": at == 0,
                "yhoverformat": ".6~g",
            }
            for name, values, line in lines
        ]
    layout["shapes"] = _reference_bands(x, trends.in_reference)
    return {"data": data, "layout": layout}


def _reference_bands(x: np.ndarray, in_reference: np.ndarray) -> list[dict[str, Any]]:
    edges = np.flatnonzero(np.diff(in_reference, prepend=False, append=False)).reshape(-1, 2)
    half_step = float(np.median(np.diff(x))) / 2 if len(x) > 1 else 0.5
    return [
        {
            "type": "rect",
            "x0": float(x[first]) - half_step,
            "x1": float(x[stop - 1]) + half_step,
            "y0": 0,
            "y1": 1,
            "yref": "paper",
            "fillcolor": "rgba(135,147,161,0.15)",
            "line": {"width": 0},
            "layer": "below",
            "name": "Reference cycles",
            "showlegend": at == 0,
        }
        for at, (first, stop) in enumerate(edges)
    ]
