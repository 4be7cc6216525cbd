"""Each channel's mean, minimum and maximum, cycle by cycle."""

from typing import Any

import numpy as np

from rigwatch.core.actions.trends import Trends
from rigwatch.ui import figures
from rigwatch.ui.components import packed
from rigwatch.ui.components.chart import Figure

_GAP_PX = 46
# In multiples of the usual readings.
_WILD = 20
_MOST_CYCLES_WITH_MARKERS = 60


def trend_figure(
    trends: Trends,
    by_hours: bool,
    with_range: bool,
    marked: tuple[int, int] | None = None,
    height_px: int = 400,
) -> Figure:
    """`marked` is the first and last cycle of a finding."""
    x = trends.hours if by_hours and trends.hours is not None else trends.numbers
    count = len(trends.channels) + (trends.severity is not None)
    extents, height = figures.stacked([max(120, height_px // count)] * count, _GAP_PX)
    layout: dict[str, Any] = {
        "height": height,
        "margin": figures.MARGIN,
        "legend": figures.LEGEND | {"traceorder": "normal"},
        "hovermode": "x unified",
        "annotations": [],
        "shapes": [],
    }
    titles = [f"<b>{figures.label(trend.name, trend.unit)}</b>" for trend in trends.channels]
    for at, title in enumerate([*titles, "Its severity"][:count]):
        own = figures.axis_suffix(at)
        x_axis: dict[str, Any] = {"anchor": f"y{own}", "hoverformat": ".6~g"}
        if at:
            x_axis["matches"] = "x"
        if at == count - 1:
            x_axis["title"] = {"text": "Cycle" if x is trends.numbers else "Hours run"}
        layout[f"xaxis{own}"] = x_axis
        layout[f"yaxis{own}"] = {"domain": extents[at], "anchor": f"x{own}", "fixedrange": True}
        layout["annotations"].append(figures.panel_title(title, 0, extents[at][1]))

    data = []
    for at, trend in enumerate(trends.channels):
        own = figures.axis_suffix(at)
        lines = [("Mean", trend.mean, {"color": figures.BLUE, "width": 2})]
        if with_range:
            lines.insert(0, ("Maximum", trend.maximum, {"color": figures.TEAL, "width": 1}))
            lines.append(("Minimum", trend.minimum, {"color": figures.PURPLE, "width": 1}))
        layout[f"yaxis{own}"] |= _without_wild_values(np.array([values for _, values, _ in lines]))
        low, high = (np.full(2, end) for end in trend.reference_range)
        data.append(figures.band(x[[0, -1]], low, high, own, at == 0))
        layout["shapes"] += figures.limit_lines(trend.limits, own)
        data += [
            {
                "x": packed(x),
                "y": packed(values),
                "xaxis": f"x{own}",
                "yaxis": f"y{own}",
                "mode": "lines+markers" if len(x) <= _MOST_CYCLES_WITH_MARKERS else "lines",
                "line": line,
                "name": name,
                "legendgroup": name,
                "showlegend": at == 0,
                "yhoverformat": ".6~g",
            }
            for name, values, line in lines
        ]
    if trends.severity is not None:
        own = figures.axis_suffix(count - 1)
        layout["shapes"] += figures.limit_lines((None, 1), own, "Threshold")
        curve = {
            "x": packed(x),
            "y": packed(trends.severity),
            "xaxis": f"x{own}",
            "yaxis": f"y{own}",
        }
        data.append(
            curve
            | {
                "mode": "lines",
                "line": {"color": figures.PURPLE},
                "name": "Severity",
                "yhoverformat": ".2f",
            }
        )
    layout["shapes"] += _stretches(
        x, trends.in_reference, "Reference cycles", "rgba(58,123,196,0.1)"
    )
    if marked:
        inside = (trends.numbers >= marked[0]) & (trends.numbers <= marked[1])
        layout["shapes"] += _stretches(x, inside, "This finding", "rgba(211,47,47,0.12)")
    return {"data": data, "layout": layout}


def _without_wild_values(lines: np.ndarray) -> dict[str, Any]:
    """One corrupt cycle must not flatten all others; its lines then run off the plot."""
    known = lines[~np.isnan(lines)]
    if not len(known):
        return {}
    low, high = np.quantile(known, [0.05, 0.95])
    reach = _WILD * max(high - low, abs(high), abs(low))
    tame = known[(known >= low - reach) & (known <= high + reach)]
    if len(tame) == len(known) or not reach:
        return {}
    margin = 0.05 * max(np.ptp(tame), reach / 1000)
    return {"range": [float(tame.min() - margin), float(tame.max() + margin)]}


def _stretches(x: np.ndarray, inside: np.ndarray, name: str, colour: str) -> list[dict[str, Any]]:
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
    half_step = float(np.median(np.diff(x))) / 2 if len(x) > 1 else 0.5
    return [
        {
            "type": "rect",
            "x0": float(x[first]) - half_step,
            "x1": float(x[stop - 1]) + half_step,
            "y0": 0,
            "y1": 1,
            "yref": "paper",
            "fillcolor": colour,
            "line": {"width": 0},
            "layer": "below",
            "name": name,
            "showlegend": at == 0,
        }
        for at, (first, stop) in enumerate(edges)
    ]
