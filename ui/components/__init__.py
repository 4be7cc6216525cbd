"""Components drawn in the browser. Each is a Python wrapper, a script and a style sheet."""

import base64
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st
from numpy.typing import ArrayLike


@cache
def asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


@cache
def _component(name: str) -> Callable[..., Any]:
    return st.components.v2.component(
        f"rigwatch_{name}",
        js=asset("shared.js") + asset(f"{name}.js"),
        css=asset("shared.css") + asset(f"{name}.css"),
        # Plotly puts its styles in the page's head, which an isolated component cannot see.
        isolate_styles=name != "chart",
    )


def mount(name: str, key: str, data: dict[str, Any], **handlers: Callable[[Any], None]) -> None:
    """Draw a component. Each handler is called with the value of the event of its name."""

    def callback(event: str) -> Callable[[], None]:
        def handle() -> None:
            if (value := st.session_state[key].get(event)) is not None:
                handlers[event](value)

        return handle

    _component(name)(
        key=key, data=data, **{f"on_{event}_change": callback(event) for event in handlers}
    )


def packed(values: ArrayLike, dtype: str = "f8") -> dict[str, str]:
    """A typed array as Plotly and `shared.js` read it: exact, and it can hold NaN."""
    content = np.ascontiguousarray(values, dtype=f"<{dtype}").tobytes()
    return {"dtype": dtype, "bdata": base64.b64encode(content).decode()}
