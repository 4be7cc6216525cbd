"""Jobs: what is running, and what went wrong?"""

import streamlit as st

from rigwatch.core.actions.jobs import list_jobs
from rigwatch.core.words import counted
from rigwatch.ui import visit
from rigwatch.ui.job_view import show_job
from rigwatch.ui.text import say


@st.fragment(run_every=2)
def job_list() -> None:
    jobs = list_jobs(visit.actor())
    unfinished = sum(not job.finished for job in jobs)
    if not jobs:
        say("No jobs yet. Importing files on the Data page starts the first.", "answer")
    else:
        say(
            f"{counted(unfinished, 'job')} running or waiting."
            if unfinished
            else "Nothing is running.",
            "answer",
        )
    with st.container(gap="xsmall"):
        for job in jobs:
            show_job(job)


job_list()
