"""Who is visiting, and what they have selected. The selection lives in the URL."""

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
    """Put these in the URL; None takes one out."""
    wanted = link(**ids)
    for name in ids.keys() - wanted.keys():
        st.query_params.pop(name, None)
    changed = {name: own for name, own in wanted.items() if st.query_params.get(name) != own}
    if changed:
        st.query_params.update(changed)
