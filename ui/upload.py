"""Importing files from the browser."""

from typing import Any

import streamlit as st

from rigwatch.core.actions.importing import FILE_ENDINGS, Upload, import_uploads, preview_columns
from rigwatch.core.actions.jobs import get_job
from rigwatch.core.actions.status import Status
from rigwatch.core.errors import InputError
from rigwatch.core.ingest.reader import ReadOptions
from rigwatch.core.words import DateOrder, OnClash
from rigwatch.ui import visit
from rigwatch.ui.job_view import show_job
from rigwatch.ui.text import explained, say


def upload_form(tests: list[Status]) -> None:
    # A new key empties the drop zone, and frees the memory that its files hold.
    round_number = st.session_state.setdefault("upload_round", 0)
    files = st.file_uploader(
        "CSV or Parquet files: one for each cycle, or one with a column that numbers the cycles",
        type=sorted({ending.rsplit(".", 1)[1] for ending in FILE_ENDINGS}),
        accept_multiple_files=True,
        key=f"upload_{round_number}",
    )
    if not files:
        return
    columns, suggested = _columns(files[0].file_id, (files[0].name, files[0]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        existing = [test.name for test in tests if not test.simulated]
        name = (
            st.selectbox("Into test", existing, index=None, placeholder="A new test")
            if existing
            else None
        )
        name = name or st.text_input("Name of the new test", placeholder="Rig 4, spring run")
        cycle_column = st.selectbox(
            "Cycle column",
            columns,
            index=columns.index(suggested) if suggested else None,
            placeholder="None: each file is one cycle",
        )
        time_column = st.selectbox(
            "Time column", columns, index=None, placeholder="Find it by itself"
        )
    with st.expander("If a file was refused as ambiguous"), st.container(horizontal=True):
        date_order = st.selectbox("Date order (`--date-order`)", DateOrder, index=None)
        decimal: Any = st.selectbox("Decimal mark (`--decimal`)", (".", ","), index=None)
        on_clash = st.selectbox("A cycle that is already there (`--on-clash`)", OnClash, index=None)
    if st.button("Import", type="primary"):
        with explained():
            options = ReadOptions(cycle_column, time_column, date_order, decimal)
            uploads = [(file.name, file) for file in files]
            st.session_state.import_job = import_uploads(
                visit.actor(), name or "", uploads, options, on_clash
            )
            st.session_state.upload_round += 1
            st.rerun()


def _columns(file_id: str, upload: Upload) -> tuple[list[str], str | None]:
    if st.session_state.get("previewed", [None])[0] != file_id:
        try:
            st.session_state.previewed = file_id, preview_columns(visit.actor(), upload)
        except InputError:  # the import will name the file and the cause
            st.session_state.previewed = file_id, ([], None)
    return st.session_state.previewed[1]


def last_import() -> None:
    if (job_id := st.session_state.get("import_job")) is None:
        return
    job = get_job(visit.actor(), job_id)
    if not job.finished:
        _follow(job_id)
        return
    show_job(job)
    if job.cycles:
        say("The cycles are scored without being asked. Check the roles below.", "quiet")
        link = visit.link(test=job.test_id)
        st.page_link(
            "pages/cycles.py", label="See the cycles", icon=":material/apps:", query_params=link
        )


@st.fragment(run_every=1)
def _follow(job_id: int) -> None:
    job = get_job(visit.actor(), job_id)
    if job.finished:
        if job.cycles:
            visit.select(test=job.test_id)
        st.rerun()
    show_job(job)
