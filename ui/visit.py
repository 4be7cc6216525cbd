"""Who is visiting, and what they have selected. The selection lives in the URL."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from rigwatch.core.actions.site import Actor, Site, local_actor

_sites: list[Site] = []


def attach(site: Site) -> None:
    _sites[:] = [site]


def actor() -> Actor:
    return local_actor(_sites[0])


def selected(name: str) -> list[int]:
    """The ids under `name` in the URL. Whatever else someone typed there is passed over."""
    parts = st.query_params.get(name, "").split("-")
    return [int(part) for part in parts if part.isdecimal() and len(part) < 10]


def selected_one(name: str) -> int | None:
    return next(iter(selected(name)), None)


def link(**ids: int | list[int] | None) -> dict[str, str]:
    """The URL parameters that select these."""
    lists = {name: [own] if isinstance(own, int) else own for name, own in ids.items()}
    return {name: "-".join(map(str, own)) for name, own in lists.items() if own}


def select(**ids: int | list[int] | None) -> None:
    """Put these in the URL, as one step of the browser's history; None takes one out."""
    _replace(dict.fromkeys(ids) | link(**ids))


def _replace(changes: dict[str, str | None]) -> None:
    wanted = {
        name: own for name, own in (st.query_params.to_dict() | changes).items() if own is not None
    }
    if wanted != st.query_params.to_dict():
        st.query_params.from_dict(wanted)


def in_url(key: str, options: Sequence[Any], default: Any) -> dict[str, Any]:
    """Arguments that keep a widget's value in this page's URL, and out of it at its default.

    Streamlit's own binding would carry a filter along to other pages and other tests.
    """
    given = st.query_params.get(key)
    st.session_state[key] = (
        next((own for own in options if str(own) == given), default) if given else default
    )

    def store() -> None:
        value = st.session_state[key]
        _replace({key: None if value == default else str(value)})

    return {"key": key, "on_change": store}
