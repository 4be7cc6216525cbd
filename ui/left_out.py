"""The defect sensors of a test, and marking them repaired."""

import streamlit as st

from rigwatch.core.actions.status import Status
from rigwatch.core.actions.tags import repair
from rigwatch.ui import visit
from rigwatch.ui.text import say


def left_out(test: Status) -> None:
    for channel_id, name in test.left_out.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            say(
                f"{name} is left out of {test.name}'s scores and light, as a defect sensor.",
                "problem",
            )
            if st.button(
                "Mark repaired",
                key=f"repair_{channel_id}",
                help="It counts again from the next cycle.",
            ):
                repair(visit.actor(), test.id, channel_id)
                st.rerun()
