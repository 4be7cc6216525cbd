"""A test's channel roles, target, exports and deletion."""

from functools import partial

import streamlit as st

from rigwatch.core.actions.export import export
from rigwatch.core.actions.settings import delete_test, list_channels, set_roles, set_target_hours
from rigwatch.core.actions.status import Status
from rigwatch.core.words import Export, Role, counted, listed
from rigwatch.ui import visit
from rigwatch.ui.text import explained, say


def roles_form(test: Status) -> None:
    channels = list_channels(visit.actor(), test.id)
    inputs = [channel.name for channel in channels if channel.role == Role.INPUT]
    measured = counted(sum(channel.role == Role.MEASURED for channel in channels), "channel")
    say(f"{measured} measured against {listed(inputs) or 'the time in the cycle'}.", "heading")
    say(
        "Inputs set the load, such as speed and torque. Ambient channels, counters and ignored "
        "channels are kept and have trends, but are not scored. Double-click a role to change it.",
        "quiet",
    )
    with st.form(f"roles_{test.id}", border=False):
        rows = st.data_editor(
            [{"Channel": own.name, "Unit": own.unit, "Role": own.role.value} for own in channels],
            column_config={
                "Role": st.column_config.SelectboxColumn(
                    options=[role.value for role in Role], required=True
                )
            },
            disabled=["Channel", "Unit"],
        )
        if st.form_submit_button("Save roles"):
            changed = {
                own.name: Role(row["Role"])
                for own, row in zip(channels, rows, strict=True)
                if row["Role"] != own.role
            }
            with explained():
                if changed:
                    set_roles(visit.actor(), test.id, changed)
                    st.rerun()


def target_field(test: Status) -> None:
    key = f"target_{test.id}"
    st.number_input(
        "Target in hours, shown on Home",
        min_value=0.0,
        value=test.target_hours,
        step=100.0,
        format="%g",
        key=key,
        placeholder="None",
        on_change=lambda: set_target_hours(visit.actor(), test.id, st.session_state[key] or None),
    )


def download(test_id: int, what: Export, cycle: int | None = None) -> None:
    """The file is made only when the button is clicked."""
    name = what if cycle is None else f"{what}_cycle_{cycle}"
    st.download_button(
        f"{what.capitalize()} as CSV",
        partial(export, visit.actor(), test_id, what, cycle),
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
            visit.select(test=None)
            st.rerun()
