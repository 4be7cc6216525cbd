"""Trends: how has a channel moved over the whole test?"""

import numpy as np
import streamlit as st

from rigwatch.core.actions.logbook import list_tags
from rigwatch.core.actions.settings import list_channels
from rigwatch.core.actions.trends import MAX_TREND_CHANNELS, Trend, trends
from rigwatch.core.words import Role, quantity
from rigwatch.ui import visit
from rigwatch.ui.components.chart import chart
from rigwatch.ui.header import test_header
from rigwatch.ui.tagging import tag_bar
from rigwatch.ui.text import say
from rigwatch.ui.trend_figure import trend_figure


def summary(trend: Trend, number: int) -> str:
    latest, change = trend.mean[-1], trend.mean[-1] - trend.reference_mean
    if np.isnan(latest):
        return f"{trend.name} has no readings in cycle {number}, the latest."
    words = f"{trend.name} averaged {quantity(latest, trend.unit)} in cycle {number}"
    if np.isnan(change):
        return f"{words}."
    side = "above" if change >= 0 else "below"
    return f"{words}, {quantity(abs(change), trend.unit, 2)} {side} the reference."


test = test_header(with_light=False)
channels = {own.id: own for own in list_channels(visit.actor(), test.id) if not own.is_text}
measured = [own.id for own in channels.values() if own.role == Role.MEASURED]
default = [test.channel_id] if test.channel_id else (measured or list(channels))[:1]
chosen = [own for own in dict.fromkeys(visit.selected("channel_id")) if own in channels]
# Emptying the field on the way to another choice must not bring the default back.
emptied = (
    st.session_state.get("trend_channels") == [] and st.session_state.get("trend_test") == test.id
)
chosen = chosen[:MAX_TREND_CHANNELS] or ([] if emptied else default)
st.session_state.update(trend_channels=chosen, trend_test=test.id)
found = trends(visit.actor(), test.id, chosen)

if (index := st.session_state.pop("clicked_point", None)) is not None:
    link = visit.link(test=test.id, cycle_id=int(found.cycle_ids[index]), channel_id=chosen[:1])
    st.switch_page("pages/cycles.py", query_params=link)

say(summary(found.channels[0], found.numbers[-1]) if chosen else "Choose a channel.", "answer")
with st.container(horizontal=True, vertical_alignment="center"):
    st.multiselect(
        "Channels",
        channels,
        format_func=lambda own: channels[own].name,
        key="trend_channels",
        on_change=lambda: visit.select(channel_id=st.session_state.trend_channels),
        max_selections=MAX_TREND_CHANNELS,
        placeholder="Up to ten channels",
        label_visibility="collapsed",
    )
    over = st.segmented_control(
        "Over",
        ["Cycles", "Hours"],
        required=True,
        **visit.in_url("over", ["Hours"], "Cycles"),
        disabled=found.hours is None,
        label_visibility="collapsed",
    )
    with_range = st.toggle("Minimum and maximum", **visit.in_url("extremes", [False], True))

if chosen:
    chart(
        "trend",
        trend_figure(found, over == "Hours", with_range),
        f"Trend of {', '.join(own.name for own in found.channels)}",
        click=lambda index: st.session_state.update(clicked_point=index),
    )
    say("Click a point to open that cycle. Drag to zoom; double-click to zoom out.", "quiet")
if len(chosen) == 1:
    tag_bar("trend_tag", test.id, None, chosen[0], list_tags(visit.actor(), test.id))
