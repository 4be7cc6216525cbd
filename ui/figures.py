"""What the figures share. Red is kept for anomalies, so no line is red."""

from html import escape
from typing import Any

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
