"""A test's channel roles, target, exports and deletion."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from rigwatch.core.actions.export import export
from rigwatch.core.actions.settings import (
    close_test,
    delete_test,
    list_channels,
    set_limits,
    set_roles,
    set_target_hours,
)
from rigwatch.core.actions.status import Status
from rigwatch.core.words import Export, Role, counted, listed
from rigwatch.ui import visit
from rigwatch.ui.text import explained, say

_LIMITS = ["Low limit", "High limit"]


def roles_form(test: Status) -> None:
    channels = list_channels(visit.actor(), test.id)
    inputs = [channel.name for channel in channels if channel.role == Role.INPUT]
    measured = counted(sum(channel.role == Role.MEASURED for channel in channels), "channel")
    say(f"{measured} measured against {listed(inputs) or 'the time in the cycle'}.", "heading")
    say(
        "Inputs set the load, such as speed and torque. Ambient channels explain shifts in others. "
        "Counters and ignored channels are kept but not scored. A reading past a limit turns the "
        "light red at once. Double-click a cell to change it.",
        "quiet",
    )
    with st.form(f"roles_{test.id}", border=False):
        before = pd.DataFrame(
            [
                (own.name, own.unit, own.role.value, own.low_limit, own.high_limit)
                for own in channels
            ],
            columns=["Channel", "Unit", "Role", *_LIMITS],
        ).astype(dict.fromkeys(_LIMITS, float))
        roles_column = st.column_config.SelectboxColumn(
            options=[role.value for role in Role], required=True
        )
        after = st.data_editor(
            before,
            column_config={"Role": roles_column},
            disabled=["Channel", "Unit"],
            hide_index=True,
            placeholder="",
        )
        if st.form_submit_button("Save roles and limits"):
            roles, limits = {}, {}
            for own, (_, _, role, *ends) in zip(
                channels, after.itertuples(index=False), strict=True
            ):
                low, high = (None if pd.isna(end) else float(end) for end in ends)
                if role != own.role:
                    roles[own.name] = Role(role)
                if (low, high) != (own.low_limit, own.high_limit):
                    limits[own.name] = low, high
            with explained():
                if limits:
                    set_limits(visit.actor(), test.id, limits)
                if roles:
                    set_roles(visit.actor(), test.id, roles)
                st.toast("Saved." if roles or limits else "Nothing was changed.")
                st.rerun()


def close_button(test: Status) -> None:
    st.button(
        "Reopen test" if test.is_closed else "Close test",
        icon=":material/lock_open:" if test.is_closed else ":material/lock:",
        help="A finished test turns grey, and its data is no longer waited for.",
        on_click=close_test,
        args=[visit.actor(), test.id, not test.is_closed],
    )


def target_field(test: Status) -> None:
    key = f"target_{test.id}"

    def save() -> None:
        set_target_hours(visit.actor(), test.id, st.session_state[key] or None)
        st.toast("Saved.")

    st.number_input(
        "Target in hours, shown on Home",
        min_value=0.0,
        value=test.target_hours,
        step=100.0,
        format="%g",
        key=key,
        placeholder="None",
        on_change=save,
    )


def download(test: Status, what: Export) -> None:
    """The file is made only when the button is clicked."""
    name = re.sub(r"[^\w-]+", "_", f"{test.name} {what}").strip("_")
    st.download_button(
        f"{what.capitalize()} as CSV",
        partial(export, visit.actor(), test.id, what),
        file_name=f"{name}.csv",
        mime="text/csv",
        icon=":material/download:",
        on_click="ignore",
    )


@st.dialog("Delete this test?")
def delete_dialog(test: Status) -> None:
    say(
        f"{test.name} and its {counted(test.cycles, 'cycle')}, scores and tags will be gone for "
        "good. The files that they were imported from are not touched."
    )
    if st.button("Delete for good", type="primary"):
        with explained():
            delete_test(visit.actor(), test.id)
            st.session_state.pop("import_job", None)
            st.session_state.pop("last_test", None)
            st.switch_page("pages/overview.py")
