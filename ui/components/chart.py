"""Plotly charts that report zooming and clicks, which Streamlit's own chart does not."""

from collections.abc import Callable
from importlib.metadata import version
from importlib.resources import files
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse

from rigwatch.ui.components import mount

PLOTLY_URL = f"/vendor/plotly-{version('plotly')}.js"

Figure = dict[str, Any]
"""Plotly's JSON: `data` and `layout`. Plotly reads HTML tags in text, so escape users' words."""


def plotly_script(request: Request) -> FileResponse:
    script = files("plotly") / "package_data" / "plotly.min.js"
    return FileResponse(str(script), headers={"Cache-Control": "max-age=31536000, immutable"})


def chart(key: str, figure: Figure, description: str, **handlers: Callable[[Any], None]) -> None:
    """`zoom` gets the x range, or an empty list for all of it; `click`, a point's index."""
    data = {
        "figure": figure,
        "description": description,
        "script": PLOTLY_URL,
        "events": list(handlers),
    }
    mount("chart", key, data, **handlers)
