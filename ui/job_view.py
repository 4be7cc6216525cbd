"""One job: its progress, how it ended, and what can be done about it."""

import streamlit as st

from rigwatch.core.actions.jobs import JobReport, cancel_job, retry_job
from rigwatch.core.jobs.kinds import Kind
from rigwatch.core.words import quantity
from rigwatch.db.jobs import State
from rigwatch.ui import visit
from rigwatch.ui.text import explained, say

MOST_REFUSALS_SHOWN = 50

_KINDS = {Kind.IMPORT: "Import", Kind.SIMULATE: "Simulation", Kind.ANALYSE: "Analysis"}
_BADGES = {
    State.QUEUED: ":gray-badge[:material/schedule: Waiting]",
    State.RUNNING: ":blue-badge[:material/autorenew: Running]",
    State.DONE: ":gray-badge[:material/check: Done]",
    State.FAILED: ":orange-badge[:material/warning: Failed]",
    State.CANCELLED: ":gray-badge[:material/block: Cancelled]",
}
_PARTLY = ":orange-badge[:material/warning: Partly done]"


def show_job(job: JobReport) -> None:
    with st.container(border=True, gap="xsmall", key=f"job_{job.id}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(_PARTLY if job.refused and job.cycles else _BADGES[job.state], width=110)
            say(f"{_KINDS[job.kind]} of {job.test}. {job.message}")
            took = f", {quantity(job.seconds, 's', 2)}" if job.seconds else ""
            with st.container(width="content"):
                say(f"{job.user}, {job.created_at:%Y-%m-%d %H:%M} UTC{took}", "quiet")
            cancel = not job.finished and st.button("Cancel", key=f"cancel_{job.id}")
            retry = job.can_retry and st.button("Retry", key=f"retry_{job.id}")
        if job.state == State.RUNNING:
            st.progress(job.progress)
        for problem in job.refused[:MOST_REFUSALS_SHOWN] or filter(None, [job.error]):
            say(problem, "problem")
        for note in job.notes:
            say(note, "quiet")
        if cancel or retry:
            with explained():
                (cancel_job if cancel else retry_job)(visit.actor(), job.id)
                st.rerun()
