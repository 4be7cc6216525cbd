"""What the figures share. Red is kept for anomalies, so no channel is drawn in red."""

from html import escape
from typing import Any

import numpy as np

from rigwatch.ui.components import packed

BLUE = "#3a7bc4"
GREY = "#8793a1"
ORANGE = "#d98a1f"
TEAL = "#1f9e8f"
PURPLE = "#9468c9"

MARGIN = {"l": 58, "r": 8, "t": 56, "b": 40}
LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "top", "yref": "container"}


def label(name: str, unit: str) -> str:
    return escape(f"{name} [{unit}]" if unit else name, quote=False)


def stacked(heights_px: list[int], gap_px: int) -> tuple[list[list[float]], int]:
    """The vertical extent of each row from the top, and the figure's height."""
    total = sum(heights_px) + gap_px * (len(heights_px) - 1)
    extents, top = [], total
    for height in heights_px:
        extents.append([(top - height) / total, top / total])
        top -= height + gap_px
    return extents, total + MARGIN["t"] + MARGIN["b"]


def panel_title(words: str, x: float, y: float) -> dict[str, Any]:
    return {
        "text": words,
        "x": x,
        "y": y,
        "xref": "paper",
        "yref": "paper",
        "xanchor": "left",
        "yanchor": "bottom",
        "showarrow": False,
    }


def axis_suffix(at: int) -> str:
    """Plotly names its axes x, x2, x3 and so on."""
    return str(at + 1) if at else ""


def band(
    x: np.ndarray, low: np.ndarray, high: np.ndarray, suffix: str, in_legend: bool
) -> dict[str, Any]:
    """Where the reference lies, as one closed outline."""
    return {
        "x": packed(np.concatenate([x, x[::-1]])),
        "y": packed(np.concatenate([low, high[::-1]])),
        "xaxis": f"x{suffix}",
        "yaxis": f"y{suffix}",
        "mode": "none",
        "fill": "toself",
        "fillcolor": "rgba(135,147,161,0.28)",
        "hoverinfo": "skip",
        "name": "Reference band",
        "legendgroup": "band",
        "showlegend": in_legend,
    }


def limit_lines(
    limits: tuple[float | None, float | None], suffix: str, name: str = "Limit"
) -> list[dict[str, Any]]:
    return [
        {
            "type": "line",
            "x0": 0,
            "x1": 1,
            "xref": "paper",
            "y0": limit,
            "y1": limit,
            "yref": f"y{suffix}",
            "line": {"color": "#d32f2f", "width": 1, "dash": "dot"},
            "label": {"text": f"{name} {limit:g}", "textposition": "start", "font": {"size": 11}},
        }
        for limit in limits
        if limit is not None
    ]
